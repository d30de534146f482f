import { existsSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { startGitea } from '../../fixtures/apps/gitea.js';
import type { ContextPlan, Guarded } from '../../src/browser/guarded.js';
import { SharedBrowser } from '../../src/browser/chromium/shared-browser.js';
import { needs } from '../support/apps.js';
import { writeFiles } from '../support/scratch.js';
import {
  ADMIN,
  browser,
  failureOf,
  READ_ONLY,
  redactor,
  setEnv,
  shopLogins,
  startLogins,
  TESTS_LOGIN,
} from './setup.js';

describe('the form is found by itself', () => {
  test.each([
    ['button', 'localStorage'],
    ['dialog', 'sessionStorage'],
    ['inline', 'cookie'],
    ['password-only', 'cookie'],
    ['two-screens', 'cookie'],
    ['totp', 'cookie'],
    ['cookie-banner', 'indexedDB'],
  ] as const)('%s, with the login in %s', async (login, session) => {
    const { shop, logins, notices } = await shopLogins({ login, session }, { otp: 'env:QA_TEST_SEED' });
    const visit = await logins.open('admin', READ_ONLY);
    expect(await visit.page.locator('#signed-in').innerText()).toContain('Signed in as Admin');
    expect(await visit.check()).toBe('alive');
    expect([shop.loginCount, shop.wrongPasswordCount, notices]).toEqual([1, 0, []]);
    expect(shop.requests.filter(({ path }) => path === '/orders')).toEqual([]);
  });
});

test('declared steps and a script get through an odd form', async () => {
  const steps = [
    { fill: 'Store code', value: 'fernhill' },
    { fill: 'Operator', value: '{{username}}' },
    { fill: 'input.masked', value: '{{password}}' },
    { click: 'I am on shift' },
    { click: 'Open the till' },
  ];
  const { shop, config, logins } = await shopLogins({ login: 'odd' }, { login: { url: '/login', steps } });
  await logins.capture('admin');

  const scripted = startLogins({
    ...config,
    roles: { admin: { ...ADMIN, login: { url: '/login', script: 'in.mjs' } } },
  });
  writeFiles(scripted.root, {
    'in.mjs': `export default async ({ page, username, password }) => {
      await page.getByLabel('Store code').fill('fernhill');
      await page.getByLabel('Operator').fill(username);
      await page.getByLabel('Passphrase').fill(password);
      await page.getByRole('checkbox').check();
      await page.getByRole('button').click();
    }`,
  });
  await scripted.logins.capture('admin');
  expect(shop.loginCount).toBe(2);

  const unaided = startLogins({ ...config, roles: { admin: ADMIN }, timeouts: { check: 0.3 } });
  expect(await failureOf(unaided.logins.capture('admin'))).toMatch(/^exit 4: No form.*\n.*login\.steps/);
  expect(shop.wrongPasswordCount).toBe(0);
});

test('a wrong password is sent once, is explained, and leaves the saved state alone', async () => {
  const { shop, config, logins, root, file } = await shopLogins();
  await logins.capture('admin');
  const saved = readFileSync(file, 'utf8');
  expect(JSON.parse(saved)).toMatchObject({ version: 2, cookies: [{ name: 'shop_session' }] });
  expect(statSync(file).mode & 0o777).toBe(0o600);

  setEnv({ QA_TEST_PASSWORD: 'not-the-Password-7' });
  const next = startLogins(config, root).logins;
  const tries = [
    next.capture('admin'),
    next.open('admin', READ_ONLY),
    next.open('admin', TESTS_LOGIN),
    next.statePath('admin'),
  ];
  for (const failure of await Promise.all(tries.map(failureOf)))
    expect(failure).toMatch(/^exit 4: The login of "admin" was refused. The app says: "Wrong e-mail or password."/);
  expect(shop.wrongPasswordCount).toBe(1);
  expect(readFileSync(file, 'utf8')).toBe(saved);
  expect(existsSync(`${root}/.qa/auth/admin.failed.png`)).toBe(true);

  writeFileSync(file, '{"version": 3, "cookies": []}');
  expect(await failureOf(startLogins(config, root).logins.capture('admin'))).toContain('has version 3');
});

test('a check that holds when signed out is refused, and so is one that never holds', async () => {
  const { config, logins, file } = await shopLogins({}, { signedIn: { url: '/login', selector: 'body' } });
  expect(await failureOf(logins.capture('admin'))).toContain('cannot fail');
  expect(existsSync(file)).toBe(false);

  const signedIn = { url: '/account', text: 'Signed in as Adm' };
  const never = startLogins({ ...config, roles: { admin: { ...ADMIN, signedIn } }, timeouts: { check: 0.3 } });
  expect(await failureOf(never.logins.capture('admin'))).toMatch(
    /does not show "Signed in as Adm".*\n.*admin\.signedIn/,
  );
});

test('a staging site with a self-signed certificate, basic auth and a secret header', async () => {
  const basicAuth = { username: 'staging', password: 'gate-Keeper-42' };
  const requiredHeader = { name: 'x-bypass', value: 'bypass-Value-42' };
  const { logins } = await shopLogins(
    { https: true, basicAuth, requiredHeader },
    {},
    { basicAuth: { ...basicAuth, password: 'env:QA_TEST_GATE' }, headers: { 'x-bypass': 'env:QA_TEST_BYPASS' } },
  );
  setEnv({ QA_TEST_GATE: basicAuth.password, QA_TEST_BYPASS: requiredHeader.value });
  expect(await (await logins.open('admin', READ_ONLY)).check()).toBe('alive');
});

test('a role with only a state file uses it until it dies, and never writes it', async () => {
  const role = { password: undefined, login: undefined, storageState: 'mine.json' };
  const { shop, logins, root } = await shopLogins({}, role);
  expect(await failureOf(logins.capture('admin'))).toContain('mine.json does not exist');
  const state = JSON.stringify(shop.storageState());
  writeFiles(root, { 'mine.json': state });
  expect(await logins.statePath('admin')).toBe(`${root}/mine.json`);
  expect(await failureOf(logins.open('admin', TESTS_LOGIN))).toContain('has only a saved state');
  shop.endAllLogins();
  expect(await failureOf(logins.open('admin', READ_ONLY))).toMatch(/^exit 4: The login in mine.json has ended/);
  expect(readFileSync(`${root}/mine.json`, 'utf8')).toBe(state);
});

test('a person signs in by hand, and later runs use that login until it ends', async () => {
  const { shop, config, logins, root } = await shopLogins({ session: 'sessionStorage' }, { password: undefined });
  let window: Guarded | undefined;
  class Watched extends SharedBrowser {
    override async open(plan: ContextPlan) {
      return (window = await browser.open(plan));
    }
  }
  const captured = logins.captureByHand('admin', new Watched({ redactor }));
  const page = await vi.waitUntil(() => window?.context.pages()[0], 60_000);
  await page.getByLabel('E-mail').fill(shop.accounts.admin.username, { timeout: 0 });
  await page.getByLabel('Password').fill(shop.accounts.admin.password);
  await page.getByRole('button').click({ noWaitAfter: true });
  await captured;

  const later = startLogins(config, root).logins;
  await later.open('admin', READ_ONLY);
  shop.endAllLogins();
  expect(await failureOf(later.open('admin', READ_ONLY))).toMatch(/has ended.*\n.*qa auth capture admin --headed/);
});

test("Gitea is entered from its front page, and a wrong password gets Gitea's own words", async (context) => {
  needs('gitea', context);
  const app = await startGitea();
  onTestFinished(() => app.close());
  const signedIn = { url: '/user/settings', text: 'maintainer@gitea.test' };
  const config = {
    baseUrl: app.url,
    roles: { admin: { ...ADMIN, username: 'maintainer', login: { url: '/' }, signedIn } },
  };
  setEnv({ QA_TEST_PASSWORD: 'not-the-Password-7' });
  expect(await failureOf(startLogins(config).logins.capture('admin'))).toContain('Username or password is incorrect.');

  setEnv({ QA_TEST_PASSWORD: app.accounts.maintainer.password });
  const visit = await startLogins(config).logins.open('admin', READ_ONLY);
  expect(visit.page.url()).toBe(`${app.url}/user/settings`);
});
