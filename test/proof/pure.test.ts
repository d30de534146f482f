import { readFileSync } from 'node:fs';
import path from 'node:path';
import { runInNewContext } from 'node:vm';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { literal } from '../../src/export/code.js';
import type { Check, Evaluated } from '../../src/proof/checks/check.js';
import { describeExpectation } from '../../src/proof/checks/describe.js';
import { generalize } from '../../src/proof/text/generalize.js';
import { quotesIn, ungrounded } from '../../src/verdict/grounding.js';
import type { Entry } from '../../src/proof/recording/entry.js';
import { isAt } from '../../src/proof/text/urls.js';
import { ANY_PAGE } from '../../src/proof/checks/kind.js';
import { datesOf, guessSortBy, numbersOf } from '../../src/proof/checks/sort-keys.js';
import { readRecording, type Recording, writeRecording } from '../../src/proof/recording/file.js';
import { prune } from '../../src/proof/recording/prune.js';
import { abandonedValue } from '../../src/verdict/shortcuts.js';
import { builtInVariables, fillIn, spellingsOfToday } from '../../src/proof/text/variables.js';
import { hasWords } from '../../src/proof/text/words.js';
import { scratch } from '../support/scratch.js';

const goto = (url: string): Entry => ({ step: { action: 'goto', url } });
const click = (role: string, name: string, notes = {}): Entry => ({
  step: { action: 'click', target: [{ role, name }] },
  ...notes,
});
const text = (expected: string, more: Partial<Check> = {}): Check => ({
  criterion: 1,
  kind: 'text',
  expected,
  ...more,
});

test.each([
  ['3 items', 'You have 3\u00a0items.', true],
  ['3 items', '13 items', false],
  ['3 items', '1.3 items', false],
  ['3 item', '3 items', false],
  ['19,90', '119,90', false],
  ['19,90', '19,905', false],
  ['19,90', '€19,90, today', true],
  ['19', '19,90', false],
  ['5', 'Balance: -5', false],
  ['€5', '−€5', false],
  ['5', 'ORD-5', true],
  ['234', '1\u202f234', false],
  ['1', '1\u202f234', false],
  ['30', '10:30', false],
  ['10:30', '10:30:15', true],
  ['paid', 'unpaid', false],
  ['Gr', 'Größe', false],
  ["can't save...", 'can’t\nsave…', true],
  ['保存', '已保存成功', true],
  ['a.c (1)', 'abc (1)', false],
])('%j in %j: %s', (words, page, found) => {
  expect(hasWords(page, words)).toBe(found);
});

test.each([
  ['/orders', '/orders/?page=2', true],
  ['/orders', '/login?next=/orders', false],
  ['/orders', '/orders/12/edit', false],
  ['/orders/1', '/orders/12', false],
  ['/orders/*', '/orders/12', true],
  ['/orders/*', '/orders', false],
  ['/orders?q=a b', '/orders?page=1&q=a+b', true],
  ['/orders?page=1', '/orders?page=12', false],
  ['/orders', '/#/orders', true],
  ['page=1', '/orders?page=12', false],
  ['status=open', '/orders?status=open', true],
])('URL %s at %s: %s', (expected, at, is) => {
  expect(isAt(`http://app.test${at}`, expected, 'http://app.test')).toBe(is);
});

test('a list decides how its numbers and dates are read', () => {
  expect(numbersOf(['1.200,50 €', '-9,90 €', '1.300 €'], 'en')).toEqual([1200.5, -9.9, 1300]);
  expect(numbersOf(['$1,200', '$999', '($5)'], 'en')).toEqual([1200, 999, -5]);
  expect(numbersOf(['ORD-9', '2 KB'], 'en')).toEqual([9, 2048]);
  const days = (texts: string[], language: string) =>
    datesOf(texts, language).map((time) => new Date(time).toISOString().slice(0, 13));
  expect(days(['02/03/2026', '13/03/2026'], 'en')).toEqual(['2026-03-02T00', '2026-03-13T00']);
  expect(days(['02/03/2026 1:05 PM', 'Mar 4, 2026'], 'en')).toEqual(['2026-02-03T13', '2026-03-04T00']);
  const lists = [
    ['1.2.2026', '3.4.2025'],
    ['9,50 €', '10 €'],
    ['Mark 2', 'Ada 10'],
  ];
  expect(lists.map((list) => guessSortBy(list, 'de'))).toEqual(['date', 'number', 'text']);
});

