import { cached } from '../../cached.js';
import { EnvironmentError } from '../../errors.js';
import type { Config } from '../../project/config/schema.js';
import type { Ticket } from '../../project/tickets/ticket.js';
import type { TicketResult } from '../../record/schema.js';
import type { AgentPlan } from '../../verdict/evidence.js';
import { ruleOnOwnCheck, ruleOnTicket, type TicketRuling } from '../../verdict/ticket-ruling.js';
import { agentActor } from '../attempt/agent-actor.js';
import { runAttempt } from '../attempt/attempt.js';
import { resultOf, startingEvidence } from './result.js';
import type { RunContext } from '../run-context.js';
import { TicketRun } from './ticket-run.js';

export function probeTicket(config: Config, role: string | undefined): Ticket {
  const signedIn = role === undefined ? undefined : config.roles[role]?.signedIn;
  const criterion = !signedIn
    ? "The page shows the app's own content, not an error."
    : signedIn.text === undefined
      ? `The element that the selector \`${signedIn.selector}\` finds is visible.`
      : `The page shows "${signedIn.text}".`;
  return {
    id: role ? `probe-${role}` : 'probe',
    title: role ? `The login of ${role} works` : 'The app answers',
    description: 'This is the probe that comes before the tickets. Make one check on the open page, and finish.',
    criteria: [criterion],
    file: '.qa/config.yaml',
    line: 1,
    role,
    url: signedIn?.url,
    tags: [],
    changes: [],
    owns: [],
    testsLogin: false,
    uploads: [],
    browser: {},
  };
}

/** Probes each role at most once, however many tickets wait for it. */
export class Probes {
  private readonly started = new Map<string | undefined, Promise<void>>();

  constructor(
    private readonly runContext: RunContext,
    private readonly onResult: (result: TicketResult) => void,
  ) {}

  /** Resolves once the role's probe has passed, and throws an EnvironmentError if it has not. */
  passed(role: string | undefined, how = role ? this.runContext.settings.probe : 'quick'): Promise<void> {
    return cached(this.started, role, () => this.probe(role, how));
  }

  private async probe(role: string | undefined, how: 'agent' | 'quick'): Promise<void> {
    const { runContext } = this;
    const ticketRun = new TicketRun(runContext, probeTicket(runContext.project.config, role));
    try {
      // Either way the product's own signedIn check comes first.
      await runContext.signIn(role);
      const ruling = how === 'quick' ? confirmed(ticketRun) : await askAgent(ticketRun);
      await Promise.all(ticketRun.closing);
      const result = resultOf(ticketRun, ruling);
      this.onResult(result);
      runContext.emit({ type: 'done', id: result.id, result, probe: true });
      if (result.verdict === 'pass') return;
      const [{ reason, opinions } = { reason: '', opinions: [] }] = result.criteria;
      const why = result.verdict === 'fail' ? `${reason} ${opinions[0]?.note ?? ''}` : reason;
      throw new EnvironmentError(
        `The probe ${role ? `of the role "${role}"` : 'of the app'} did not pass (${result.verdict}). ${why}`.trim(),
        `Its report is ${result.report}. \`qa doctor\` checks the browser, Codex and the app.`,
      );
    } catch (error) {
      runContext.halt(error);
      await Promise.all(ticketRun.closing);
      runContext.emit({ type: 'done', id: ticketRun.ticket.id, probe: true });
      throw error;
    }
  }
}

async function askAgent(ticketRun: TicketRun): Promise<TicketRuling> {
  const plan = { kind: 'agent', criteria: [1] } satisfies AgentPlan;
  const attempt = await runAttempt(ticketRun, plan, agentActor(ticketRun, plan));
  return ruleOnTicket({ ...startingEvidence(ticketRun), verify: false, attempts: [attempt] });
}

function confirmed({ runContext, ticket }: TicketRun): TicketRuling {
  const { config } = runContext.project;
  return ruleOnOwnCheck(ticket.role ? (ticket.criteria[0] ?? '') : `${config.baseUrl} answers.`);
}
