import { quote } from '../../input/problem.js';
import { type Column, columnsOf } from './columns.js';
import type { Note } from './draft.js';

export interface Row {
  line: number;
  cells: string[];
}

/** A header and the rows below it. */
export interface Table {
  /** The title rows above the header. */
  above: Row[];
  header: Row;
  columns: Column[];
  rows: Row[];
}

export const HEADER_WITHIN_ROWS = 50;

export const NO_HEADER = {
  cause: 'No header of a ticket table was found.',
  remedy: `Looked in the first ${HEADER_WITHIN_ROWS} rows for a column "Acceptance criteria" or "Expected result", for "Action" beside "Result", or for "Description" or "Steps" beside "Summary", "Title" or "Key".`,
};

const NAMING: Column[] = ['key', 'id', 'title', 'name'];
const ASKING: Column[] = ['criteria', 'expected', 'stepExpected', 'script', 'gherkin', 'packedSteps'];
const VERDICT =
  /^(pass(ed)?|fail(ed)?|n?ok|blocked|skip(ped)?|untested|retest|not (run|executed|tested)|n\/?a|p|f|todo|pending|(nicht )?bestanden|fehlgeschlagen|\P{L}{1,2})$/iu;

export const cellsIn = ({ columns }: Pick<Table, 'columns'>, { cells }: Row, ...wanted: Column[]): string[] =>
  cells.filter((cell, index) => cell && wanted.includes(columns[index]!));
