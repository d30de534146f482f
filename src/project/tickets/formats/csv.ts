import Papa from 'papaparse';
import { unread, type Reading } from './draft.js';
import { readTables } from './sheet-tickets.js';
import { findTables, HEADER_WITHIN_ROWS, headerScore, NO_HEADER } from './sheet.js';

const DELIMITERS = [',', ';', '\t', '|'];

/** Finds the separator and the header together: a title above the header misleads a guess at either alone. */
function findHeader(text: string): { delimiter: string; index: number } | undefined {
  const candidates = DELIMITERS.flatMap((delimiter) => {
    const { data } = Papa.parse<string[]>(text.slice(0, 200_000), {
      delimiter,
      newline: '\n',
      preview: HEADER_WITHIN_ROWS,
    });
    return data.map((cells, index) => ({ delimiter, index, score: headerScore(cells) }));
  });
  return candidates.filter(({ score }) => score > 0).sort((a, b) => b.score - a.score || a.index - b.index)[0];
}

/** A CSV or TSV file from a tracker or a spreadsheet. */
export function readCsv(source: string, stem: string): Reading {
  // Hand-written files put a space between the separator and an opening quote.
  const text = /^[^\n"]*\w[,;] +\w|^"[^\n]*"[,;] +"/.test(source.slice(0, 2000))
    ? source.replace(/("(?:[^"]|"")*")|([,;]) +(?=")/g, '$1$2')
    : source;
  const found = findHeader(text);
  if (!found) return { drafts: [], stray: true, problem: NO_HEADER };
  const { data, errors } = Papa.parse<string[]>(text, { delimiter: found.delimiter, newline: '\n' });
  let line = 1;
  const rows = data.map((cells) => {
    const row = { line, cells: cells.map((cell) => cell.trim()) };
    line += cells.join('').split('\n').length;
    return row;
  });
  const broken = errors.find(({ row = 0 }) => row >= found.index);
  if (broken) {
    const remedy = 'Put the cell in double quotes, and double each quote inside it.';
    return unread('The quotes in this row do not pair up.', remedy, rows[broken.row ?? 0]?.line);
  }
  const { tables, notes } = findTables(rows);
  const reading = readTables(tables, stem);
  return { ...reading, notes: [...notes, ...(reading.notes ?? [])] };
}
