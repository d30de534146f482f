import path from 'node:path';
import type { Project } from '../project/project.js';
import type { Ticket } from '../project/tickets/ticket.js';
import { lockRun } from '../record/lock.js';
import { RUN_VERSION, type Run, type TicketResult } from '../record/schema.js';
import { linkLatest, newRunId, readRun, runDir, writeRun } from '../record/store.js';
import { NO_USAGE, totalUsage } from '../record/totals.js';
import { writeRunOutputs, writeTicketReport } from '../report/outputs.js';
import { currentRevision } from './revision.js';
import { TicketCheckpoint } from './ticket/checkpoint.js';

// Saving run.json costs more as it grows, so the pause between saves grows too, and the total stays linear.
const PAUSE_MS_PER_TICKET = 10;

export interface RunIdentity {
  command: Run['command'];
  shard?: Run['shard'];
  /** The id of a run to carry on with. */
  resume?: string;
}

/** The only writer of a run's record while it runs. */
export class RunWriter {
  readonly dir: string;
  private readonly results: Map<string, TicketResult>;
  private timer: NodeJS.Timeout | undefined;

  private constructor(
    private readonly root: string,
    readonly run: Run,

    private readonly release: () => Promise<void>,
  ) {
    this.dir = runDir(root, run.runId);
    this.results = new Map(run.tickets.map((ticket) => [ticket.id, ticket]));
  }

  static async open({ root, config }: Project, tickets: Ticket[], options: RunIdentity): Promise<RunWriter> {
    const runId = options.resume ?? newRunId();
    const release = await lockRun(root, runId);
    const run: Run = options.resume
      ? { ...readRun(root, runId), state: 'running', stopReason: undefined, finishedAt: undefined }
      : {
          version: RUN_VERSION,
          runId,
          dir: path.relative(root, runDir(root, runId)),
          command: options.command,
          state: 'running',
          startedAt: new Date().toISOString(),
          baseUrl: config.baseUrl,
          revision: await currentRevision(root),
          model: config.agent.model,
          effort: config.agent.effort,
          shard: options.shard,
          planned: tickets.map(({ id, title, file }) => ({ id, title, file })),
          probes: [],
          tickets: [],
          warnings: [],
          usage: NO_USAGE,
        };
    const writer = new RunWriter(root, run, release);
    if (options.resume) writer.recover();
    for (const name of linkLatest(root, run)) writer.warn(`${name} is not a link, so it does not lead to this run's.`);
    writer.save();
    return writer;
  }

  get all(): TicketResult[] {
    return [...this.results.values()];
  }

  has(id: string): boolean {
    return this.results.has(id);
  }

  add(result: TicketResult): void {
    // First, so that `close` can still save a result for which the disk has no room now.
    this.results.set(result.id, result);
    new TicketCheckpoint(this.dir, result.id).note({ result });
    writeTicketReport(this.root, this.run, result);
    this.timer ??= setTimeout(() => this.saveQuietly(), this.results.size * PAUSE_MS_PER_TICKET);
  }

  addProbe(result: TicketResult): void {
    this.run.probes.push(result);
    writeTicketReport(this.root, this.run, result);
    this.save();
  }

  warn(text: string): void {
    if (!this.run.warnings.includes(text)) this.run.warnings.push(text);
  }

  /** Writes the record for the last time and lets go of it. A run with a reason to stop can be resumed. */
  async close(stopReason?: string): Promise<Run> {
    try {
      Object.assign(this.run, {
        state: stopReason ? 'stopped' : 'finished',
        stopReason,
        finishedAt: new Date().toISOString(),
      });
      this.save();
      if (!stopReason) TicketCheckpoint.clearAll(this.dir);
      writeRunOutputs(this.root, this.run);
      return this.run;
    } finally {
      await this.release();
    }
  }

  /** Takes in the results that finished after run.json was last saved. */
  private recover(): void {
    for (const { id } of this.run.planned) {
      const result = this.has(id) ? undefined : new TicketCheckpoint(this.dir, id).notes.result;
      if (!result) continue;
      this.results.set(id, result);
      writeTicketReport(this.root, this.run, result);
    }
  }

  private save(): void {
    clearTimeout(this.timer);
    this.timer = undefined;
    this.run.tickets = this.run.planned.flatMap(({ id }) => this.results.get(id) ?? []);
    this.run.usage = totalUsage([...this.run.probes, ...this.run.tickets]);
    writeRun(this.root, this.run);
  }

  private saveQuietly(): void {
    try {
      this.save();
    } catch {
      // Each result is already in its checkpoint, and `close` reports a fault that lasts.
    }
  }
}
