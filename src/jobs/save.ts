import path from 'node:path';
import writeFileAtomic from 'write-file-atomic';
import { isActive, type Job } from './job.js';
import { jobDir } from './store.js';

export function saveJob(job: Job): void {
  job.updatedAt = new Date().toISOString();
  // A fan-out keeps its results in its own record, and cannot spare its event loop for a flush at each step.
  const fsync = job.settings.profile === 'coding' || !isActive(job);
  const file = path.join(jobDir(job.shortId), 'job.json');
  writeFileAtomic.sync(file, `${JSON.stringify(job)}\n`, { mode: 0o600, fsync });
}
