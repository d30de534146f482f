import { readFileSync, statSync } from 'node:fs';
import { unzipSync } from 'fflate';
import readXlsxFile from 'read-excel-file/node';
import { messageOf } from '../../../errors.js';
import { LIMITS } from '../../input/limits.js';
import { quote } from '../../input/problem.js';
import { unread, type Note, type Reading } from './draft.js';
import { readTables } from './sheet-tickets.js';
import { asks, findTables, NO_HEADER } from './sheet.js';
import { type Merge, mergesOf, moveMergedResults } from './xlsx-merges.js';

const TOO_LARGE = {
  cause: `The workbook, or the text in it, is larger than ${LIMITS.ticketFileBytes / 1e6} MB.`,
  remedy: 'Split it.',
};

function unpackedBytes(bytes: Uint8Array): number {
  let total = 0;
  unzipSync(bytes, {
    filter({ name, originalSize }) {
      if (/\.(xml|rels)$/.test(name)) total += originalSize;
      return false;
    },
  });
  return total;
}

function textOf(value: unknown): string {
  if (value instanceof Date)
    return value
      .toISOString()
      .replace(/(T00:00:00)?\.\d+Z$/, '')
      .replace('T', ' ');
  // A spreadsheet shows 15 digits, and so hides that 0.1 + 0.2 is not 0.3.
  if (typeof value === 'number') return String(Number(value.toPrecision(15)));
  if (typeof value === 'boolean') return String(value).toUpperCase();
  return typeof value === 'string' ? value.replace(/(_x000D_|\r)+\n?/g, '\n').trim() : '';
}

/** Every worksheet of a workbook that has a ticket table. A row's number serves as its line. */
export async function readXlsx(absolute: string, stem: string): Promise<Reading> {
  let worksheets;
  let merges: Merge[][];
  try {
    if (statSync(absolute).size > LIMITS.ticketFileBytes) return { drafts: [], problem: TOO_LARGE };
    const bytes = readFileSync(absolute);
    if (unpackedBytes(bytes) > LIMITS.ticketFileBytes) return { drafts: [], problem: TOO_LARGE };
    worksheets = await readXlsxFile(bytes);
    merges = mergesOf(bytes);
  } catch (error) {
    const cause = `This can't be read as an Excel workbook (${messageOf(error)}).`;
    return unread(cause, 'Save it again as .xlsx, with no password.');
  }
  const found = worksheets.map(({ sheet, data }, place) => {
    const rows = data.map((cells, index) => ({ line: index + 1, cells: cells.map(textOf) }));
    const { tables, notes } = findTables(rows);
    for (const table of tables) moveMergedResults(table, merges[place] ?? []);
    return { sheet, data, tables, notes };
  });
  const usable = found.filter(({ tables }) => tables.length > 0);
  if (usable.length === 0) return { drafts: [], stray: true, problem: NO_HEADER };

  const whole: Required<Pick<Reading, 'drafts' | 'notes'>> = { drafts: [], notes: [] };
  const readings = found.map(({ sheet, data, tables, notes }) => {
    const where = found.length > 1 ? `Worksheet ${quote(sheet)}: ` : '';
    const placed = ({ line, text }: Note) => ({ line, text: where + text });
    const reading: Reading =
      tables.length > 0
        ? readTables(tables, usable.length > 1 ? `${stem} ${sheet}` : stem)
        : { drafts: [], stray: true };
    if (reading.stray || tables.every(({ rows }) => rows.length === 0)) {
      if (data.length > 0) whole.notes.push(placed({ line: 1, text: 'It holds no tickets, and was skipped.' }));
      return { ...reading, stray: true };
    }
    const formatted = tables
      .flatMap(({ rows, columns }) => rows.map(({ line }) => ({ line, columns })))
      .filter(({ line, columns }) =>
        data[line - 1]!.some((cell, at) => asks(columns[at]!) && (cell instanceof Date || typeof cell === 'number')),
      )
      .map(({ line }) => ({
        line,
        text: 'A number or date was read without its format: 15% is 0.15. Store it as text.',
      }));
    whole.notes.push(...[...notes, ...(reading.notes ?? []), ...formatted].map(placed));
    for (const draft of reading.drafts) {
      const problems = draft.problems.map((problem) => ({ ...problem, cause: where + problem.cause }));
      whole.drafts.push({ ...draft, notes: draft.notes.map(placed), problems });
    }
    return reading;
  });
  if (whole.drafts.length === 0) return readings[found.indexOf(usable[0]!)]!;
  return readings.find(({ problem, stray }) => problem && !stray) ?? whole;
}
