import path from 'node:path';
import { replaceFile } from '../../replace-file.js';
import type { Job } from '../job.js';
import { jobDir } from './store.js';

export function saveJob(job: Job): void {
  job.updatedAt = new Date().toISOString();
  // A fan-out keeps its results in its own record, and cannot spare its event loop for a flush at each step.
  const flush = job.settings.profile === 'coding';
  replaceFile(path.join(jobDir(job.shortId), 'job.json'), `${JSON.stringify(job)}\n`, { mode: 0o600, flush });
}
