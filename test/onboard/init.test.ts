import { existsSync, readFileSync } from 'node:fs';
import { expect, onTestFinished, test } from 'vitest';
import { parse } from 'yaml';
import { startShop } from '../../fixtures/shop/shop.js';
import { gatherAnswers } from '../../src/onboard/answers.js';
import { configText } from '../../src/onboard/starter-files.js';
import { loadPlan } from '../../src/project/load.js';
import { qa } from '../support/cli.js';
import { startOp } from '../support/op.js';
import { scratch } from '../support/scratch.js';

test('from a 1Password item to a config that signs in, and nothing is overwritten', async () => {
  const shop = await startShop();
  onTestFinished(() => shop.close());
  const { username, password } = shop.accounts.admin;
  const { env } = startOp({ 'op://QA/Shop/username': username, 'op://QA/Shop/password': password });
  const cwd = scratch();
  const args = ['init', '--url', `${shop.url}/login`, '--item', 'op://QA/Shop', '--role', 'admin'];
  expect(await qa(args, { cwd, env })).toMatchObject({ exitCode: 0 });

  const text = readFileSync(`${cwd}/.qa/config.yaml`, 'utf8');
  expect(parse(text)).toEqual({
    baseUrl: shop.url,
    roles: {
      admin: {
        username: 'op://QA/Shop/username',
        password: 'op://QA/Shop/password',
        login: { url: '/login' },
        signedIn: { url: '/', text: 'Sign out' },
      },
    },
  });
  expect(JSON.parse(readFileSync(`${cwd}/.qa/config.schema.json`, 'utf8')).properties).toHaveProperty('baseUrl');
  expect((await loadPlan(cwd, { targets: [] })).tickets[0].criteria).toContain(
    'The page has the heading "Welcome back, Admin".',
  );
  expect(shop.requests.filter(({ method }) => method !== 'GET').map(({ path }) => path)).toEqual(['/login']);

  const captured = await qa(['auth', 'capture', '--json'], { cwd, env });
  expect(JSON.parse(captured.stdout)).toEqual({
    roles: [{ role: 'admin', storageState: '.qa/auth/admin.storageState.json', shared: true }],
  });
  expect(await qa(args, { cwd, env })).toMatchObject({
    exitCode: 1,
    stderr: expect.stringContaining('overwrites nothing'),
  });
  expect(readFileSync(`${cwd}/.qa/config.yaml`, 'utf8')).toBe(text);
});

test('a request that may be a write is proposed, not sent and not allowed', async () => {
  const shop = await startShop();
  onTestFinished(() => shop.close());
  const cwd = scratch();
  const { stdout } = await qa(['init', `${shop.url}/lab/post-data`], { cwd });
  const rule = '{ method: POST, path: /lab/ajax, body: call=list }';
  expect(stdout).toContain(rule);
  expect(shop.requests.filter(({ method }) => method !== 'GET')).toEqual([]);

  const text = readFileSync(`${cwd}/.qa/config.yaml`, 'utf8');
  expect(parse(text).guard).toBeUndefined();
  expect(parse(text.replace(/^# (?=guard:| {2})/gm, '')).guard).toEqual({ allow: [parse(rule)] });
  const mixed = configText({ baseUrl: shop.url }, [
    { rule, list: 'allow', decided: false },
    { rule: '{ path: /seen }', list: 'drop', decided: true },
  ]);
  expect(parse(mixed).guard).toEqual({ drop: [{ path: '/seen' }] });
});

test('a wrong answer is asked for again, and a password is never taken as one', async () => {
  const typed = ['ftp://shop.test', 'shop.test/sign-in', 'hunter2', '"op://QA/Shop admin/password"'];
  expect(await gatherAnswers({ role: 'user' }, async () => typed.shift()!)).toMatchObject({
    site: { baseUrl: 'https://shop.test' },
    account: { loginUrl: '/sign-in', credentials: { username: 'op://QA/Shop admin/username' } },
  });
  await expect(gatherAnswers({ role: 'user', url: 'shop.test', password: 'hunter2' })).rejects.toThrow(
    '--password must name a secret, not be one.',
  );
});

test('--skill alone installs the skill, and keeps one that is there', async () => {
  const cwd = scratch();
  const install = async () => JSON.parse((await qa(['init', '--skill', '--json'], { cwd })).stdout);
  const { created } = await install();
  expect(created).toEqual([
    expect.stringMatching(/^\.claude\/skills\/.+\/SKILL\.md$/),
    expect.stringMatching(/^\.agents\//),
  ]);
  expect(readFileSync(`${cwd}/${created[0]}`, 'utf8')).toContain('qa agent run');
  expect(await install()).toMatchObject({ created: [], kept: created });
  expect(existsSync(`${cwd}/.qa`)).toBe(false);
});
