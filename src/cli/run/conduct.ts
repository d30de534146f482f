import { messageOf } from '../../errors.js';
import { interruptible } from '../../onboard/interruptible.js';
import { ensureIgnored } from '../../project/ignore.js';
import type { Project } from '../../project/project.js';
import type { Ticket } from '../../project/ticket.js';
import type { Run } from '../../record/schema.js';
import { exitCodeOf } from '../../record/totals.js';
import { appendStepSummary, writeRunOutputs, writeTicketReport } from '../../report/outputs.js';
import { Ledger, type LedgerOptions } from '../../run/ledger.js';
import { Rig, type RunSettings } from '../../run/rig.js';
import { explainFailure } from '../failure.js';
import { watchProgress } from './progress.js';
import { summaryOf } from './summary.js';

export interface Performance extends Pick<LedgerOptions, 'command' | 'resume' | 'shard'> {
  project: Project;
  tickets: Ticket[];
  settings: RunSettings;
  /** What goes to stdout at the end. */
  output: 'summary' | 'json' | 'nothing';
  /** Tests the tickets that have no result yet. Gives a reason if it leaves some untested by choice. */
  work: (rig: Rig, ledger: Ledger, tickets: Ticket[]) => Promise<string | undefined>;
}

/** Holds a run together from its first record to its summary and exit code, however it ends. */
export async function conduct(performance: Performance): Promise<Run> {
  const { project, tickets, settings, output, work, ...identity } = performance;
  const { root } = project;
  ensureIgnored(root);
  const ledger = await Ledger.open(project, tickets, {
    ...identity,
    onTicket: (run, ticket) => writeTicketReport(root, run, ticket),
    onEnd: (run) => writeRunOutputs(root, run),
  });
  const { run } = ledger;
  const open = tickets.filter(({ id }) => !ledger.has(id));
  const progress = watchProgress();
  progress.emit({ type: 'begin', runId: run.runId, total: run.planned.length, done: run.planned.length - open.length });

  await interruptible(async (signal) => {
    const rig = new Rig({ project, runId: run.runId, dir: ledger.dir, settings, signal, emit: progress.emit });
    let stopReason: string | undefined;
    let failure: unknown;
    try {
      stopReason = await work(rig, ledger, open);
    } catch (error) {
      failure = signal.aborted ? undefined : error;
      stopReason = signal.aborted ? 'It was interrupted.' : rig.redactor.redact(messageOf(error));
    }
    await rig.close();
    progress.close();
    if (failure) process.stderr.write(rig.redactor.redact(explainFailure(failure).text));
    await ledger.close(stopReason);
    if (!signal.aborted) process.exitCode = failure ? explainFailure(failure).exitCode : exitCodeOf(run);

    appendStepSummary(run);
    if (output === 'json') process.stdout.write(`${JSON.stringify(run)}\n`);
    (output === 'summary' ? process.stdout : process.stderr).write(
      summaryOf(root, run, { explained: failure !== undefined }),
    );
  });
  return run;
}
