import { existsSync, readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { READ_ONLY, shopLogins, startLogins, TESTS_LOGIN } from './setup.js';

const times = <T>(count: number, make: () => Promise<T>) => Promise.all(Array.from({ length: count }, make));

test('five visits that find the login dead cause one new login; an app that is down is not a dead login', async () => {
  const { shop, logins } = await shopLogins();
  const first = await logins.open('admin', READ_ONLY);
  await first.page.goto(`${shop.url}/orders`);
  shop.endAllLogins();
  expect(await first.check()).toBe('dead');
  expect(first.page.url()).toBe(`${shop.url}/orders`);

  const visits = await times(5, () => logins.open('admin', READ_ONLY));
  expect(visits.map(({ page }) => page.url())).toEqual(Array(5).fill(`${shop.url}/account`));
  expect(shop.loginCount).toBe(2);

  const withoutRole = await logins.open(undefined, READ_ONLY);
  expect(await withoutRole.check()).toBe('alive');
  await shop.close();
  expect([await visits[0].check(), await withoutRole.check()]).toEqual(['unreachable', 'unreachable']);
});

test('a login through an identity provider is captured, and reads as dead when it ends', async () => {
  const { shop, logins, file } = await shopLogins({ login: 'identity-provider' });
  const visit = await logins.open('admin', READ_ONLY);
  expect(JSON.parse(readFileSync(file, 'utf8')).loginOrigins).toEqual([shop.foreignUrl]);
  shop.endAllLogins();
  expect(await visit.check()).toBe('dead');
  await logins.open('admin', READ_ONLY);
  expect(shop.loginCount).toBe(2);
});

test('two runs in one project settle on one login where the app allows only one', async () => {
  const { shop, config, logins, root } = await shopLogins();
  shop.onRequest(({ method, path }) => method === 'POST' && path === '/login' && shop.endAllLogins());
  const other = startLogins(config, root).logins;
  await logins.capture('admin');
  await other.capture('admin');
  await Promise.all([logins.open('admin', READ_ONLY), other.open('admin', READ_ONLY)]);
  expect(shop.loginCount).toBe(2);

  shop.endAllLogins();
  const visits = await Promise.all([logins.open('admin', READ_ONLY), other.open('admin', READ_ONLY)]);
  expect(await Promise.all(visits.map((visit) => visit.check()))).toEqual(['alive', 'alive']);
  expect(shop.loginCount).toBe(3);
});

test('signing out of a throwaway login leaves the shared one and its file alone', async () => {
  const { shop, logins, file } = await shopLogins();
  const neighbour = await logins.open('admin', READ_ONLY);
  const saved = readFileSync(file, 'utf8');
  const visit = await logins.open('admin', TESTS_LOGIN);
  await visit.page.goto(`${shop.url}/account`);
  await visit.page.getByRole('button', { name: 'Sign out' }).click();
  await visit.page.waitForURL(/login/);
  expect([await visit.check(), await neighbour.check()]).toEqual(['dead', 'alive']);
  expect(readFileSync(file, 'utf8')).toBe(saved);
  expect(await logins.credential('admin', 'password')).toBe(shop.accounts.admin.password);
});

test('a refresh token that every page load spends gives each visit its own login', async () => {
  const { logins, notices, file } = await shopLogins({ session: 'rotating' });
  const visits = await times(2, () => logins.open('admin', READ_ONLY));
  for (let round = 0; round < 2; round++)
    expect(await Promise.all(visits.map((visit) => visit.check()))).toEqual(['alive', 'alive']);
  expect(notices).toEqual([expect.stringContaining('login.shared: false')]);

  const forHooks = await logins.statePath('admin');
  expect([forHooks === file, existsSync(forHooks)]).toEqual([false, true]);
  await logins.close();
  expect(existsSync(forHooks)).toBe(false);
});

test('a refresh token that is spent only after expiry is noticed mid-run', async () => {
  const { shop, logins, notices } = await shopLogins({ session: 'rotating-on-expiry', accessTokenMs: 600_000 });
  const [winner, loser] = await times(2, () => logins.open('admin', READ_ONLY));
  expect([shop.loginCount, notices]).toEqual([1, []]);
  shop.expireAccessTokens();
  await winner.page.reload();
  await winner.page.getByText('Signed in as Admin').waitFor({ timeout: 30_000 });
  expect(await loser.check()).toBe('dead');

  const visits = await times(2, () => logins.open('admin', READ_ONLY));
  expect(notices).toEqual([expect.stringContaining('single-use')]);
  shop.expireAccessTokens();
  expect(await Promise.all(visits.map((visit) => visit.check()))).toEqual(['alive', 'alive']);
});
