import type { Run } from '../record/schema.js';
import { exitCodeOf } from '../record/totals.js';
import { appendStepSummary } from '../report/outputs.js';
import { executeRun, type RunPlan, type RunWatcher } from '../run/execute-run.js';
import { explainFailure } from './failure.js';
import { interruptible } from './interruptible.js';
import { watchProgress } from './output/progress.js';
import { summaryOf } from './output/summary.js';

/** Executes a run with its progress on stderr, then sets the exit code. `output` is what goes to stdout at the end. */
export function showRun({
  output,
  onEvent,
  ...plan
}: RunPlan & { output: 'summary' | 'json' | 'nothing'; onEvent?: RunWatcher['emit'] }): Promise<Run | undefined> {
  return interruptible(async (signal) => {
    const progress = watchProgress();
    let failureCode: number | undefined;
    const run = await executeRun(plan, {
      signal,
      emit(event) {
        progress.emit(event);
        onEvent?.(event);
      },
      onEnd(failure, redact) {
        progress.close();
        if (!failure) return;
        const { text, exitCode } = explainFailure(failure);
        process.stderr.write(redact(text));
        failureCode = exitCode;
      },
    });
    if (!signal.aborted) process.exitCode = failureCode ?? exitCodeOf(run);
    appendStepSummary(run);
    if (output === 'json') process.stdout.write(`${JSON.stringify(run)}\n`);
    const summary = summaryOf(plan.project.root, run, { explained: failureCode !== undefined });
    (output === 'summary' ? process.stdout : process.stderr).write(summary);
    return run;
  });
}
