import { LIMITS, TOO_MANY_TICKETS } from '../../input/limits.js';
import { quote } from '../../input/problem.js';
import { type Column, stepCriteria } from './columns.js';
import { type Draft, idFromTitle, type Reading, slug } from './draft.js';
import { labelSettings } from './labels.js';
import { type Part, readProse } from './prose.js';
import { parseSheet, type Row, type Sheet } from './sheet.js';

const SETTINGS = ['role', 'url', 'changes', 'owns', 'viewport', 'device', 'locale', 'timezone', 'expect'] as const;

interface Group {
  id: string;
  title: string;
  rows: Row[];
}

const cellsIn = ({ columns }: Sheet, { cells }: Row, column: Column) =>
  cells.filter((cell, index) => cell && columns[index] === column);

/** One line is the result as it stands, even "None" or "- 5 €". */
const oneResult = (cell: string) => (/^([-–—]|n\/a)$/i.test(cell) ? [] : [cell.replace(/^[-*•] (?=\p{L})/u, '')]);

/** A row that names no other ticket than the one above it continues that one, as in a step table. */
function groupRows(sheet: Sheet): Group[] {
  const first = (...wanted: Column[]) =>
    wanted.map((column) => sheet.columns.indexOf(column)).find((index) => index >= 0) ?? -1;
  const [idAt, titleAt] = [first('key', 'id'), first('title', 'name')];
  const groups: Group[] = [];
  for (const row of sheet.rows) {
    const [id, title] = [row.cells[idAt] ?? '', row.cells[titleAt] ?? ''];
    const last = groups.at(-1);
    if (last && (id === '' || id === last.id) && (title === '' || title === last.title)) last.rows.push(row);
    else groups.push({ id, title, rows: [row] });
  }
  return groups;
}

function readGroup(sheet: Sheet, { id, title, rows }: Group, stem: string): Draft {
  const { line } = rows[0]!;
  const distinct = (column: Column) => [...new Set(rows.flatMap((row) => cellsIn(sheet, row, column)))];
  const draft: Draft = {
    id: id.replace(/^#/, '').replace(/\s+/g, '-') || (title ? idFromTitle(stem, title) : slug(stem)),
    title: title.replace(/\s+/g, ' ') || id || stem,
    description: '',
    criteria: [],
    line,
    notes: [],
    problems: [],
  };
  const described: string[] = [];
  const read = (cell: string, part: Part, at: number) => {
    const prose = readProse(cell, part, at);
    described.push(prose.description);
    draft.notes.push(...prose.notes.map((note) => ({ ...note, line: at })));
    draft.problems.push(...prose.problems.map((problem) => ({ ...problem, line: at })));
    return prose.criteria;
  };

  const filled = distinct('criteria').length + distinct('expected').length > 0;
  const inBody = distinct('description').flatMap((cell) => read(cell, filled ? 'context' : 'body', line));
  const inColumn = rows.flatMap((row, index) =>
    cellsIn(sheet, row, 'criteria')
      .filter((cell) => index === 0 || !cellsIn(sheet, rows[index - 1]!, 'criteria').includes(cell))
      .flatMap((cell) => read(cell, 'criteria', row.line)),
  );
  // A tracker's export has dozens of fields about people and planning; a sheet of one's own has only what matters.
  const isExport = sheet.columns.length > 20;
  const extras = sheet.header.cells
    .map((name, index) => ({ name, values: rows.map(({ cells }) => cells[index] ?? '') }))
    .filter(
      ({ name }, index) =>
        sheet.columns[index] === 'unknown' &&
        (!isExport || /precondition|environment|vorbedingung|umgebung/i.test(name)),
    )
    .map(({ name, values }) => ({
      texts: values.map((value) => (value && name ? `${name}: ${value}` : value)),
      ofTheStep: sheet.columns.includes('expected') && values.some((value) => value !== '' && value !== values[0]),
    }));
  const { criteria, rest } = stepCriteria(
    rows.map((row, index) => {
      const data = [
        ...cellsIn(sheet, row, 'data'),
        ...extras.map(({ texts, ofTheStep }) => (ofTheStep ? texts[index] : '')),
      ];
      const actions = cellsIn(sheet, row, 'action').filter((cell) => !/^\p{N}[\p{N}.,)E+]*$/u.test(cell));
      return {
        action: [...actions, ...data.filter(Boolean).map((value) => `(${value})`)].join(' '),
        expected: cellsIn(sheet, row, 'expected').flatMap((cell) =>
          cell.includes('\n') ? read(cell, 'criteria', row.line) : oneResult(cell),
        ),
      };
    }),
  );
  draft.criteria = [...inBody.filter((text) => !inColumn.includes(text)), ...inColumn, ...criteria];
  if (rest.length > 0) described.push(`${criteria.length > 0 ? 'Closing steps' : 'Steps'}:\n${rest.join('\n')}`);

  for (const { texts, ofTheStep } of extras) if (!ofTheStep) described.push(...new Set(texts));
  draft.description = described.filter(Boolean).join('\n\n');

  const settings = labelSettings(distinct('tags').flatMap((cell) => cell.split(/\s*[,;\n]\s*/)));
  for (const key of SETTINGS) {
    const values = key === 'owns' ? distinct(key).flatMap((cell) => cell.split(/\s*[,;\n]\s*/)) : distinct(key);
    if (values.length > 0) settings[key] = values.length > 1 ? values : values[0];
  }
  for (const row of rows.filter(({ cells }) => cells.slice(sheet.columns.length).some(Boolean))) {
    const remedy = 'Put a cell that holds the separator in double quotes.';
    draft.problems.push({ line: row.line, cause: 'This row has more cells than the header.', remedy });
  }
  return { ...draft, settings };
}

/** A CSV or TSV file from a tracker or a spreadsheet. No column can name a command or a file. */
export function readCsv(text: string, stem: string): Reading {
  const sheet = parseSheet(text);
  if ('drafts' in sheet) return sheet;
  const { line, cells } = sheet.header;
  if (sheet.rows.length === 0) {
    return {
      drafts: [],
      problem: { line, cause: 'There are no rows below the header.', remedy: 'Add a row for each ticket.' },
    };
  }
  const groups = groupRows(sheet);
  const meantAsTickets = sheet.columns.some((column) => ['criteria', 'expected', 'key'].includes(column));
  if (groups.length > LIMITS.tickets) return { drafts: [], stray: !meantAsTickets, problem: TOO_MANY_TICKETS };
  const drafts = groups.map((group) => readGroup(sheet, group, stem));
  const notes = cells.flatMap((name) => {
    if (/^(qa )?(setup|teardown|uploads)$/i.test(name))
      return `The column ${quote(name)} is only text: commands and files are set in a ticket's front matter alone.`;
    return /^changes$/i.test(name)
      ? 'The column "Changes" is only text. Name it "Allowed changes" if agents may make them.'
      : [];
  });
  return {
    drafts,
    notes: notes.map((text) => ({ line, text })),
    stray: !meantAsTickets && drafts.every(({ criteria }) => criteria.length === 0),
  };
}
