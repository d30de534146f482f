import { mkdir, mkdtemp, readdir, rm, stat } from 'node:fs/promises';
import { hostname } from 'node:os';
import path from 'node:path';
import { codeOf } from '../../errors.js';
import { ignore } from '../bounded.js';

/** Whether a process on another machine lives cannot be asked, so its folder goes by age. */
const ABANDONED_MS = 24 * 60 * 60 * 1000;

function isRunning(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch (error) {
    return codeOf(error) === 'EPERM';
  }
}

export async function removeRawFolder(folder: string): Promise<void> {
  await rm(folder, { recursive: true, force: true, maxRetries: 3 }).catch(ignore);
}

/**
 * Makes a private folder in `parent` for what a browser records before it is scrubbed: traces and downloads. Those that
 * killed processes left there are removed.
 */
export async function makeRawFolder(parent: string): Promise<string> {
  await mkdir(parent, { recursive: true, mode: 0o700 });
  const host = encodeURIComponent(hostname());
  for (const name of await readdir(parent)) {
    const [, itsHost, pid] = /^qa-raw-(.*)-(\d+)-\w{6}$/.exec(name) ?? [];
    if (!pid) continue;
    const folder = path.join(parent, name);
    const changed = (await stat(folder).catch(ignore))?.mtimeMs ?? 0;
    if (itsHost === host ? !isRunning(Number(pid)) : Date.now() - changed > ABANDONED_MS) await removeRawFolder(folder);
  }
  return mkdtemp(path.join(parent, `qa-raw-${host}-${process.pid}-`));
}
