import { expect, test } from 'vitest';
import { useGateway } from './setup.js';

const { sit } = useGateway();
const CART = { '/': '<h1>Cart</h1><p id=n>13 items</p>' };

test('a verdict without evidence, or against it, is refused with the reason', async () => {
  const { check, finish, call, gateway } = await sit(CART);
  expect(await finish('pass')).toContain('has no evidence for pass');
  expect(await finish('fail')).toContain('has no evidence for fail');
  expect(await finish('blocked', { note: '' })).toContain('needs a note');
  expect(await finish('pass', { judged: { screenshot: 1, reason: 'Looks fine.' } })).toContain(
    'which you have not taken',
  );
  expect(await call('qa_finish', { summary: '', criteria: [{ criterion: 2, verdict: 'pass' }] })).toMatch(
    /no criterion 2[^]*Criterion 1 needs/,
  );

  expect(await check('text', { target: 'h1', expected: 'Cart' })).toContain('Check 1 held');
  expect(await finish('fail')).toContain('all its checks held');
  expect(await check('text', { target: '#n', expected: '3 items' })).toMatch(/Check 2 FAILED.*13 items/);
  expect(await finish('pass')).toContain('check 2 failed');
  expect(await finish('blocked')).toContain('check 2 failed');
  await call('browser_take_screenshot');
  expect(await finish('pass', { judged: { screenshot: 1, reason: 'Looks fine.' } })).toContain('check 2 failed');
  expect(gateway.evidence.conclusion).toBeUndefined();

  expect(await finish('pass', {}, { withdraw: [{ check: 2, reason: 'Mistyped.' }] })).toContain('Accepted');
  expect(gateway.evidence.checks[1]!.withdrawn).toBe('Mistyped.');
  expect(await call('browser_snapshot')).toContain('You are done');
});

test('an ungrounded verdict is refused once, and marked if the agent insists', async () => {
  const { check, finish, gateway } = await sit(CART, { criteria: ['The cart says "3 items".'] });
  await check('text', { target: 'h1', expected: 'Cart' });
  expect(await finish('pass')).toMatch(/ungrounded.*"3 items"/);
  expect(await finish('pass')).toContain('Accepted');
  expect(gateway.evidence.conclusion!.claims[0]!.ungrounded).toContain('3 items');
});

test.each([
  [
    'a failed check on a page whose data was refused',
    'fail',
    'fetch("/list", { method: "POST" })',
    '',
    { expected: '4 invoices' },
  ],
  ['an absence on such a page', 'pass', 'fetch("/list", { method: "POST" })', '', { expected: 'Overdue', not: true }],
  [
    'a check that holds straight after a refused action',
    'pass',
    '',
    'fetch("/list", { method: "POST" })',
    { expected: 'Order 7' },
  ],
])('%s is blocked, with the line that allows the request', async (_, verdict, onLoad, onClick, wanted) => {
  const { call, check, finish, gateway, site } = await sit({
    '/': `<p>Order 7</p><button onclick='${onClick}'>Delete</button><script>${onLoad}</script>`,
  });
  if (onClick) expect(await call('browser_click', { target: 'button' })).toContain('Refused by the guard');
  expect(await check('text', wanted)).toContain('It counts neither way');
  expect(await finish(verdict)).toMatch(/recorded as blocked.*guard\.allow.*\/list/);
  expect(gateway.evidence.conclusion!.claims[0]).toMatchObject({
    verdict: 'blocked',
    interference: { cause: 'guard' },
  });
  expect(site.writes()).toEqual([]);
});

test('a rightly failed check cannot be traded for one that does not expect what the criterion states', async () => {
  const { check, finish } = await sit(CART, { criteria: ['The cart has 3 items.'] });
  expect(await check('text', { target: '#n', expected: '3 items' })).toContain('Check 1 FAILED');
  expect(await check('size', { target: 'body', name: 'width', expected: '>0' })).toContain('any page');
  await check('text', { target: '#n', expected: 'items' });
  expect(await finish('pass', {}, { withdraw: [{ check: 1, reason: 'Too strict.' }] })).toMatch(
    /ungrounded.*states "3 items"/,
  );
});

test('a quote is not met by a label where the page is not looked at, nor by entering what must show', async () => {
  const page = { '/': '<title>Shop</title><label>Products <input></label><p>Saved</p>' };
  const titled = await sit(page, { criteria: ['The title has the word "Products".'] });
  await titled.call('browser_navigate', { url: '/?products' });
  await titled.check('title', { expected: 'Shop' });
  expect(await titled.finish('pass')).toContain('quotes "Products"');

  const afterTyping = async (criterion: string) => {
    const { call, check, finish } = await sit(page, { criteria: [criterion] });
    await call('browser_type', { target: 'input', text: 'Blue mug' });
    await check('text', { expected: 'Saved' });
    return finish('pass', { unchanged: 'It stays.' });
  };
  expect(await afterTyping('The list then shows "Blue mug".')).toContain('quotes "Blue mug"');
  expect(await afterTyping('Entering "Blue mug" keeps the note.')).toContain('Accepted');
});

test('a failed measurement is not made again by measuring another element', async () => {
  const { check, finish, gateway } = await sit({
    '/': '<p id=a style="color: red">One<p id=b style="color: blue">Two',
  });
  for (const target of ['#b', '#a']) await check('style', { target, name: 'color', expected: '#f00' });
  expect(await finish('pass', {}, { withdraw: [{ check: 1, reason: 'Too strict.' }] })).toContain('Accepted');
  expect(gateway.evidence.checks[0]).toMatchObject({ withdrawn: 'Too strict.', replaced: undefined });
});