describe('variables', () => {
  const variables = {
    baseUrl: 'http://a.test:80',
    unique: 'bcdfghj',
    orderId: '7',
    qty: '1',
    name: 'Test 12',
    ...spellingsOfToday('2026-03-14'),
  };

  test.each([
    ['Order-bcdfghj', 'Order-{{unique}}'],
    ['http://a.test:80/orders/7?page=7', '{{baseUrl}}/orders/{{orderId}}?page=7'],
    ['http://a.test:8080/', 'http://a.test:8080/'],
    ['Order 7 has 7 lines, 1 open', 'Order {{orderId}} has 7 lines, 1 open'],
    ['#7, #71', '#{{orderId}}, #71'],
    ['Test 12, Test 123', '{{name}}, Test 123'],
    ['on 14.03.2026', 'on {{today:DD.MM.YYYY}}'],
    ['Hello {{name}}', 'Hello {{!name}}'],
  ])('%s is stored as %s', (value, stored) => {
    expect(generalize(value, variables)).toBe(stored);
  });

  test('filling undoes storing, whatever the text', () => {
    const piece = fc.oneof(
      fc.constantFrom('{{', '}}', '{', '!', 'name', 'x', '#', '$&', ...Object.values(variables)),
      fc.string({ maxLength: 2 }),
    );
    const property = fc.property(fc.array(piece), (pieces) => {
      expect(fillIn(generalize(pieces.join(''), variables), variables)).toBe(pieces.join(''));
    });
    fc.assert(property, { seed: 1, numRuns: 400 });
    expect(fillIn('{{nobody}} {{constructor}}', variables)).toBe('{{nobody}} {{constructor}}');
  });

  test('today is the date in the time zone', () => {
    expect(builtInVariables('Pacific/Kiritimati').today > builtInVariables('Pacific/Pago_Pago').today).toBe(true);
  });
});

describe('grounding', () => {
  type Made = [Check, Evaluated['outcome'], vacuous?: string];
  const judge = (criterion: string, made: Made[], steps: Entry[] = [], notLiteral = false) =>
    ungrounded({
      criterion,
      number: 1,
      notLiteral,
      variables: { unique: 'bcd' },
      entries: [...steps, ...made.map(([check]) => ({ check }))],
      checks: made.map(([check, outcome, vacuous]) => ({
        check,
        result: { description: 'it', expected: '', found: '', outcome, vacuous, absence: check.not },
      })),
    });

  test('quotes are found in any marks, and apostrophes are none', () => {
    expect(quotesIn(`"a" 'b c' „d“ «\u00a0e\u00a0» \`f\` “g.” ‘it’s’`)).toEqual([
      'a',
      'b c',
      'd',
      'e',
      'f',
      'g',
      'it’s',
    ]);
    expect(quotesIn(`The user's list and the admins' don't show a 15" or 17" screen from the '90s`)).toEqual([]);
  });

  test('quoted text must be in a step or a check', () => {
    const criterion = 'Clicking "Save" shows "3 items"';
    expect(judge(criterion, [[text('3 items'), 'held']], [click('button', 'Save')])).toBeUndefined();
    expect(judge(criterion, [[text('13 items'), 'held']], [click('button', 'Save')])).toContain('quotes "3 items"');
    expect(judge(criterion, [[text('3 itmes'), 'failed']], [click('button', 'Save')])).toContain('quotes "3 items"');
    expect(judge(criterion, [[text('4 items'), 'held']], [], true)).toBeUndefined();
    expect(judge(criterion, [[text('Save'), 'failed']])).toBeUndefined();
    expect(judge('It shows "Cup bcd"', [[text('Cup {{unique}}'), 'held']])).toBeUndefined();
  });

  test('a fail on something that the criterion never asked for is invented', () => {
    const found: Made = [text('Total'), 'held'];
    expect(judge('The page has a "Total" row', [found, [text('Including VAT'), 'failed']])).toContain(
      'does not mention',
    );
    expect(judge('The "Total" is the sum of the lines', [found, [text('59,70'), 'failed']])).toBeUndefined();
    const [add, extra]: [Entry[], Made] = [[click('button', 'Add')], [text('Including VAT'), 'failed']];
    expect(judge('"Add" shows a "Total" row', [found, extra], add)).toContain('does not mention');
    expect(judge('"Add" shows a note on tax', [extra], add)).toBeUndefined();
  });

  test('what a criterion says of the page after a reload is not checked before one', () => {
    const saved = [goto('/'), click('button', 'Save', { wrote: true })];
    const held: Made[] = [[text('Cup'), 'held']];
    for (const criterion of [
      'After a reload it says Cup',
      'Cup survives a page refresh',
      'Cup stays if the page is reloaded',
    ]) {
      expect(judge(criterion, held, saved)).toContain('did not load it again');
      expect(judge(criterion, [[text('Cup'), 'failed']], saved)).toContain('did not load it again');
      expect(judge(criterion, held, [...saved, goto('/')])).toBeUndefined();
      expect(judge(criterion, held, [...saved, click('button', 'Refresh')])).toBeUndefined();
    }
    expect(judge('After saving it says Cup without a reload', held, saved)).toBeUndefined();
  });

  test('a withdrawn check may be mistyped or misaimed, but what the criterion states is not given up', () => {
    const abandoned = (withdrawn: Check, standing: Check) =>
      abandonedValue('Shipped leaves 4 rows and 0 warnings', [withdrawn], [standing], String);
    const count = (expected: string): Check => ({ criterion: 1, kind: 'count', expected });
    expect(abandoned(count('4'), count('>=1'))).toBe('4');
    expect(abandoned(count('4'), count('4'))).toBeUndefined();
    expect(abandoned(count('4'), text('4 orders'))).toBeUndefined();
    expect(abandoned(count('5'), count('4'))).toBeUndefined();
    expect(abandoned(text('shipped'), text('Shipped'))).toBeUndefined();
    expect(abandoned(count('0'), text('Warning', { not: true }))).toBeUndefined();
  });

  test('a check that cannot fail carries nothing', () => {
    const absent: Made = [text('Admin', { not: true }), 'held', 'the page was answered with 403'];
    expect(judge('It works', [[text(''), 'held', ANY_PAGE]])).toContain('any page');
    expect(
      judge('It works', [
        [text(''), 'held', ANY_PAGE],
        [text('Done'), 'held'],
      ]),
    ).toBeUndefined();
    expect(judge('No admin menu', [absent, [text('/admin', { kind: 'url' }), 'held']])).toContain('403');
    expect(judge('No admin menu', [absent, [text('Forbidden'), 'held']])).toBeUndefined();
  });
});

