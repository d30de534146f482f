import { messageOf } from '../errors.js';
import { ensureIgnored } from '../project/ignore.js';
import type { Project } from '../project/project.js';
import { whoWrites, type Ticket } from '../project/tickets/ticket.js';
import type { Run } from '../record/schema.js';
import type { RunEvent } from './events.js';
import { RunContext, type RunSettings } from './run-context.js';
import { RunWriter, type RunIdentity } from './run-writer.js';

export interface RunPlan extends RunIdentity {
  project: Project;
  tickets: Ticket[];
  settings: RunSettings;
  /** Tests the tickets that have no result yet. Gives a reason if it leaves some untested by choice. */
  work: (runContext: RunContext, writer: RunWriter, tickets: Ticket[]) => Promise<string | undefined>;
}

export interface RunWatcher {
  signal: AbortSignal;
  emit: (event: RunEvent) => void;
  /** Called once no ticket is under way, with the error that ended the run and a way to make its text safe to show. */
  onEnd: (failure: unknown, redact: (text: string) => string) => void;
}

/** Holds a run together from its first record to its last, however it ends. */
export async function executeRun(plan: RunPlan, { signal, emit, onEnd }: RunWatcher): Promise<Run> {
  const { project, tickets, settings, work } = plan;
  ensureIgnored(project.root);
  const writer = await RunWriter.open(project, tickets, plan);
  const { runId, planned } = writer.run;
  const open = tickets.filter(({ id }) => !writer.has(id));
  emit({ type: 'begin', runId, total: planned.length, done: planned.length - open.length });
  if (plan.command !== 'probe' && open.length > 0) emit({ type: 'notice', text: whoWrites(open) });

  const runContext = new RunContext(project, runId, writer.dir, settings, { signal, emit });
  const redact = (text: string): string => runContext.redactor.redact(text);
  let stopReason: string | undefined;
  let failure: unknown;
  try {
    stopReason = await work(runContext, writer, open);
  } catch (error) {
    failure = signal.aborted ? undefined : error;
    stopReason = signal.aborted ? 'It was interrupted.' : redact(messageOf(error));
  }
  await runContext.close();
  onEnd(failure, redact);
  return writer.close(stopReason);
}
