import { readJob, waitForJob } from '../../../jobs/store/inspect.js';
import type { Job } from '../../../jobs/job.js';
import { exitCodeOf, viewOf } from '../../../jobs/view.js';
import { describeJob } from './describe.js';
import { type Format, print } from './output.js';

export function printJob(job: Job, format: Format): void {
  const view = viewOf(job);
  print(format, view, () => describeJob(view));
}

export async function status(id: string, format: Format): Promise<void> {
  printJob(await readJob(id), format);
}

export async function wait(id: string, options: Format & { timeout?: number }): Promise<void> {
  const job = await waitForJob(id, options.timeout);
  printJob(job, options);
  process.exitCode = exitCodeOf(job);
}
