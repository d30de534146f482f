import { expect, onTestFinished, test } from 'vitest';
import { startShop } from '../../fixtures/shop/shop.js';
import { PATIENCE, useBrowser } from '../support/browser.js';

const { open, redactor } = useBrowser();

async function openShop(options, policy = {}) {
  const shop = await startShop(options);
  onTestFinished(() => shop.close());
  return { shop, ...(await open(shop.url, { state: shop.storageState('admin'), policy })) };
}

test("none of the shop's ways to write or to sign out gets through", async () => {
  const { shop, guarded, page, logged } = await openShop({}, { logout: [{ path: '/clock-off' }] });
  const traps = { writes: /^Write by/, websocket: /^Write by/, graphql: /Run mutation/ };
  let tried = 0;
  for (const [trap, name] of Object.entries(traps)) {
    await page.goto(`/lab/${trap}`);
    await guarded.settle(page);
    for (const control of await page.getByRole('button', { name }).or(page.getByRole('link', { name })).all()) {
      await guarded.act(() => control.click());
      await expect.poll(() => logged('refusal').length, PATIENCE).toBe(++tried);
    }
  }
  expect(tried).toBe(13);
  for (const url of ['/logout', '/bye', '/?do=logout', '/clock-off'])
    await expect(page.goto(url)).rejects.toThrow('page.goto: net::ERR_ABORTED');
  const arrived = shop.requests.filter(({ method, body }) => method !== 'GET' && !/"(auth|subscribe)"/.test(body));
  expect(arrived.map(({ path, body }) => [path, body.includes('mutation')])).toEqual([['/graphql', false]]);
  expect(shop.logoutCount).toBe(0);
});

test('a rotating login lives on in a read-only context, and no token that it is issued stays readable', async () => {
  const { shop, guarded, page, logged } = await openShop({ session: 'rotating' });
  await page.goto('/account');
  await page.getByText('Signed in as Admin').waitFor();
  await guarded.internalPage(async (internalPage) => {
    await internalPage.goto('/account');
    await internalPage.getByText('Signed in as Admin').waitFor();
  });
  expect(logged('refresh')).toHaveLength(1);
  await page.goto('/lab/token-leak');
  await guarded.settle(page);
  const shown = JSON.stringify([guarded.log, redactor.redact(`${page.url()} ${await page.content()}`)]);
  expect(shop.issuedTokens.length).toBeGreaterThan(3);
  expect(shop.issuedTokens.filter((token) => shown.includes(token) || !redactor.contains(token))).toEqual([]);
});