test('pruning drops detours and trailing steps, and keeps what changes anything', () => {
  const check = { check: text('x') };
  const resize: Entry = { step: { action: 'resize', width: 400, height: 700 } };
  const [language, cancel, undo] = [
    click('link', 'Deutsch', { stored: true }),
    click('button', 'Cancel'),
    click('button', 'Undo', { wrote: true }),
  ];
  const wander = [goto('/help'), click('link', 'More')];
  expect(prune([...wander, resize, goto('/a'), check, ...wander])).toEqual([resize, goto('/a'), check]);
  expect(prune([goto('/a'), language, ...wander, goto('/b'), check])).toEqual([
    goto('/a'),
    language,
    goto('/b'),
    check,
  ]);
  expect(prune([goto('/a'), check, ...wander, goto('/b'), undo, ...wander])).toEqual([
    goto('/a'),
    check,
    goto('/b'),
    undo,
  ]);
  const back: Entry = { step: { action: 'back' } };
  for (const whole of [
    [goto('/a'), cancel, goto('/a'), check],
    [goto('/a'), goto('/b'), back, check],
  ])
    expect(prune(whole)).toEqual(whole);
});

test('a repaired locator leaves the expectation as it was, and other words do not', () => {
  const [before, after] = [[{ css: '#a' }], [{ role: 'status' }]];
  expect(describeExpectation(text('Paid', { target: before }))).toBe(
    describeExpectation(text('Paid', { target: after })),
  );
  const visible = (name: string) =>
    describeExpectation({ criterion: 1, kind: 'visible', target: [{ role: 'button', name }] });
  expect(visible('Rename')).not.toBe(visible('Edit'));
});

test('a recording has a line for each entry, reads back the same, and says what is wrong with a file', async () => {
  const root = scratch({ 'newer.json': '{"version": 3}', 'torn.json': '<<<<<<< HEAD', 'odd.json': '{"version": 1}' });
  const file = path.join(root, 'recordings/A.json');
  const emulation = { viewport: { width: 1, height: 1 }, locale: 'en', timezone: 'UTC' };
  const entries = [goto('/'), { check: text('[ a ]\n "b"') }];
  const recording: Recording = {
    version: 2,
    ticket: 'A',
    title: 'T',
    fingerprint: 'f',
    emulation,
    criteria: [],
    parts: [entries],
  };
  await writeRecording(file, recording);
  expect(readFileSync(file, 'utf8')).toContain('\n    { "step": { "action": "goto", "url": "/" } },\n');
  expect(await readRecording(file)).toEqual(recording);
  expect(await readRecording(path.join(root, 'none.json'))).toBeUndefined();
  await expect(readRecording(path.join(root, 'newer.json'))).rejects.toThrow('has version 3');
  await expect(readRecording(path.join(root, 'torn.json'))).rejects.toThrow('torn.json cannot be read');
  await expect(readRecording(path.join(root, 'odd.json'))).rejects.toThrow('odd.json is not a valid recording: ticket');
});

test('any text stays the same text in a spec', () => {
  const property = fc.property(fc.oneof(fc.string(), fc.string({ unit: 'binary' })), (value) => {
    expect(runInNewContext(literal(value))).toBe(value);
  });
  fc.assert(property, { seed: 1, numRuns: 200 });
});
