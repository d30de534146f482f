import { expect, test } from 'vitest';
import { useGateway } from '../gateway/setup.js';

const { sit } = useGateway();

test('a read-only ticket cannot delete by a plain link, and its failure is no verdict', async () => {
  const { site, call, check } = await sit({ '/': '<h1>Orders</h1><a href="/orders/7/delete">Bin</a>' });
  expect(await call('browser_click', { target: 'text=Bin' })).toContain('Refused by the guard (write)');
  expect(await check('text', { expected: 'Deleted' })).toMatch(
    /neither way.*reads as a change.*changes:.*guard\.allow/,
  );
  expect(site.lines()).not.toContain('GET /orders/7/delete');
});
