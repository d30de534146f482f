import { once } from 'node:events';
import type { Command } from 'commander';
import { listJobs } from '../../jobs/store/inspect.js';
import type { Job } from '../../jobs/job.js';
import { readPrettyLog } from '../../jobs/logs/pretty-log.js';
import { interruptible } from '../interruptible.js';
import { findRoot } from '../../project/load.js';
import { reviewerName } from '../../review/decisions.js';
import { openInBrowser } from '../open-browser.js';
import type { JobRow } from '../../report/page/protocol.js';
import type { UiServices } from '../../review/server/routes.js';
import { serveUi } from '../../review/server/server.js';
import { shorten } from '../../report/words.js';
import { wholeNumber } from '../whole-number.js';

interface Options {
  port?: number;
  by?: string;
  open: boolean;
  json?: boolean;
}

const LOG_ENTRIES = 500;

export function define(command: Command): void {
  command
    .option(
      '--port <n>',
      'the port on 127.0.0.1 (default: a free one)',
      wholeNumber('Give a number up to 65535.', 0, 65_535),
    )
    .option('--by <name>', "who decides (default: git's user.name, or the account)")
    .option('--no-open', 'only print the address')
    .option('--json', 'print the address as JSON, and open nothing')
    .action((options: Options) => interruptible((signal) => serve(options, signal)));
}

async function serve({ port, by, open, json }: Options, signal: AbortSignal): Promise<void> {
  const root = findRoot(process.cwd());
  const stopped = once(signal, 'abort');
  const services: UiServices = {
    root,
    reviewer: by || (await reviewerName(root)),
    listJobs: async () => (await listJobs()).map(jobRow),
    jobLog: async (jobId) => (await readPrettyLog(jobId)).map((entry, at) => ({ ...entry, at })).slice(-LOG_ENTRIES),
    async recheck(runId, ticketId, here) {
      // Loaded here, since it brings Playwright and most reviews need no re-check.
      const { recheck } = await import('../../review/recheck.js');
      return recheck({ root, runId, ticketId, here, signal });
    },
  };
  const server = await serveUi(services, port);
  console.log(json ? JSON.stringify({ url: server.url }) : server.url);
  const opened = open && !json && (await openInBrowser(server.url));
  console.error(`${opened ? 'Opened' : 'Open'} that address in your browser. Ctrl-C stops the server.`);
  await stopped;
  await server.close();
}

function jobRow({ shortId, state, intent, parentSessionID, createdAt, failureReason }: Job): JobRow {
  return {
    id: shortId,
    state,
    intent: shorten(intent, 600),
    parent: parentSessionID,
    startedAt: createdAt,
    failureReason,
  };
}
