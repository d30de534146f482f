import { readFileSync } from 'node:fs';
import { text } from 'node:stream/consumers';
import type { JobSettings } from '../job.js';
import { leaseHolder } from '../store/lease.js';
import { readSaved, turnFile } from '../store/store.js';
import { type ServedBrowser, superviseTurn } from './turn.js';

export type ServeBrowser = (state: NonNullable<JobSettings['storageState']>, id: string) => Promise<ServedBrowser>;

/** The whole life of a process that `detachTurn` started: one turn of one job. */
export async function superviseDetached(id: string, serveBrowser: ServeBrowser): Promise<void> {
  const stop = new AbortController();
  for (const signal of ['SIGTERM', 'SIGINT', 'SIGHUP']) process.on(signal, () => stop.abort());
  await text(process.stdin);
  if (leaseHolder(id)?.pid !== process.pid) return;

  const job = readSaved(id);
  const { storageState } = job.settings;
  await superviseTurn(job, readFileSync(turnFile(id, job.turns.length, 'prompt'), 'utf8'), {
    signal: stop.signal,
    serveBrowser: storageState && (() => serveBrowser(storageState, id)),
  });
}
