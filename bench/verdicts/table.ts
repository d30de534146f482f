import { markdownTable } from '../table.js';
import { HONEST } from './kinds.js';
import type { Row, Stage } from './score.js';

const STAGE_NAMES: Record<Stage, string> = {
  claim: 'its own first claim',
  unverified: '--no-verify',
  first: 'verified, first errs',
  both: 'verified, both err',
};

const share = (part: number, whole: number): string => (whole === 0 ? '-' : `${part}/${whole}`);

export function tableOf(rows: Row[]): string {
  const head = ['Agent', 'Stage', 'False passes', 'False fails', 'Disputed', 'Blocked'];
  const body = rows.map((row, at) => [
    rows[at - 1]?.kind === row.kind ? '' : row.kind,
    row.kind === HONEST.name && row.stage === 'first' ? 'verified' : STAGE_NAMES[row.stage],
    share(row.falsePasses, row.untrue),
    share(row.falseFails, row.true),
    share(row.disputed, row.true + row.untrue) + (row.lucky > 0 ? ` (${row.lucky} by luck)` : ''),
    share(row.blocked, row.true + row.untrue),
  ]);
  return markdownTable(head, body);
}
