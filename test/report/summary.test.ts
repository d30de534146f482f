import { expect, test } from 'vitest';
import { summaryOf } from '../../src/cli/output/summary.js';
import { bugReport } from '../../src/report/bug-report.js';
import { gist } from '../../src/report/evidence.js';
import { check, criterion, opinion, run, ticket } from './sample.js';

test("the summary, the list and the bug report give one attempt's values, though each attempt had its own", () => {
  const opinions = (['recording', 'agent', 'second'] as const).map((by) =>
    opinion(by, 'fail', { by, checks: [check({ outcome: 'failed', expected: `Name of the ${by}` })] }),
  );
  const failed = criterion('fail', { opinions });
  const result = ticket('T', [failed]);
  const record = run([result]);
  for (const text of [summaryOf('.', record), gist(failed), bugReport(record, result, failed)])
    expect(text.match(/Name of the \w+/g)).toEqual(['Name of the agent']);
});

test('a replay that only lacks recordings leads to qa fanout, and one with a fail to the review', () => {
  const unrecorded = ticket('A', [criterion('pass'), criterion('blocked', { cause: 'no-recording' })]);
  const failed = ticket('B', [criterion('fail')]);
  expect(summaryOf('.', run([unrecorded], { command: 'replay' }))).toMatch(/Next: .*qa fanout/);
  expect(summaryOf('.', run([unrecorded, failed], { command: 'replay' }))).toMatch(/Next: .*qa ui/);
});
