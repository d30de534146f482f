import { stripVTControlCharacters } from 'node:util';
import pLimit from 'p-limit';
import type { Page } from 'playwright';
import { z } from 'zod';
import type { Guarded } from '../browser/guarded.js';
import { offTrace } from '../browser/off-trace.js';
import { messageOf } from '../errors.js';
import { quotesIn } from '../proof/grounding.js';
import { Recorder } from '../proof/recorder.js';
import type { Stage } from '../proof/stage.js';
import type { Redactor } from '../redact/redactor.js';
import { noticesOf } from './act.js';
import type { Assignment, Desk } from './desk.js';
import type { Evidence } from './evidence.js';
import { PageView } from './page-view.js';
import { PlaywrightMcp } from './playwright-mcp.js';
import type { Reply, Tool } from './tool.js';
import { toolsFor } from './toolset.js';

const MAX_REPLY = 16_000;
const CALLS_TO_FINISH = 10;
const SLACK_MS = 45_000;

export interface GatewayOptions {
  guarded: Guarded;
  stage: Stage;
  redactor: Redactor;
  assignment: Assignment;
  onCall?: (tool: string) => void;
}

/** The browser as one job sees it: tools, one call at a time, within limits, with every reply redacted. */
export class Gateway {
  readonly tools: Tool[];
  private readonly inTurn = pLimit(1);
  private readonly giveUp = new AbortController();
  private readonly concluded: (() => void)[] = [];
  private calls = 0;
  private told: number;

  private constructor(
    private readonly desk: Desk,
    private readonly onCall: GatewayOptions['onCall'],
  ) {
    this.tools = toolsFor(desk.assignment);
    this.told = desk.guarded.log.length;
  }

  static async open({ guarded, stage, redactor, assignment, onCall }: GatewayOptions): Promise<Gateway> {
    const recorder = new Recorder(stage, assignment.criteria.flatMap(quotesIn));
    const start = guarded.log.length;
    const evidence: Evidence = {
      entries: recorder.entries,
      checks: [],
      screenshots: [],
      scripted: false,
      warned: false,
      marks: { start, page: start, step: start },
    };
    const view = new PageView(stage, redactor, () => guarded.learnSecrets());
    const playwright = await PlaywrightMcp.connect(guarded.context, assignment.timeouts);
    return new Gateway({ assignment, guarded, redactor, stage, recorder, playwright, view, evidence }, onCall);
  }

  get evidence(): Evidence {
    return this.desk.evidence;
  }

  get page(): Page {
    return this.desk.stage.page;
  }

  /** Aborts, with the reason in words, when the job has passed a limit or its page no longer answers. */
  get exhausted(): AbortSignal {
    return this.giveUp.signal;
  }

  onConclusion(listener: () => void): void {
    this.concluded.push(listener);
  }

  call(name: string, args: unknown): Promise<Reply> {
    return this.inTurn(async () => {
      const { guarded, redactor, evidence } = this.desk;
      const reply = await offTrace(this.page, () => this.dispatch(name, args)).catch((error: unknown): Reply => {
        return { text: `Error: ${stripVTControlCharacters(messageOf(error)).replace(/^Error: /, '')}`, isError: true };
      });
      const notices = noticesOf(guarded.log.slice(this.told));
      this.told = guarded.log.length;
      if (evidence.conclusion) for (const listener of this.concluded.splice(0)) listener();
      const text = redactor.redact([...notices, reply.text].join('\n'));
      return { ...reply, text: text.length > MAX_REPLY ? `${text.slice(0, MAX_REPLY)}\n… (cut)` : text };
    });
  }

  async close(): Promise<void> {
    this.giveUp.abort('The job has ended.');
    await this.desk.playwright.close();
  }

  private async dispatch(name: string, args: unknown): Promise<Reply> {
    const { assignment, evidence, stage } = this.desk;
    if (evidence.conclusion) throw new Error('Your verdicts were accepted, and the browser is closed. You are done.');
    if (this.exhausted.aborted) throw new Error(String(this.exhausted.reason));
    const limit = `The job used its ${assignment.maxToolCalls} tool calls (agent.maxToolCalls).`;
    if (++this.calls > assignment.maxToolCalls + CALLS_TO_FINISH) this.giveUp.abort(limit);
    if (this.calls > assignment.maxToolCalls && name !== 'qa_finish') throw new Error(`${limit} Call qa_finish now.`);

    const tool = this.tools.find((candidate) => candidate.name === name);
    if (!tool) throw new Error(`There is no tool ${name}.`);
    const input = tool.input.safeParse(args ?? {});
    if (!input.success) throw new Error(`Wrong arguments.\n${z.prettifyError(input.error)}`);
    if (stage.dialog && !tool.duringDialog) {
      throw new Error(
        `A dialog (${JSON.stringify(stage.dialog.message())}) blocks the page: use browser_handle_dialog.`,
      );
    }
    this.onCall?.(name);
    return this.bounded(tool.handle(this.desk, input.data));
  }

  /** A page stuck in its own script answers nothing, and some of Playwright's calls have no timeout. */
  private async bounded(work: Promise<Reply>): Promise<Reply> {
    const { navigationMs, checkMs } = this.desk.assignment.timeouts;
    let timer: NodeJS.Timeout | undefined;
    const overdue = new Promise<never>((_, reject) => {
      timer = setTimeout(
        () => {
          this.giveUp.abort('The page stopped responding.');
          reject(new Error('The page stopped responding.'));
        },
        navigationMs + checkMs + SLACK_MS,
      ).unref();
    });
    try {
      return await Promise.race([work, overdue]);
    } finally {
      clearTimeout(timer);
    }
  }
}
