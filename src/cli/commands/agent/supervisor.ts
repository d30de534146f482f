// The process that `qa agent run` and `send` leave behind for one turn.
import { readFileSync } from 'node:fs';
import path from 'node:path';
import { text } from 'node:stream/consumers';
import { leaseHolder } from '../../../jobs/store/lease.js';
import { jobDir, readSaved, turnFile } from '../../../jobs/store/store.js';
import { superviseTurn } from '../../../jobs/turn/turn.js';

const id = process.argv[2]!;
const stop = new AbortController();
for (const signal of ['SIGTERM', 'SIGINT', 'SIGHUP']) process.on(signal, () => stop.abort());
await text(process.stdin);
if (leaseHolder(id)?.pid !== process.pid) process.exit();

const job = readSaved(id);
const { storageState } = job.settings;
const browser = () => import('../../../run/coding-browser.js');
await superviseTurn(job, readFileSync(turnFile(id, job.turns.length, 'prompt'), 'utf8'), {
  signal: stop.signal,
  serveBrowser:
    storageState && (async () => (await browser()).serveStateBrowser(storageState, path.join(jobDir(id), 'browser'))),
});
// Whatever a crashed browser left open must not keep the process alive.
process.exit();
