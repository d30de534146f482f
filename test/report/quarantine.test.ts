import { expect, test } from 'vitest';
import { loadPlan } from '../../src/project/load.js';
import { fingerprint } from '../../src/project/tickets/fingerprint.js';
import { detailsOf } from '../../src/publish/findings.js';
import { exitCodeOf } from '../../src/record/totals.js';
import { doubtsOf, headline, isOpen } from '../../src/report/triage.js';
import { scratch } from '../support/scratch.js';
import { criterion, run, ticket } from './sample.js';

const known = (verdict: 'fail' | 'disputed' | 'pass') => criterion(verdict, { quarantine: 'BUG-7' });

test('a quarantined criterion sets no exit code, and hides no other', () => {
  const exitOf = (...criteria: ReturnType<typeof criterion>[]) => exitCodeOf(run([ticket('T', criteria)]));
  expect(exitOf(known('fail'), known('disputed'), criterion('pass'))).toBe(0);
  expect(exitOf(known('fail'), criterion('blocked'))).toBe(3);
  expect(exitOf(known('fail'), criterion('fail'))).toBe(2);
  expect(exitCodeOf(run([ticket('T', [known('fail')])], { missing: ['U'] }))).toBe(3);
  expect(headline(run([ticket('T', [known('fail')]), ticket('U', [criterion('fail')])]))).toBe(
    '2 failed (1 quarantined)',
  );
  expect(detailsOf(known('disputed'))).toContainEqual(['Quarantined', 'BUG-7']);
  expect([isOpen(known('fail')), doubtsOf(known('pass'))]).toEqual([
    false,
    ['it passes now, and is still quarantined'],
  ]);
});

test('a quarantine needs a reason and a criterion, and keeps the recording', async () => {
  const read = async (front: string) => {
    const text = `---\n${front}\n---\n# T\n## Acceptance criteria\n- It works.\n`;
    const root = scratch({ '.qa/config.yaml': 'baseUrl: http://127.0.0.1:1\n', '.qa/tickets/T.md': text });
    return (await loadPlan(root, { targets: [] })).tickets[0]!;
  };
  await expect(read('quarantine: true')).rejects.toThrow(/gives no reason/);
  await expect(read('quarantine: { 2: BUG-7 }')).rejects.toThrow(/numbered from 1 to 1/);
  expect(fingerprint(await read('quarantine: BUG-7\nrepeatable: true'))).toBe(fingerprint(await read('tags: a')));
});
