import Papa from 'papaparse';
import { type Column, columnOf } from './columns.js';
import type { Reading } from './draft.js';

export interface Row {
  line: number;
  cells: string[];
}

export interface Sheet {
  header: Row;
  columns: Column[];
  rows: Row[];
}

const DELIMITERS = [',', ';', '\t', '|'];
const HEADER_WITHIN_ROWS = 50;

/** How much a row looks like a header: 0 unless one of its columns can hold criteria. */
function headerScore(cells: string[]): number {
  const columns = cells.filter((cell) => cell.trim() !== '' && cell.length < 100).map(columnOf);
  const holdsCriteria = columns.includes('criteria') || columns.includes('expected');
  const describes =
    columns.includes('description') && columns.some((column) => ['key', 'id', 'title', 'name'].includes(column));
  return holdsCriteria || describes ? columns.filter((column) => column !== 'unknown').length : 0;
}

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

/** The rows of a CSV or TSV file below its header, without empty ones and repeats of the header. */
export function parseSheet(source: string): Sheet | Reading {
  // Hand-written files put a space between the separator and an opening quote.
  const text = /^[^\n"]*\w[,;] +\w|^"[^\n]*"[,;] +"/.test(source.slice(0, 2000))
    ? source.replace(/("(?:[^"]|"")*")|([,;]) +(?=")/g, '$1$2')
    : source;
  const found = findHeader(text);
  if (!found) {
    const remedy = `Looked in the first ${HEADER_WITHIN_ROWS} rows for a column "Acceptance criteria" or "Expected result", or for "Description" beside "Summary", "Title" or "Key".`;
    return { drafts: [], stray: true, problem: { cause: 'No header of a ticket table was found.', remedy } };
  }
  const { data, errors } = Papa.parse<string[]>(text, { delimiter: found.delimiter, newline: '\n' });
  let line = 1;
  const all = data.map((cells) => {
    const row = { line, cells: cells.map((cell) => cell.trim()) };
    line += cells.join('').split('\n').length;
    return row;
  });
  const broken = errors.find(({ row = 0 }) => row >= found.index);
  if (broken) {
    const remedy = 'Put the cell in double quotes, and double each quote inside it.';
    return {
      drafts: [],
      problem: { line: all[broken.row ?? 0]?.line, cause: 'The quotes in this row do not pair up.', remedy },
    };
  }
  const header = all[found.index]!;
  const names = header.cells.join('\n');
  const rows = all.slice(found.index + 1).filter(({ cells }) => cells.some(Boolean) && cells.join('\n') !== names);
  return { header, columns: header.cells.map((name) => (name ? columnOf(name) : 'unknown')), rows };
}
