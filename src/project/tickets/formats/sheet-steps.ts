import type { Column } from './columns.js';
import type { Draft } from './draft.js';
import { azureSteps, labelledSteps, pairSteps, type StepText, xraySteps } from './packed-steps.js';
import { cellsIn, type Row, type Table } from './sheet.js';

/** "Step 1, Expected 1, Step 2, Expected 2": a result ends a step if another action follows it. */
function stepsAcross(table: Table, row: Row, [action, expected]: [Column, Column]): StepText[][] {
  const steps: StepText[][] = [[]];
  let ended = false;
  const repeats = /a.*e.*a.*e/.test(
    table.columns.map((one) => (one === action ? 'a' : one === expected ? 'e' : '')).join(''),
  );
  for (const [index, column] of table.columns.entries()) {
    if (repeats && ended && column === action) [ended] = [false, steps.push([])];
    if (column === expected) ended = true;
    const cell = row.cells[index] ?? '';
    steps.at(-1)!.push({
      action: column === action && !/^\p{N}[\p{N}.,)E+]*$/u.test(cell) ? cell : '',
      data: column === 'data' ? cell : '',
      expected: column === expected ? cell : '',
    });
  }
  return steps;
}

/** A step with every result that it expects. */
export interface SheetStep {
  action: string;
  data: string[];
  results: string[];
  line: number;
}

/** The steps of one ticket's rows. `extraData` gives what else a row says about its step. */
export function stepsOf(table: Table, rows: Row[], extraData: (index: number) => string[], draft: Draft): SheetStep[] {
  // TestRail exports the fields of all its templates, and repeats separated steps as one text under "Steps".
  const separated = rows.some((row) => cellsIn(table, row, 'stepAction', 'stepExpected').length > 0);
  const has = (column: Column) => rows.some((row) => cellsIn(table, row, column).length > 0);
  const pair: [Column, Column] = [
    has('stepAction') ? 'stepAction' : 'action',
    has('stepExpected') ? 'stepExpected' : 'expected',
  ];
  const isQase = table.header.cells.some((name) => /^steps.actions$/i.test(name));
  const takesSeveralRows = rows.filter((row) => cellsIn(table, row, ...pair).length > 0).length > 1;
  const dialect = isQase ? 'qase' : separated && !takesSeveralRows ? 'separated' : 'unknown';
  const overall = pair[0] === 'stepAction' && table.columns.includes('stepExpected');
  if (overall) pair[1] = 'stepExpected';

  const steps = rows.flatMap((row, index) => {
    const { line } = row;
    const toStep = ({ action, data, expected }: StepText, at: number): SheetStep => ({
      action,
      data: [data, ...(at === 0 ? extraData(index) : [])].filter(Boolean),
      results: expected ? [expected] : [],
      line,
    });
    const packed = cellsIn(table, row, 'packedSteps').flatMap((cell) => {
      const unpacked = xraySteps(cell) ?? labelledSteps(cell);
      if (!unpacked)
        draft.problems.push({
          line,
          cause: 'The test steps here are not valid JSON.',
          remedy: 'Export the tests again.',
        });
      return unpacked ?? [];
    });
    const own = stepsAcross(table, row, pair).flatMap((cells): SheetStep[] => {
      const all = (part: keyof StepText) => cells.map((cell) => cell[part]).filter(Boolean);
      const [action, data, results] = [all('action').join(' '), all('data'), all('expected')];
      const inline = azureSteps(action) ?? labelledSteps(action);
      if (inline) return [...inline.map(toStep), { action: '', data, results, line }];
      const paired =
        results.length <= 1 && pairSteps({ action, data: data.join('\n'), expected: results[0] ?? '' }, dialect);
      if (!paired) return [{ action, data: [...data, ...extraData(index)], results, line }];
      if (dialect === 'unknown')
        draft.notes.push({ line, text: 'Each result was paired with the step of its number.' });
      return paired.map(toStep);
    });
    return [...packed.map(toStep), ...own];
  });
  const closing = new Map(
    (overall ? rows : []).flatMap((row) => cellsIn(table, row, 'expected').map((cell) => [cell, row.line] as const)),
  );
  return [...steps, ...[...closing].map(([cell, line]) => ({ action: '', data: [], results: [cell], line }))];
}
