import { execFileSync } from 'node:child_process';
import { existsSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import type { Agent } from '../../fixtures/model/agent.js';
import { startShop } from '../../fixtures/shop/shop.js';
import { findBrowser } from '../../src/browser/chromium/find.js';
import { scratch, writeFiles } from '../support/scratch.js';
import { agentCli } from './agent-cli.js';

test('a storage state gives every turn a signed-in, guarded browser, which writes only when allowed', async () => {
  const shop = await startShop();
  onTestFinished(() => shop.close());
  const elsewhere = shop.foreignUrl.replace('127.0.0.1', 'localhost');
  const button = (name: string) => ['browser_click', { target: `getByRole('button', { name: '${name}' })` }] as const;
  const visit = (url: string) => ['browser_navigate', { url }] as const;
  async function browse(agent: Agent) {
    const [account] = await agent.batch([
      visit(`${shop.url}/account`),
      button('Sign out'),
      visit(`${elsewhere}/elsewhere`),
      visit(`${shop.url}/lab/writes`),
      button('Write by fetch'),
    ]);
    const { isError } = await agent.shell('cat state.json');
    return `${/Signed in as \w+/.exec(account!.text)?.[0]}, state ${isError ? 'hidden' : 'readable'}`;
  }
  const { json, repo, env, model } = await agentCli(async (agent) => {
    for (;;) await agent.finish({ summary: await browse(agent) });
  });
  writeFiles(repo, { 'state.json': JSON.stringify(shop.storageState('admin')) });
  // The first browser is killed as it starts, which must cost only another start.
  const flaky = path.join(scratch(), 'browser');
  const script = `#!/bin/sh\nmkdir "$0.died" 2>/dev/null && kill -s KILL $$\nexec "${findBrowser()}" "$@"\n`;
  writeFileSync(flaky, script, { mode: 0o755 });
  vi.stubEnv('QA_BROWSER', flaky);
  const writes = () => shop.requests.filter(({ method }) => method !== 'GET').map((request) => request.path);

  const first = (await json('run', '--wait', '--playwright-storage-state', 'state.json', 'Look')).value;
  const second = (await json('send', first.shortId, '--wait', 'Again')).value;
  expect(writes()).toEqual([]);
  const allowed = await json('run', '--wait', '--playwright-storage-state', 'state.json', '--allow-changes', 'Change');

  for (const { report } of [first, second, allowed.value])
    expect(report.summary).toBe('Signed in as Admin, state hidden');
  expect(writes()).toEqual(['/lab/write/fetch']);
  expect(shop.requests.filter((request) => request.path === '/elsewhere')).toEqual([]);
  expect(existsSync(`${flaky}.died`)).toBe(true);
  const [cookie] = shop.issuedTokens;
  expect(model.requests.filter(({ text }) => text.includes(cookie!))).toEqual([]);
  expect(() => execFileSync('grep', ['-rqFe', cookie!, env.QA_HOME])).toThrow(expect.objectContaining({ status: 1 }));
});