export const filled = ({ cells }: Row): string[] => cells.filter(Boolean);
export const namesTickets = ({ columns }: Table): boolean => columns.some((column) => NAMING.includes(column));
export const asks = (column: Column): boolean => ASKING.includes(column);
const isBlank = (row: Row) => row.cells.every((cell) => cell === '' || /^```\w*$/.test(cell));
const isNumber = (cell: string) => /^\p{N}[\p{N}.,)E+]*$/u.test(cell);

/** How much a row looks like a header: 0 unless one of its columns can hold criteria. */
export function headerScore(cells: string[]): number {
  const columns = columnsOf(cells.filter((cell) => cell.trim() !== '' && cell.length < 100));
  const describes =
    columns.some((column) => column === 'description' || column === 'action') &&
    columns.some((column) => NAMING.includes(column));
  return columns.some(asks) || describes ? columns.filter((column) => column !== 'unknown').length : 0;
}

function stepNumber(table: Table, row: Row): number | undefined {
  const cell = cellsIn(table, row, 'number', 'action').find((text) => isNumber(text.replace(/^(step|schritt) /i, '')));
  return cell === undefined ? undefined : parseFloat(cell.replace(/^\p{L}+/u, ''));
}

/** Whether a row above a later header still belongs to the table before it. */
function isEntry(table: Table, row: Row, labels: Set<string>): boolean {
  if (stepNumber(table, row) !== undefined) return true;
  const [first = ''] = filled(row);
  if (labels.has(first) || first.endsWith(':')) return false;
  if (namesTickets(table)) return filled(row).length > 1;
  const counts = table.rows.some((other) => stepNumber(table, other) !== undefined);
  const expects = cellsIn(table, row, ...ASKING).length > 0;
  return expects && (!counts || !row.cells[0]);
}

/** Takes from the end of a table the rows that introduce the next one. */
function takeTitleRows(table: Table, labels: Set<string>, most: number): Row[] {
  let start = table.rows.length;
  while (start > 0 && (isBlank(table.rows[start - 1]!) || !isEntry(table, table.rows[start - 1]!, labels))) start--;
  const tail = table.rows.slice(start);
  // A last step may expect nothing. A blank row sets it apart from the title; failing that, the first title's size does.
  const gap = tail.findIndex((row, index) => isBlank(row) && !tail.slice(index).every(isBlank));
  const written = tail.filter((row) => !isBlank(row));
  const mayBeSteps = written.slice(0, Math.max(written.length - most, 0));
  const steps = (gap >= 0 ? mayBeSteps.filter((row) => tail.indexOf(row) < gap) : mayBeSteps).filter(
    (row) => cellsIn(table, row, 'action').length > 0 && !labels.has(filled(row)[0]!),
  );
  table.rows.splice(start, tail.length, ...steps);
  return written.filter((row) => !steps.includes(row));
}

/** Splits a step table whose cases each have a title row, but share one header. */
function splitAtTitles(table: Table, notes: Note[]): Table[] {
  const rows = table.rows.filter((row) => !isBlank(row));
  if (namesTickets(table)) return [{ ...table, rows }];
  const afterBlank = new Set(table.rows.filter((_, index) => index === 0 || isBlank(table.rows[index - 1]!)));
  const parts: Table[] = [{ ...table, rows: [] }];
  for (const [index, row] of rows.entries()) {
    const last = parts.at(-1)!;
    const number = stepNumber(table, row);
    const next = rows[index + 1];
    const expects = cellsIn(table, row, ...ASKING).length > 0;
    const isTitle =
      !expects &&
      number === undefined &&
      (cellsIn(table, row, 'number').length > 0 ||
        (next !== undefined && stepNumber(table, next) === 1) ||
        /^((test ?case|testfall|scenario|szenario)\b.{0,12}|[A-Z]+[-_ ]?\d+ ?)(:|\s[-–—] )/i.test(filled(row)[0]!));
    if (isTitle && last.rows.length === 0 && parts.length > 1) last.above.push(row);
    else if (isTitle) parts.push({ ...table, above: [row], rows: [] });
    else {
      const looksNew = number === 1 || (afterBlank.has(row) && !expects && number === undefined);
      if (looksNew && last.rows.length > 0 && number !== stepNumber(table, last.rows.at(-1)!)) {
        notes.push({
          line: row.line,
          text: `${quote(filled(row).join(' '))} was read as a further step. If it starts another ticket, add a "Title" column.`,
        });
      }
      last.rows.push(row);
    }
  }
  const [first, ...others] = parts;
  // With one title row for the only case, the rows above the header are about that case too.
  if (first!.rows.length === 0 && others.length === 1) others[0]!.above.push(...table.above);
  return first!.rows.length === 0 && others.length > 0 ? others : parts;
}

/** Xray's "Result" is what a step expects; in other sheets it is how the last test went. */
function settleResult(table: Table): Table {
  const columns = table.columns.map((column, index) => {
    if (column !== 'expected' || !/^(step )?(result|ergebnis)/i.test(table.header.cells[index]!)) return column;
    const values = table.rows.flatMap(({ cells }) => cells[index] || []);
    const verdicts = values.filter((value) => VERDICT.test(value.replace(/^\P{L}+(?=\p{L})|\s*[-–:,(].*$/gsu, '')));
    return verdicts.length * 2 > values.length ? 'bookkeeping' : column;
  });
  return { ...table, columns };
}

/** Where each case has a title row and a table of its own, an "ID" that counts from 1 in each numbers the steps. */
function settleIds(tables: Table[]): Table[] {
  const countsSteps = (table: Table) =>
    table.above.length > 0 && cellsIn(table, table.rows.find((row) => !isBlank(row)) ?? table.header, 'id')[0] === '1';
  if (tables.length < 2 || !tables.every(countsSteps)) return tables;
  return tables.map((table) => ({ ...table, columns: table.columns.map((one) => (one === 'id' ? 'number' : one)) }));
}

/** The tables of a sheet: one, or one for each case where every case has a title row. None if there is no header. */
export function findTables(rows: Row[]): { tables: Table[]; notes: Note[] } {
  const scores = rows.slice(0, HEADER_WITHIN_ROWS).map(({ cells }) => headerScore(cells));
  const best = Math.max(0, ...scores);
  if (best === 0) return { tables: [], notes: [] };
  const model = rows[scores.indexOf(best)]!;
  const names = filled(model).join('\n');
  const isHeader = (row: Row) => {
    const cells = filled(row);
    if (cells.join('\n') === names) return true;
    // A header with a slip in it still starts a table, whose ticket then shows that it lacks criteria.
    const shared = row.cells.filter((cell, index) => cell !== '' && cell === model.cells[index]).length;
    if (shared >= 2 && shared * 2 > filled(model).length) return true;
    if (
      cells.length < 2 ||
      cells.some((cell) => cell.length > 60) ||
      !cells.some((cell) => /expect|erwart|criteri|kriteri|result/i.test(cell))
    )
      return false;
    const columns = columnsOf(cells);
    const isStepOrTicket = columns.some((column) => column === 'action' || NAMING.includes(column));
    return columns.some(asks) && isStepOrTicket && headerScore(cells) * 2 > cells.length;
  };
  const start = rows.findIndex(isHeader);
  const firstAbove = rows.slice(0, start).filter((row) => !isBlank(row));
  const labels = new Set(firstAbove.map((row) => filled(row)[0]!));
  const tables: Table[] = [];
  const notes: Note[] = firstAbove
    .filter((row) => filled(row).length > 2 && isNumber(row.cells[0]!))
    .map(({ line }) => ({ line, text: 'This row stands above the first header, and was not read as a step.' }));
  for (const row of rows.slice(start)) {
    const last = tables.at(-1);
    if (last && !isHeader(row)) {
      last.rows.push(row);
      continue;
    }
    const above = last ? takeTitleRows(last, labels, firstAbove.length) : firstAbove;
    const isSame = last?.header.cells.join('\n').trimEnd() === row.cells.join('\n').trimEnd();
    // A header that is repeated on each printed page starts nothing.
    if (last && isSame && above.length === 0) continue;
    const table = { above, header: row, columns: columnsOf(row.cells), rows: [] };
    tables.push(table);
  }
  const settled = settleIds(tables);
  for (const row of settled
    .slice(1)
    .filter(namesTickets)
    .flatMap(({ above }) => above))
    notes.push({ line: row.line, text: `${quote(filled(row)[0]!)} was read as a heading.` });
  return { tables: settled.flatMap((table) => splitAtTitles(settleResult(table), notes)), notes };
}
