import { readdirSync, readFileSync, statSync } from 'node:fs';
import path from 'node:path';
import fc from 'fast-check';
import type { Nodes } from 'mdast';
import { fromMarkdown } from 'mdast-util-from-markdown';
import { gfmFromMarkdown } from 'mdast-util-gfm';
import { toString } from 'mdast-util-to-string';
import { gfm } from 'micromark-extension-gfm';
import { expect, test } from 'vitest';
import { convert } from 'xmlbuilder2';
import { junitXml } from '../../src/report/junit.js';
import { code, prose } from '../../src/report/markdown-text.js';
import { appendStepSummary, writeTicketReport } from '../../src/report/outputs.js';
import { stepSummary } from '../../src/report/step-summary.js';
import { isOpen } from '../../src/report/triage.js';
import { scratch } from '../support/scratch.js';
import { criterion, HOSTILE, mixedRun, run, runSaying, save, simple, ticket } from './sample.js';

const parse = (text: string) => fromMarkdown(text, { extensions: [gfm()], mdastExtensions: [gfmFromMarkdown()] });

/** The kinds of node, less text and bare URLs, which show where they lead. */
function shape(node: Nodes): string[] {
  if (node.type === 'text' || (node.type === 'link' && node.url.endsWith(toString(node)))) return [];
  return [node.type, ...('children' in node ? node.children.flatMap(shape) : [])];
}

test('the Markdown report holds the evidence, and each later agent has its own', () => {
  const root = scratch();
  const reports = path.join(root, save(root, mixedRun()).dir, 'reports');
  const read = (name: string) => readFileSync(path.join(reports, name), 'utf8');
  expect(readdirSync(reports).sort()).toEqual(['T-1.md', 'T-2.md', 'T-3.md', 'T-4.2.md', 'T-4.md', 'T-5.md']);
  for (const part of [
    '**Verdict: fail** (in the last run: pass)',
    '- Expected: `3 items`\n  - Found: `13 items`',
    '![Screenshot](../screenshots/T-3/check%20%231.png)',
    '2. Click link "Spring restock"',
    'Final URL: `https://shop.test/orders/1001`',
    'TypeError: lines is undefined',
    '500 GET /api/stock',
    '- `PUT /api/orders/1001`\n\nThe agent says that it undid them.',
    '48 s, 21,900 tokens',
  ]) {
    expect(read('T-3.md')).toContain(part);
  }
  expect(read('T-2.md')).toContain('guard:\n  allow:\n    - { method: POST, path: /ajax }');
  expect(read('T-4.md')).toMatch(/\(T-4\): fail.*\(T-4\.2\): pass/s);
  expect(read('T-4.2.md')).toContain('(T-4.2): pass');
  expect(read('T-4.2.md')).not.toContain('(T-4): fail');
});

test("a project's template replaces the built-in one, and a report stays in its run", () => {
  const root = scratch({ '.qa/templates/report.md.hbs': '{{id}} is {{verdict}}' });
  const record = save(root, run([simple('T-1', 'pass')]));
  expect(readFileSync(path.join(root, record.tickets[0]!.report), 'utf8')).toBe('T-1 is pass');
  expect(() => writeTicketReport(root, record, simple('T-1', 'pass', { report: 'README.md' }))).toThrow(/outside/);
});

test('hostile text adds no node to the report or the step summary', () => {
  const root = scratch();
  const [plain, hostile] = ['plain', HOSTILE].map((text) => {
    const record = save(root, runSaying(text));
    const report = readFileSync(path.join(root, record.tickets[0]!.report), 'utf8');
    return [report, stepSummary(record, 100_000)].map((markdown) => shape(parse(markdown)));
  });
  expect(hostile).toEqual(plain);
});

test('any text reads back from Markdown as it was', () => {
  const unit = fc.constantFrom(...'\\`*_[]()<>|~&#;!$-+=.:1a '.split(''), '&amp;', '1. ');
  const text = fc.string({ unit, minLength: 1 }).filter((value) => value.trim() === value);
  const holds = (value: string) => {
    expect([shape(parse(prose(value))), toString(parse(prose(value)))]).toEqual([['root', 'paragraph'], value]);
    expect(toString(parse(`# ${prose(value)}`))).toBe(value);
    expect(toString(parse(`x ${code(value)}`))).toBe(`x ${value}`);
  };
  fc.assert(fc.property(text, holds), { seed: 1, numRuns: 300 });
});

test('in JUnit, a fail is a failure and all else that did not pass is an error', () => {
  const { testsuites } = convert(junitXml(mixedRun()), { format: 'object' }) as any;
  expect(testsuites).toMatchObject({ '@tests': '7', '@failures': '1', '@errors': '3' });
  const cases = testsuites.testsuite.flatMap((suite) => suite.testcase);
  expect(cases.map((one) => [one['@classname'], one.failure?.['@message'], one.error?.['@type']])).toEqual([
    ['T-3', undefined, undefined],
    ['T-3', 'Expected 3 items, found 13 items', undefined],
    ['T-4', undefined, 'disputed'],
    ['T-2', undefined, 'blocked'],
    ['T-5', undefined, undefined],
    ['T-6', undefined, 'not-run'],
    ['T-1', undefined, undefined],
  ]);
});

test('a run that its probe stopped has errors only, and says why', () => {
  const record = run([], { probes: [simple('probe-admin', 'fail')], missing: ['T-1'], state: 'stopped' });
  expect(junitXml(record)).toContain('<testsuites name="qa fanout" tests="3" failures="0" errors="3"');
  for (const text of [junitXml(record), stepSummary(record, 10_000)])
    expect(text).toContain('did not confirm the login of admin');
});

test("the step summary stays within GitHub's limit, and keeps the most urgent", () => {
  const file = path.join(scratch({ summary: `${'x'.repeat(1_000_000)}\n` }), 'summary');
  const passes = Array.from({ length: 1000 }, (_, index) => simple(`P-${index}`, 'pass', { title: 'ü'.repeat(100) }));
  appendStepSummary(run([...passes, simple('Z-1', 'fail')]), file);
  expect(statSync(file).size).toBeLessThanOrEqual(1024 * 1024);
  expect(readFileSync(file, 'utf8').slice(999_999)).toMatch(
    /^x\n## QA: 1 failed, 1,000 passed.*Z-1.*more tickets did not fit/s,
  );
});

test('a pass is open where a person overturned it last time', () => {
  const decision = { action: 'overturn', verdict: 'fail', by: 'lead', at: '', reason: 'Wrong element' } as const;
  const again = criterion('pass', { previous: { verdict: 'fail', decision } });
  expect([isOpen(criterion('pass')), isOpen(again)]).toEqual([false, true]);
  expect(stepSummary(run([ticket('T-1', [again])]), 10_000)).toContain('overturned last time');
});
