import { columnOf, stepCriteria } from './columns.js';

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
  // "Status" before the expected result is an input; after it, it is how the last test went.
  const firstAsked = columns.findIndex((column) => column === 'criteria' || column === 'expected');

  const steps = (body.length > 0 || withColumn ? body : rows).map((row) => {
    const cells = row
      .map((cell, index) => ({ cell, index, column: columns[index] }))
      .filter(({ cell, index }) => cell !== '' && !isCounter(cell, index) && !/^\[[ x]\]$/.test(cell));
    const show = (list: typeof cells) =>
      list
        .map(({ cell, index, column }) => (column === 'action' || body.length === 0 ? cell : labelled(cell, index)))
        .join('; ');
    if (!withColumn) return { action: '', expected: cells.length > 0 ? [show(cells)] : [] };
    const asked = cells.filter(({ column }) => column === 'criteria' || column === 'expected');
    const leading = cells.filter(
      (entry) => !asked.includes(entry) && (entry.column !== 'bookkeeping' || entry.index < firstAsked),
    );
    const expected = asked.map(({ cell }) => cell).filter((cell) => !/^[-–—]$/.test(cell));
    return { action: show(leading), expected: expected.length > 0 ? [expected.join(' → ')] : [] };
  });
  return stepCriteria(steps);
}
