import path from 'node:path';
import { SharedBrowser } from '../../src/browser/chromium/shared-browser.js';
import { Gateway } from '../../src/gateway/gateway.js';
import type { Entry } from '../../src/proof/recording/entry.js';
import { prune } from '../../src/proof/recording/prune.js';
import { replay } from '../../src/proof/recording/replay.js';
import { AgentPageSession } from '../../src/proof/session/agent-page-session.js';
import { builtInVariables } from '../../src/proof/text/variables.js';
import { Redactor } from '../../src/redact/redactor.js';
import { replayOutcome, type ReplayOutcome } from '../../src/verdict/replay-outcome.js';
import { type BenchTicket, type Change, changePages, type Scenario } from './scenario.js';

const TIMEOUTS = { actionMs: 6000, navigationMs: 60_000, checkMs: 2000 };

/** Records through the agent's own tools, and replays as `qa replay` does, all in one browser. */
export class BenchBrowser {
  readonly problems: string[] = [];
  readonly #redactor = new Redactor();
  readonly #browser = new SharedBrowser({ redactor: this.#redactor });

  constructor(private readonly folder: string) {}

  record(scenario: Scenario, ticket: BenchTicket): Promise<Entry[]> {
    return this.#visit(scenario, ticket, undefined, async (session, guarded) => {
      const criteria = ticket.criteria.map(([text]) => text);
      const { variables } = session.options;
      const assignment = {
        criteria,
        ticketText: criteria.join('\n'),
        variables,
        uploads: [],
        root: this.folder,
        allowEvaluate: false,
        maxToolCalls: 200,
        timeouts: TIMEOUTS,
      };
      const gateway = new Gateway({ guarded, session, redactor: this.#redactor, assignment });
      for (const [index, [, ...calls]] of ticket.criteria.entries()) {
        for (const [tool, input] of calls) {
          const isCheck = tool === 'qa_check';
          const { text, isError } = await gateway.call(tool, isCheck ? { ...input, criterion: index + 1 } : input);
          if (isError || (isCheck && (!/Check \d+ held/.test(text) || text.includes('shows nothing:'))))
            this.problems.push(
              `${ticket.id}.${index + 1} could not be recorded: ${tool} ${JSON.stringify(input)}\n${text}`,
            );
        }
      }
      gateway.close();
      return prune(gateway.evidence.entries);
    });
  }

  replay(scenario: Scenario, ticket: BenchTicket, entries: Entry[], change: Change): Promise<ReplayOutcome[]> {
    return this.#visit(scenario, ticket, change, async (session, { log }) => {
      const credential = (): Promise<string> => Promise.reject(new Error('No ticket signs in.'));
      const seen = await replay(session, entries, {
        root: this.folder,
        credential,
        actionMs: TIMEOUTS.actionMs,
        screenshots: 'failed',
      });
      return ticket.criteria.map((_criterion, index) => replayOutcome({ ...seen, events: log }, index + 1));
    });
  }

  close(): Promise<void> {
    return this.#browser.close();
  }

  async #visit<T>(
    { url, inPage }: Scenario,
    ticket: BenchTicket,
    change: Change | undefined,
    work: (session: AgentPageSession, guarded: Awaited<ReturnType<SharedBrowser['open']>>) => Promise<T>,
  ): Promise<T> {
    const guarded = await this.#browser.open({
      site: { baseUrl: url, origins: [url], insecureHosts: [], headers: {} },
      emulation: {},
      policy: {
        writes: ticket.writes ? 'any' : 'none',
        testsLogin: false,
        loginOrigins: [],
        allow: [],
        drop: [],
        logout: [],
      },
      timeouts: TIMEOUTS,
    });
    try {
      const script = change?.inPage ?? inPage;
      await changePages(guarded.context, script);
      const today = new Date(Date.now() + (change?.daysLater ?? 0) * 86_400_000).toISOString().slice(0, 10);
      const session = await AgentPageSession.open(guarded, await guarded.context.newPage(), {
        checkMs: TIMEOUTS.checkMs,
        variables: { ...builtInVariables(), today },
        redactor: this.#redactor,
        screenshotPath: () => path.join(this.folder, 'last.jpg'),
      });
      const result = await work(session, guarded);
      if (script && !(await session.page.evaluate('window.wasChanged')))
        throw new Error(`The change to ${ticket.id}'s pages did not run.`);
      return result;
    } finally {
      await guarded.close();
    }
  }
}
