import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { closeSync, openSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { fileURLToPath } from 'node:url';
import type { Job } from '../job.js';
import { passLease } from '../store/lease.js';
import { jobDir, turnFile } from '../store/store.js';
import { saveJob } from '../store/save.js';

/** Hands a claimed turn to a new process, which outlives this one. `entry` is the script that supervises it. */
export async function detachTurn(job: Job, prompt: string, entry: URL): Promise<void> {
  const id = job.shortId;
  writeFileSync(turnFile(id, job.turns.length, 'prompt'), prompt, { mode: 0o600 });
  job.detached = true;
  saveJob(job);

  const log = openSync(path.join(jobDir(id), 'supervisor.log'), 'a', 0o600);
  const child = spawn(process.execPath, [fileURLToPath(entry), id], { detached: true, stdio: ['pipe', log, log] });
  closeSync(log);
  await once(child, 'spawn');
  child.unref();
  try {
    passLease(id, child.pid!);
  } finally {
    // The child waits for this, and then runs only if the lease is its own.
    child.stdin!.destroy();
  }
}
