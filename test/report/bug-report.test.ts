import { readFileSync } from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { summaryOf } from '../../src/cli/output/summary.js';
import { adoptResult } from '../../src/record/adopt.js';
import { exitCodeOf } from '../../src/record/totals.js';
import { bugReport } from '../../src/report/bug-report.js';
import { junitXml } from '../../src/report/junit.js';
import { stepSummary } from '../../src/report/step-summary.js';
import { isOpen } from '../../src/report/triage.js';
import { describeCriterion, describeTicket } from '../../src/review/terminal.js';
import { scratch } from '../support/scratch.js';
import { attempt, check, criterion, opinion, run, save, ticket } from './sample.js';

test("a bug report has one attempt's values and precondition, and the address and errors at the check", () => {
  const tried = (task: string, name: string) => ({
    attempt: attempt(task, {
      setup: true,
      variables: [{ name: 'orderName', value: name }],
      steps: ['Open /orders', `Click link "${name}"`, 'Open /settings'],
      finalUrl: 'https://shop.test/settings',
      consoleErrors: ['An error of the settings'],
    }),
    opinion: opinion(task, 'fail', {
      checks: [
        check({ outcome: 'failed', expected: name, url: 'https://shop.test/orders/7', errors: ['GET /a: 500'] }),
      ],
    }),
  });
  const both = [tried('T', 'Draft one'), tried('T.2', 'Draft two')];
  const failed = criterion('fail', { text: 'It shows {{orderName}}.', opinions: both.map((one) => one.opinion) });
  const result = ticket('T', [failed], { attempts: both.map((one) => one.attempt) });
  const report = bugReport(run([result]), result, failed);
  expect(report).toContain(
    `It shows Draft two.\n\nPrecondition\nThe ticket's setup has run.\norderName is "Draft two"`,
  );
  expect(report).toMatch(
    /3\. Click link "Draft two"\n\n.*Address: \S+\/orders\/7\n\nErrors on this page\nGET \/a: 500/s,
  );
  expect(report).not.toMatch(/Draft one|\{\{|settings/);
});

test('findings, readings and what was not tried are in every output, and fail nothing', () => {
  const read = criterion('pass', { opinions: [opinion('T', 'pass', { reading: 'units', untried: 'deleting' })] });
  const checks = [check({ outcome: 'failed' })];
  const findings = [{ title: 'Totals overlap', note: 'n', task: 'T', proof: 'replayed' as const, steps: [], checks }];
  const root = scratch();
  const record = save(root, run([ticket('T', [read], { findings })]));
  const [result] = record.tickets;
  const outputs = [
    readFileSync(path.join(root, result!.report), 'utf8'),
    junitXml(record),
    stepSummary(record, 100_000),
    summaryOf(root, record),
    describeTicket(record.runId, result!) + describeCriterion(result!, 1),
  ];
  for (const output of outputs) {
    for (const words of ['Totals overlap', 'read as: units', 'Not tried: deleting']) expect(output).toContain(words);
  }
  expect([isOpen(read), exitCodeOf(record), junitXml(record).includes('<failure')]).toEqual([true, 0, false]);
});

test('the pictures of steps and findings come along from a shard or a worker, and no other file does', () => {
  const pictures = ['there/screenshots/T/replay-1/01.jpg', '', 'there/../auth/admin.json'];
  const checks = [check({ screenshot: 'there/screenshots/T/02.jpg' })];
  const findings = [{ title: 't', note: '', task: 'T', proof: 'checked' as const, steps: [], checks }];
  const result = ticket('T', [criterion('pass')], { findings, attempts: [attempt('T/replay-1', { pictures })] });
  const adopted = adoptResult(scratch(), { dir: 'here' }, result, { dir: 'there', read: () => new Uint8Array(1) });
  expect(adopted.attempts[0]!.pictures).toEqual(['here/screenshots/T/replay-1/01.jpg', '', '']);
  expect(adopted.findings![0]!.checks[0]!.screenshot).toBe('here/screenshots/T/02.jpg');
});
