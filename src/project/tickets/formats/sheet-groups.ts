import { quote } from '../../input/problem.js';
import { type Column, columnOf } from './columns.js';
import type { Note } from './draft.js';
import { cellsIn, filled, namesTickets, type Row, type Table } from './sheet.js';

/** The rows of one ticket. */
export interface Group {
  table: Table;
  id: string;
  title: string;
  rows: Row[];
  /** What its title rows say besides its name. */
  context: string[];
}

const STEP: Column[] = ['action', 'data', 'expected'];
const TYPE = /^(issue|work item) ?type$/i;
const NO_TEST = /^(pre-?condition|test ?(set|plan|suite|execution)|shared (steps|parameters?))$/i;
const ID_AND_TITLE = /^(?:(?:test ?case|testfall) )?([\p{L}\d_.-]*\d[\p{L}\d_.-]*?)\s*(?:::?|\s[-–—|]\s)\s*(.+)$/isu;

/** Reads "TC-1 :: Find a book", or labels with their values, as in "Test case ID, TC-1". */
function readTitleRows({ above, columns }: Table): Pick<Group, 'id' | 'title' | 'context'> {
  const found = { id: '', title: '', context: [] as string[] };
  const loose: string[] = [];
  const take = (label: string, value: string) => {
    const column = columnOf(label);
    if (column === 'id' || column === 'key') found.id ||= value;
    else if (column === 'title' || column === 'name') found.title ||= value;
    else if (column !== 'bookkeeping') found.context.push(`${label.replace(/:$/, '')}: ${value}`);
  };
  const isLabel = (cell: string) =>
    cell.endsWith(':') ||
    columnOf(cell) !== 'unknown' ||
    /^(pre-?conditions?|prerequisites?|vor\p{L}+ung(en)?|objective)$/iu.test(cell);
  for (const row of above) {
    const cells = filled(row).filter((cell) => /[\p{L}\p{N}]/u.test(cell));
    const [, label, value] = /^([^:]{2,30}):\s+(.+)$/s.exec(cells[0] ?? '') ?? [];
    if (cells.length > 1 && isLabel(cells[0]!) && !/\d/.test(cells[0]!)) {
      for (let at = 0; at + 1 < cells.length; at++) if (isLabel(cells[at]!)) take(cells[at]!, cells[++at]!);
    } else if (label && isLabel(label) && !/\d/.test(label)) take(label, value!);
    else {
      // What stands above a column such as "Status" is the case's own status.
      const own = cells.filter((cell, at) => at === 0 || columns[row.cells.indexOf(cell)] !== 'bookkeeping');
      const isId = own.length > 1 && /^\S*\d\S*$/.test(own[0]!);
      const name = cells.find((cell) => ID_AND_TITLE.test(cell)) ?? own[0];
      if (name) loose.push(isId ? `${own[0]!.replace(/:$/, '')}: ${own[1]}` : name);
    }
  }
  const named = found.title || loose.findLast((text) => ID_AND_TITLE.test(text)) || loose.at(-1) || '';
  const [, id = '', title = named] = ID_AND_TITLE.exec(named) ?? [];
  // What precedes the title is about the whole sheet.
  const context = [...loose.slice(loose.indexOf(named) + 1), ...found.context];
  // A bare number is a place in the sheet, which other sheets have too.
  return { id: found.id || (/\p{L}/u.test(id) ? id : ''), title, context };
}

/** A row that names no other ticket than the one above it continues that one, as in a step table. */
export function groupRows(table: Table, isOneOfMany: boolean, notes: Note[]): Group[] {
  if (!namesTickets(table)) {
    const named = readTitleRows(table);
    // Above a lone table stands as often the name of the whole sheet.
    const own =
      isOneOfMany || named.id
        ? named
        : { id: '', title: '', context: named.context.filter((text) => /^(pre|vor)\S+:/i.test(text)) };
    return table.rows.length > 0 || isOneOfMany ? [{ table, ...own, rows: table.rows }] : [];
  }
  const at = (pattern: RegExp) => table.header.cells.findIndex((name) => pattern.test(name));
  const [typeAt, suiteAt, preconditionAt] = [at(TYPE), at(/^suite.without.cases$/i), at(/^pre-?condition$/i)];
  const first = (row: Row, column: Column) => row.cells[table.columns.indexOf(column)] ?? '';
  const titleOf = (row: Row) =>
    table.columns.includes('title') ? (cellsIn(table, row, 'title')[0] ?? '') : first(row, 'name');
  const groups: (Group & { names: string[] })[] = [];
  for (const row of table.rows) {
    const names = [first(row, 'key'), first(row, 'id'), titleOf(row)];
    const [key, id, title] = names as [string, string, string];
    if (row.cells[suiteAt] && !title) continue;
    const last = groups.at(-1);
    const isSharedStep = /^shared steps$/i.test(row.cells[typeAt] ?? '') && cellsIn(table, row, 'action').length > 0;
    if (last && isSharedStep) {
      const actionAt = table.columns.lastIndexOf('action');
      const isNamedOnly = !/\p{L}/u.test(row.cells[actionAt] ?? '');
      const cells = table.columns.map((column, index) => (STEP.includes(column) && row.cells[index]) || '');
      last.rows.push({ ...row, cells: isNamedOnly ? cells.with(actionAt, title) : cells });
    } else if (
      last &&
      names.every(
        (name, index) =>
          name === '' || name === last.names[index] || (index === 1 && key !== '' && key === last.names[0]),
      )
    )
      last.rows.push(row);
    else groups.push({ table, id: key || id, title, rows: [row], context: [], names });
  }

  const isNoTest = ({ rows }: Group) => NO_TEST.test(rows[0]!.cells[typeAt] ?? '');
  const others = new Map(groups.filter(isNoTest).map((group) => [group.id, group]));
  for (const { rows, title } of others.values())
    notes.push({ line: rows[0]!.line, text: `${quote(title)} is a ${rows[0]!.cells[typeAt]}, and so no ticket.` });
  // Xray names a test's preconditions by the ids of their rows.
  for (const { cells } of others.size > 0 && preconditionAt >= 0 ? table.rows : []) {
    const named = (cells[preconditionAt] ?? '').split(/\s*[;,]\s*/).map((id) => others.get(id));
    if (!named.every((group) => group !== undefined)) continue;
    cells[preconditionAt] = named
      .flatMap(({ title, rows }) => [...new Set([title, ...cellsIn(table, rows[0]!, 'description')])])
      .join('\n');
  }
  return groups.filter((group) => !isNoTest(group));
}
