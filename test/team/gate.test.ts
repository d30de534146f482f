import { expect, test } from 'vitest';
import { ticketRunOf } from '../../src/cli/commands/team/ticket-run.js';
import { criterion, ticket } from '../report/sample.js';

test('a quarantined criterion neither fails the gate nor leaves it open', () => {
  const known = [criterion('fail', { quarantine: 'BUG-7' }), criterion('disputed', { quarantine: 'Flaky' })];
  const gate = (verdict: 'pass' | 'fail') => ticketRunOf(ticket('T-1', [criterion(verdict), ...known]), '/project');
  expect(gate('pass')).toMatchObject({ verdict: 'pass', open: [], evidence: [], quarantined: [2, 3] });
  expect(gate('fail')).toMatchObject({ verdict: 'fail', evidence: [{}] });
});
