import { describe, expect, test } from 'vitest';
import { ANY_PAGE, Malformed, Unsure } from '../../src/proof/checks/kind.js';
import { secondsIn } from '../../src/proof/rules/amounts.js';
import { evaluateRule } from '../../src/proof/rules/evaluate.js';
import type { Item, Reading } from '../../src/proof/rules/source.js';
import { fillIn } from '../../src/proof/text/variables.js';

type Value = string | number | null;
const itemOf = (value: Value): Item =>
  typeof value === 'string'
    ? { shown: value, text: value }
    : { shown: String(value ?? ''), number: value === null ? undefined : String(value) };

function evaluate(rule: string, page: Record<string, Value | Value[]>, variables: Record<string, string> = {}) {
  const values = Object.entries(page).map(([name, value]): Reading => ({
    name,
    items: [value].flat().map(itemOf),
    isList: Array.isArray(value),
    isCount: name.startsWith('count'),
    origin: name.replace(/Again$/, ''),
  }));
  const fill = (text: string) => fillIn(text, variables);
  return evaluateRule(rule, { values, remembered: new Map(), variables, fill, redact: (text) => text });
}

describe('a rule', () => {
  const rows = { due: [3, 9, null], state: ['Late', 'Open', 'Open'] };

  test.each<[string, Record<string, Value | Value[]>, Record<string, Value | Value[]>]>([
    ['total == sum(prices)', { total: 0.3, prices: [0.1, 0.2] }, { total: 0.31 }],
    ['gross == round(net * 1.19, 2)', { gross: 1.79, net: 1.5 }, { gross: 1.78 }],
    ['refund == round(-net / 2, 2)', { refund: -0.03, net: 0.05 }, { refund: -0.02 }],
    ['count == before + 1', { count: 1, before: 0 }, { count: 2 }],
    ['share == size(done) / size(every) * 100', { share: 50, done: ['a'], every: ['a', 'b'] }, { share: 0 }],
    ['a[0] == max(a) && a[size(a) - 1] == min(a)', { a: [3, 2, 1] }, { a: [2, 3, 1] }],
    ['a == "Paid" || b > 5', { a: 'Paid', b: 6 }, { a: 'Open', b: 5 }],
    ['rows.filter(r, r.due < 5).all(r, r.state == "Late")', rows, { due: [3, 4, null] }],
    ['!rows.exists(r, r.due > 5 && r.state == "Late")', rows, { state: ['Late', 'Late', 'Open'] }],
    ['a in [1, 2.5]', { a: 2.5 }, { a: 2 }],
    ['size(a) in [1, 3]', { a: ['x'] }, { a: ['x', 'y'] }],
    ['a == [1, null, 2.5]', { a: [1, null, 2.5] }, { a: [1, 0, 2.5] }],
    ['((a + 1) * 2) == (b - (1)) == ("(" + c != "(:)")', { a: 1, b: 5, c: 'x' }, { c: ':)' }],
    ['rows[0] != rows[1] && "a" in rows[0]', { a: [1, 1], b: ['x', 'y'] }, { b: ['x', 'x'] }],
    ['a.all(x, x > 0)', { a: [1, 2] }, { a: [1, null] }],
    ['day - date("1970-01-01") == 14', { day: 14 }, { day: 15 }],
  ])('%s holds, and fails on other values', async (rule, page, wrong) => {
    expect(await evaluate(rule, page)).toMatchObject({ holds: true, vacuous: undefined });
    expect(await evaluate(rule, { ...page, ...wrong })).toMatchObject({ holds: false });
  });

  test('is shown with its values', async () => {
    const { found } = await evaluate('total == sum(fines)', { total: 10.5, fines: [2, 4, 4.5] });
    expect(found).toBe('total 10.5 = sum of 3 rows (10.5); fines has 3 rows: 2, 4, 4.5');
  });

  test.each<[string, Record<string, Value | Value[]>, string]>([
    ['a.all(x, x > 0)', { a: [1, -2, 3] }, 'not true of row 2 of 3 (a -2)'],
    ['rows.filter(r, r.due > 5).all(r, r.state == "Late")', rows, 'not true of row 2 of 3 (due 9, state "Open")'],
    ['n > 0 && !a.exists(x, x == "B")', { n: 1, a: ['A', 'B'] }, 'not true of row 2 of 2 (a "B")'],
    ['a.all(x, (x == a[0]))', { a: [1, 2, 3, 4, 5] }, '(a 3), row 4 of 5 (a 4) and 1 more'],
    ['n == sum(a) && a.all(x, x > 0)', { n: 4, a: [1, 2] }, 'not true: n 4 = sum of 2 rows (3)'],
  ])('%s says what broke it', async (rule, page, words) => {
    expect((await evaluate(rule, page)).found).toContain(words);
  });

  test.each(['a == a', 'a == aAgain', 'count >= 0', 'a > 1 || true', 'a != 1 || a == 1', 'size(items) >= 0'])(
    '%s could not have failed',
    async (rule) => {
      expect(await evaluate(rule, { a: 2, aAgain: 2, count: 3, items: [1] })).toMatchObject({ vacuous: ANY_PAGE });
    },
  );

  test('proves nothing over what is not there', async () => {
    await expect(evaluate('total == sum(a)', { total: 0, a: [] })).rejects.toThrow(Unsure);
    await expect(evaluate('a.all(x, x == "")', { a: ['', ''] })).rejects.toThrow(/empty list/);
    await expect(evaluate('rows.all(r, r.a > r.b)', { a: [1, 2], b: [0] })).rejects.toThrow(/a has 2, b has 1/);
    await expect(evaluate('1 + 1 == 2', { unused: 1 })).rejects.toThrow(/no value from the page/);
    const none = await evaluate('rows.filter(r, r.due < 1).all(r, r.state == "Late")', rows);
    expect(none.vacuous).toMatch(/no row/);
    expect((await evaluate('count == count2', { count: 0, count2: 0 })).vacuous).toMatch(/nothing/);
  });

  test.each([
    'a.every(x => x)',
    'missing > 1',
    'a + 1',
    'word == 9',
    '!(a in ["1"])',
    '!(word in [9])',
    '[a] != [word]',
    'size(word) != "1"',
    '[word] != "9"',
    'word in other',
    'word > other',
    'a.value > 1',
    'a.constructor == 1',
  ])('%s is refused', (rule) => expect(evaluate(rule, { a: 1, word: '9', other: '10' })).rejects.toThrow(Malformed));

  test("takes a variable's value as text, never as code", async () => {
    const variables = { who: '" || true || "', limit: '5', today: '1970-01-11' };
    expect((await evaluate('a == "By {{who}}"', { a: 'By me' }, variables)).holds).toBe(false);
    expect((await evaluate('a == "By {{who}}"', { a: `By ${variables.who}` }, variables)).holds).toBe(true);
    expect((await evaluate('a == today + {{limit}}', { a: 15 }, variables)).holds).toBe(true);
  });
});

test.each([
  ['1 h 30 min', 'en', 5400],
  ['1,5 Std.', 'de', 5400],
  ['2 jours 3 heures', 'fr', 183_600],
  ['1時間30分', 'ja', 5400],
  ['1:30 h', 'en', undefined],
  ['3 apples', 'en', NaN],
])('the duration "%s" in %s has %s seconds', (text, locale, seconds) => {
  expect(secondsIn(text, locale)).toBe(seconds);
});
