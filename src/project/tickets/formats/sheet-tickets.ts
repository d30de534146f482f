import { LIMITS, TOO_MANY_TICKETS } from '../../input/limits.js';
import { quote } from '../../input/problem.js';
import { type Column, stepCriteria } from './columns.js';
import { idFromTitle, slug, unread, type Draft, type Note, type Reading } from './draft.js';
import { htmlToMarkdown, isHtml } from './html.js';
import { labelSettings } from './labels.js';
import { type Part, readProse } from './prose.js';
import { type Group, groupRows } from './sheet-groups.js';
import { stepsOf } from './sheet-steps.js';
import { asks, cellsIn, type Table } from './sheet.js';
import { stepLetter } from './vocabulary.js';

const SETTINGS = ['role', 'url', 'changes', 'owns', 'viewport', 'device', 'locale', 'timezone', 'expect'] as const;
/** A tracker's export has dozens of fields about people and planning; a sheet of one's own has only what matters. */
const EXPORT_COLUMNS = 20;
const WORTH_TELLING = /pre-?condition|environment|vorbedingung|umgebung|^(objective|parameters|mission|goals)$/i;
const OF_THE_CASE = /^(test |issue |work item )(type|priority|set|repo)$/i;

const expectsNothing = (cell: string) => /^([-–—]|n\/a)$/i.test(cell);

