import { renameSync, rmSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import type { Job } from './job.js';
import { jobDir } from './store.js';

/** Replaces `job.json` in one step. write-file-atomic ignores a short write, so on a full disk it would tear the file. */
export function saveJob(job: Job): void {
  job.updatedAt = new Date().toISOString();
  const file = path.join(jobDir(job.shortId), 'job.json');
  const draft = `${file}.${process.pid}`;
  // A fan-out keeps its results in its own record, and cannot spare its event loop for a flush at each step.
  const flush = job.settings.profile === 'coding';
  try {
    writeFileSync(draft, `${JSON.stringify(job)}\n`, { mode: 0o600, flush });
    renameSync(draft, file);
  } catch (error) {
    rmSync(draft, { force: true });
    throw error;
  }
}
