import { columnOf, stepCriteria } from './columns.js';
import { isPlaceholder } from './vocabulary.js';

export function hasCriteriaColumn([header = []]: string[][]): boolean {
  return header.map(columnOf).some((column) => column === 'criteria' || column === 'expected');
}

/** A criterion for each row of a table inside a ticket. `rest` holds what is in no criterion. */
export function tableCriteria(rows: string[][]): { criteria: string[]; rest: string[] } {
  const [header = [], ...body] = rows;
  const columns = header.map(columnOf);
  const labelled = (cell: string, index: number) => (header[index] ? `${header[index]}: ${cell}` : cell);
  const isCounter = (cell: string, index: number) =>
    ['id', 'number', 'action', 'criteria'].includes(columns[index] ?? '') && /^([A-Z]{1,4}[ -]?)?\d+\.?$/.test(cell);
  const withColumn = hasCriteriaColumn(rows);

  const steps = (body.length > 0 || withColumn ? body : rows).map((row) => {
    const cells = row
      .map((cell, index) => ({ cell, index, column: columns[index] }))
      .filter(({ cell, index }) => cell !== '' && !isCounter(cell, index) && !/^\[[ x]\]$/.test(cell));
    const show = (list: typeof cells) =>
      list
        .map(({ cell, index, column }) => (column === 'action' || body.length === 0 ? cell : labelled(cell, index)))
        .join('; ');
    if (!withColumn) return { action: '', expected: cells.length > 1 ? [show(cells)] : cells.map(({ cell }) => cell) };
    const asked = cells.filter(({ column }) => column === 'criteria' || column === 'expected');
    const leading = cells.filter((entry) => !asked.includes(entry) && entry.column !== 'bookkeeping');
    const expected = asked.map(({ cell }) => cell).filter((cell) => !isPlaceholder(cell));
    return { action: show(leading), expected: expected.length > 0 ? [expected.join(' → ')] : [] };
  });
  return stepCriteria(steps);
}