/** Undoes what an export did to its text. */
function plainCells(table: Table): Table {
  const has = (pattern: RegExp) => table.header.cells.some((name) => pattern.test(name));
  const [likelyHtml, isLinear] = [has(/^work item type$|^test script \(/i), has(/^cycle (number|name)$/i)];
  const plain = (cell: string) => {
    if (cell.length <= LIMITS.ticketCharacters && isHtml(cell, likelyHtml)) return htmlToMarkdown(cell);
    // Linear keeps a spreadsheet from taking a list for a formula.
    return isLinear ? cell.replace(/^'(?=[-+=@>])/, '') : cell;
  };
  return { ...table, rows: table.rows.map((row) => ({ ...row, cells: row.cells.map(plain) })) };
}

/** The unknown columns after the expected result that speak of single steps. They may say how the last test went. */
function remarkColumns(table: Table, groups: Group[]): number[] {
  const asked = table.columns.findLastIndex((column) => column === 'expected' || column === 'stepExpected');
  return table.columns.flatMap((column, index) => {
    if (column !== 'unknown' || asked < 0 || index < asked || WORTH_TELLING.test(table.header.cells[index]!)) return [];
    const varies = groups.some(({ rows }) =>
      rows.some(({ cells }) => cells[index] && cells[index] !== rows[0]!.cells[index]),
    );
    return varies ? index : [];
  });
}

function readGroup({ table, id, title, rows, context }: Group, stem: string, remarks: Set<string>): Draft {
  const { line } =
    table.above.length > 0 && rows === table.rows && title ? table.above.at(-1)! : (rows[0] ?? table.header);
  const distinct = (...columns: Column[]) => [...new Set(rows.flatMap((row) => cellsIn(table, row, ...columns)))];
  const draft: Draft = {
    id: id.replace(/^#/, '').replace(/\s+/g, '-') || (title ? idFromTitle(stem, title) : slug(stem)),
    title: title.replace(/\s+/g, ' ') || id || stem,
    description: '',
    criteria: [],
    line,
    notes: [],
    problems: [],
  };
  const described = [...context];
  const read = (cell: string, part: Part, at: number) => {
    const prose = readProse(cell, part, at);
    described.push(prose.description);
    draft.notes.push(...prose.notes.map((note) => ({ ...note, line: at })));
    draft.problems.push(...prose.problems.map((problem) => ({ ...problem, line: at })));
    return prose.criteria;
  };
  const results = (cell: string, at: number) => {
    if (expectsNothing(cell)) return [];
    // One line is the result as it stands, even "None" or "- 5 €".
    if (!cell.includes('\n')) return [cell.replace(/^[-*•] (?=\p{L})/u, '')];
    const found = read(cell, 'result', at);
    return found.length > 0 ? found : [cell];
  };
  const scenarios = (text: string) => read(`\`\`\`\`\n${text}\n\`\`\`\``, 'criteria', line);

  const isExport = table.columns.length > EXPORT_COLUMNS;
  const extras = table.header.cells
    .map((name, index) => ({ name, index, values: rows.map(({ cells }) => cells[index] ?? '') }))
    .filter(
      ({ name, index }) =>
        table.columns[index] === 'unknown' && !remarks.has(name) && (!isExport || WORTH_TELLING.test(name)),
    )
    .map(({ name, values }) => ({
      texts: values.map((value) => (value && name ? `${name}: ${value}` : value)),
      ofTheStep:
        table.columns.includes('expected') &&
        values.some((value) => value !== '' && value !== values[0]) &&
        !OF_THE_CASE.test(name),
    }));
  const extraData = (index: number) => extras.flatMap(({ texts, ofTheStep }) => (ofTheStep && texts[index]) || []);
  const steps = stepsOf(table, rows, extraData, draft);

  const actions = steps
    .map(({ action }) => action)
    .filter(Boolean)
    .join('\n');
  const expects = steps.some((step) => step.results.length > 0);
  const stepsAreGherkin = !expects && /^[GW].*T/.test(actions.split('\n').map(stepLetter).join(''));
  const filled = expects || stepsAreGherkin || distinct('criteria', 'gherkin').length > 0;
  const bodyPart = filled ? 'context' : table.columns.includes('criteria') ? 'instead' : 'body';
  const inBody = distinct('description').flatMap((cell) => read(cell, bodyPart, line));
  const inColumn = rows.flatMap((row, index) =>
    cellsIn(table, row, 'criteria')
      .filter((cell) => index === 0 || !cellsIn(table, rows[index - 1]!, 'criteria').includes(cell))
      .flatMap((cell) => read(cell, 'criteria', row.line)),
  );
  const inScripts = [
    ...distinct('script').flatMap((cell) => read(cell, 'context', line).concat(filled ? [] : selfEvident(cell, line))),
    ...[...distinct('gherkin'), ...(stepsAreGherkin ? [actions] : [])].flatMap(scenarios),
  ];
  const { criteria, rest } = stepCriteria(
    (stepsAreGherkin ? [] : steps).map((step) => ({
      action: [step.action, ...step.data.map((value) => `(${value})`)].filter(Boolean).join(' '),
      expected: step.results.flatMap((cell) => results(cell, step.line)),
    })),
  );
  draft.criteria = [
    ...inBody.filter((text) => !inColumn.includes(text)),
    ...inColumn,
    ...new Set(inScripts),
    ...criteria,
  ];
  if (rest.length > 0) described.push(`${criteria.length > 0 ? 'Closing steps' : 'Steps'}:\n${rest.join('\n')}`);

  for (const { texts, ofTheStep } of extras) if (!ofTheStep) described.push(...new Set(texts));
  draft.description = described.filter(Boolean).join('\n\n');

  const settings = labelSettings(distinct('tags').flatMap((cell) => cell.split(/\s*[,;\n]\s*/)));
  for (const key of SETTINGS) {
    const values = key === 'owns' ? distinct(key).flatMap((cell) => cell.split(/\s*[,;\n]\s*/)) : distinct(key);
    if (values.length > 0) settings[key] = values.length > 1 ? values : values[0];
  }
  for (const row of rows.filter(({ cells }) => cells.slice(table.columns.length).some(Boolean))) {
    const remedy = 'Put a cell that holds the separator in double quotes.';
    draft.problems.push({ line: row.line, cause: 'This row has more cells than the header.', remedy });
  }
  return { ...draft, settings };
}

/** A plain-text script is steps, so a bare list in it is no list of criteria. Scenarios and checkboxes are. */
function selfEvident(script: string, line: number): string[] {
  return readProse(`Steps follow:\n\n${script}`, 'body', line).criteria;
}

function columnNotes({ header: { line, cells } }: Table, remarks: Set<string>): Note[] {
  const texts = cells.flatMap((name) => {
    if (/^(qa )?(setup|teardown|uploads)$/i.test(name))
      return `The column ${quote(name)} is only text: commands and files are set in a ticket's front matter alone.`;
    if (remarks.has(name) && cells.length <= EXPORT_COLUMNS)
      return `The column ${quote(name)} was left out, as it follows the expected result. If steps need it, put it before.`;
    return /^changes$/i.test(name)
      ? 'The column "Changes" is only text. Name it "Allowed changes" if agents may make them.'
      : [];
  });
  return texts.map((text) => ({ line, text }));
}

/** The tickets in the tables of one sheet. No column can name a command or a file. */
export function readTables(found: Table[], stem: string): Reading {
  const tables = found.map(plainCells);
  const notes: Note[] = [];
  const grouped = tables.map((table) => ({ table, groups: groupRows(table, tables.length > 1, notes) }));
  const groups = grouped.flatMap((one) => one.groups);
  const meantAsTickets = tables.some(({ columns }) => columns.some((column) => asks(column) || column === 'key'));
  if (groups.length === 0)
    return unread('There are no tickets below the header.', 'Add a row for each ticket.', tables[0]?.header.line);
  if (groups.length > LIMITS.tickets) return { drafts: [], stray: !meantAsTickets, problem: TOO_MANY_TICKETS };
  const remarks = new Set(
    grouped.flatMap((one) => remarkColumns(one.table, one.groups).map((index) => one.table.header.cells[index]!)),
  );
  const drafts = groups.map((group) => readGroup(group, stem, remarks));
  const onColumns = new Map(
    tables
      .flatMap((table) => columnNotes(table, remarks))
      .reverse()
      .map((note) => [note.text, note]),
  );
  return {
    drafts,
    notes: [...[...onColumns.values()].reverse(), ...notes],
    stray: !meantAsTickets && drafts.every(({ criteria }) => criteria.length === 0),
  };
}
