import { chmodSync, readFileSync } from 'node:fs';
import path from 'node:path';
import { execa } from 'execa';
import { expect, onTestFinished, test } from 'vitest';
import { findBrowser } from '../../src/browser/chromium/find.js';
import { PATIENCE, planFor, serve, useBrowser } from '../support/browser.js';
import { REPO, scratch } from '../support/scratch.js';

const { open } = useBrowser();

async function processesOf(guarded) {
  const session = await guarded.context.browser().newBrowserCDPSession();
  return (await session.send('SystemInfo.getProcessInfo')).processInfo;
}

test('a crash is announced, and the next context gets a new browser', async () => {
  const app = await serve();
  const { guarded, page } = await open(app.url, { trace: true });
  await page.goto('/');
  process.kill((await processesOf(guarded)).find(({ type }) => type === 'browser').id, 'SIGKILL');
  const next = await open(app.url);
  expect((await next.page.goto('/')).ok()).toBe(true);
  expect([guarded.lost.aborted, await guarded.settle(page)]).toEqual([true, false]);
  await guarded.close(path.join(scratch(), 'trace.zip'));
  await next.guarded.close();
  expect(next.guarded.lost.aborted).toBe(false);
});

test('the browser gets no secret variable and no port, and dies with its owner without a last write', async () => {
  const app = await serve({
    '/': `<script>
      onpagehide = () => navigator.sendBeacon('/last');
      window.fetchLater?.('/later', { method: 'POST' });
      setInterval(() => fetch('/poll', { method: 'POST' }).catch(() => {}), 5);
    </script>`,
  });
  const dir = scratch({
    browser: `#!/bin/sh\n{ env; echo "$@"; } > "$(dirname "$0")/started"\nexec "${findBrowser()}" "$@"\n`,
    'owner.ts': `
      import { SharedBrowser } from '${REPO}/src/browser/chromium/shared-browser.js';
      import { Redactor } from '${REPO}/src/redact/redactor.js';
      const { context } = await new SharedBrowser({ redactor: new Redactor() }).open(${JSON.stringify(planFor(app.url))});
      await (await context.newPage()).goto('/');
      const { processInfo } = await (await context.browser().newBrowserCDPSession()).send('SystemInfo.getProcessInfo');
      console.log(JSON.stringify({ pids: processInfo.map(({ id }) => id), handlers: process.listenerCount('SIGINT') + process.listenerCount('SIGTERM') }));`,
  });
  chmodSync(path.join(dir, 'browser'), 0o755);
  const env = {
    QA_BROWSER: path.join(dir, 'browser'),
    OP_SERVICE_ACCOUNT_TOKEN: 'canary',
    SHOP_WORD: 'canary',
    TMPDIR: dir,
  };
  const owner = execa(process.execPath, ['--import', 'tsx', path.join(dir, 'owner.ts')], {
    env,
    reject: false,
    stderr: 'inherit',
  });
  onTestFinished(() => void owner.kill('SIGKILL'));
  const { pids, handlers } = JSON.parse((await owner[Symbol.asyncIterator]().next()).value);

  const started = readFileSync(path.join(dir, 'started'), 'utf8');
  expect(started).toContain('--disable-background-networking');
  expect(started).not.toMatch(/canary|remote-debugging-port/);
  expect(handlers).toBe(0);
  owner.kill('SIGKILL');
  const alive = async () =>
    (await execa('ps', ['-o', 'stat=', '-p', pids.join()], { reject: false, lines: true })).stdout.filter(
      (state) => !state.includes('Z'),
    );
  await expect.poll(alive, PATIENCE).toEqual([]);
  expect(app.writes()).toEqual([]);
});

test('QA_BROWSER comes first, then a headless shell unless a window is wanted', () => {
  const dir = scratch({ 'chromium-headless-shell': '', 'google-chrome': '', mine: '' });
  for (const name of ['chromium-headless-shell', 'google-chrome', 'mine']) chmodSync(path.join(dir, name), 0o755);
  const found = (env, headed) => path.basename(findBrowser({ headed, env: { PATH: dir, ...env } }));
  expect([found({ QA_BROWSER: 'mine' }), found({}), found({}, true)]).toEqual([
    'mine',
    'chromium-headless-shell',
    'google-chrome',
  ]);
  expect(() => found({ QA_BROWSER: dir })).toThrow(/QA_BROWSER names .* not an executable file/);
});
