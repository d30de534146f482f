import { stripVTControlCharacters } from 'node:util';
import pLimit from 'p-limit';
import type { Page } from 'playwright';
import * as z from 'zod';
import type { Guarded } from '../browser/guarded.js';
import { offTrace } from '../browser/trace/off-trace.js';
import { isBug, messageOf } from '../errors.js';
import { quotesIn } from '../verdict/grounding.js';
import { Recorder } from '../proof/recording/recorder.js';
import type { AgentPageSession } from '../proof/session/agent-page-session.js';
import type { Redactor } from '../redact/redactor.js';
import { StepExecutor } from '../proof/steps/executor.js';
import { Budget, type Limits } from './budget.js';
import type { Fault } from '../verdict/evidence.js';
import { finish } from './finish.js';
import { noticesOf } from './replies/notices.js';
import type { Assignment, ToolContext, LiveEvidence } from './tool-context.js';
import { PageView } from './replies/page-view.js';

import type { Reply, Tool } from './tool.js';
import { toolsFor } from './toolset.js';
import { UnfinishedCases } from './unfinished-cases.js';
import { refuseUnknownArguments } from './unknown-arguments.js';
import { bounded } from '../browser/bounded.js';

const MAX_REPLY = 16_000;

const SLACK_MS = 45_000;

export interface GatewayOptions {
  guarded: Guarded;
  session: AgentPageSession;
  redactor: Redactor;
  assignment: Assignment;
  onCall?: (tool: string) => void;
}

/** The browser as one job sees it: tools, one call at a time, within limits, with every reply redacted. */
export class Gateway {
  readonly tools: Tool[];
  private readonly inTurn = pLimit(1);
  private readonly giveUp = new AbortController();
  private conclude = (): void => {};
  /** Resolves once the agent's verdicts are accepted. */
  readonly concluded = new Promise<void>((resolve) => (this.conclude = resolve));
  private readonly context: ToolContext;
  private readonly onCall: GatewayOptions['onCall'];

  private told: number;

  constructor({ guarded, session, redactor, assignment, onCall }: GatewayOptions) {
    const {
      criteria,
      root,
      timeouts,
      credential = () => Promise.reject(new Error('This job has no credentials.')),
    } = assignment;
    const recorder = new Recorder(session, criteria.flatMap(quotesIn), assignment.ticketText);
    const executor = new StepExecutor(session, {
      root,
      credential,
      actionMs: timeouts.actionMs,
      signal: this.exhausted,
    });
    const { entries, steps } = recorder;
    const evidence = {
      entries,
      steps,
      checks: [],
      setbacks: [],
      screenshots: [],
      bugs: [],
      scripted: false,
      warned: false,
    };
    const view = new PageView(session, redactor, () => guarded.learnSecrets());
    const budget = new Budget({ calls: assignment.maxToolCalls, seconds: assignment.maxSeconds ?? Infinity });
    const tools = {
      inputOf: (name: string): z.ZodType | undefined => this.tools.find((tool) => tool.name === name)?.input,
      call: (name: string, args: unknown): Promise<Reply> => this.use(name, args),
    };
    const unfinished = new UnfinishedCases();
    this.context = {
      assignment,
      guarded,
      redactor,
      session,
      recorder,
      executor,
      view,
      evidence,
      budget,
      unfinished,
      tools,
    };
    this.onCall = onCall;
    this.tools = toolsFor(assignment);
    this.told = guarded.log.length;
  }

  get evidence(): LiveEvidence {
    return this.context.evidence;
  }

  /** The numbers of the criteria that need a verdict. */
  get asked(): number[] {
    const { asked, criteria } = this.context.assignment;
    return asked ?? criteria.map((_text, index) => index + 1);
  }

  get limits(): Limits {
    return this.context.budget.limits;
  }

  get page(): Page {
    return this.context.session.page;
  }

  /** Aborts, with the reason in words, when the job has passed a limit or its page no longer answers. */
  get exhausted(): AbortSignal {
    return this.giveUp.signal;
  }

  /** Opens the ticket's first page, and gives it as the prompt shows it. */
  async open(url: string): Promise<string> {
    this.context.view.isFirst = true;
    const { text } = await this.call('browser_navigate', { url });
    this.context.view.isFirst = false;
    return text;
  }

  call(name: string, args: unknown): Promise<Reply> {
    return this.inTurn(async () => {
      const { guarded, redactor, evidence, budget } = this.context;
      const reply = await offTrace(this.page, () => this.dispatch(name, args)).catch((error: unknown): Reply => {
        if (isBug(error)) evidence.bugs.push(error.stack ?? error.message);
        const message = stripVTControlCharacters(messageOf(error)).replace(/^Error: /, '');
        return {
          text: `${isBug(error) ? 'Internal error in qa-fanout, not in the app' : 'Error'}: ${message}`,
          isError: true,
        };
      });
      const notices = noticesOf(guarded.log, this.told);
      this.told = guarded.log.length;
      if (evidence.conclusion) this.conclude();
      const reminder = evidence.conclusion ? undefined : budget.reminder;
      const text = redactor.redact([...notices, reminder ?? [], reply.text].flat().join('\n'));
      return { ...reply, text: text.length > MAX_REPLY ? `${text.slice(0, MAX_REPLY)}\n… (cut)` : text };
    });
  }

  /** For a job that was cut off: lets the verdicts that it had given stand, if there are any. */
  keepFinished(cutOff: Fault): boolean {
    const { finished } = this.evidence;
    if (finished) finish(this.context, { ...finished, criteria: [], more: false }, cutOff);
    return this.evidence.conclusion !== undefined;
  }

  close(): void {
    this.giveUp.abort('The job has ended.');
  }

  private async dispatch(name: string, args: unknown): Promise<Reply> {
    const { evidence, budget } = this.context;
    if (evidence.conclusion) throw new Error('Your verdicts were accepted, and the browser is closed. You are done.');
    budget.spendCall();
    if (budget.isOverdrawn) this.giveUp.abort(budget.spent);
    return this.use(name, args);
  }

  private async use(name: string, args: unknown): Promise<Reply> {
    const { session, budget } = this.context;
    if (this.exhausted.aborted) throw new Error(String(this.exhausted.reason));
    if (budget.spent && name !== 'qa_finish')
      throw new Error(`${budget.spent} Call qa_finish now, with the criteria that you finished.`);
    const tool = this.tools.find((candidate) => candidate.name === name);
    if (!tool) throw new Error(`There is no tool ${name}.`);
    refuseUnknownArguments(tool, args);
    const input = tool.input.safeParse(args ?? {});
    if (!input.success) throw new Error(`Wrong arguments.\n${z.prettifyError(input.error)}`);
    if (session.dialog && !tool.duringDialog) {
      throw new Error(
        `A dialog (${JSON.stringify(session.dialog.message())}) blocks the page: use browser_handle_dialog.`,
      );
    }
    this.onCall?.(name);
    const reply = tool.handle(this.context, input.data);
    return tool.takesSteps ? reply : this.inTime(reply);
  }

  /** A page stuck in its own script answers nothing, and some of Playwright's calls have no timeout. */
  private async inTime(work: Promise<Reply>): Promise<Reply> {
    const { navigationMs, checkMs } = this.context.assignment.timeouts;
    if (await bounded(Promise.allSettled([work]), navigationMs + checkMs + SLACK_MS)) return work;
    this.giveUp.abort('The page stopped responding.');
    throw new Error('The page stopped responding.');
  }
}
