import path from 'node:path';
import { type Draft, type Reading, slug } from './formats/draft.js';
import { LIMITS } from '../input/limits.js';
import type { Problem } from '../input/problem.js';
import { type Settings, settingsSchema } from './settings.js';
import { isMapping } from '../input/shape.js';
import { readText } from '../input/text-file.js';
import type { Ticket } from './ticket.js';
import { type LineOf, validate } from '../input/yaml.js';

/** A ticket as far as it could be read. Its problems matter only if it is selected. */
export interface Candidate {
  ticket: Ticket;
  absolute: string;
  /** Its tags are not known, so no tag can rule it out. */
  unreadable: boolean;
  /** What its file gave. */
  draft: Draft;
  lineOf: LineOf;
  problems: Problem[];
}

export interface TicketFile {
  file: string;
  absolute: string;
  candidates: Candidate[];
  /** Why the file seems to be no ticket. */
  stray?: string;
}

type Reader = (text: string, stem: string) => Reading;

// Loaded on demand: most projects use one format.
const markdown = async () => (await import('./formats/markdown.js')).readMarkdown;
const csv = async () => (await import('./formats/csv.js')).readCsv;
const READERS: Record<string, () => Promise<Reader>> = {
  '.md': markdown,
  '.markdown': markdown,
  '.txt': markdown,
  '.jira': markdown,
  '.feature': async () => (await import('./formats/gherkin.js')).readGherkin,
  '.csv': csv,
  '.tsv': csv,
  '.json': async () => (await import('./formats/github.js')).readGithub,
};

export const LOOKED_FOR =
  'Looked for a heading or column such as "Acceptance criteria", "Expected result" or "Akzeptanzkriterien" with text under it, and for checkboxes, Given/When/Then and step tables. Add "## Acceptance criteria" and a list, or run `qa tickets --draft`.';

/** The settings that are right, so that one wrong key hides no problem with the others. */
function usableSettings(data: unknown): Settings {
  const entries = Object.entries(isMapping(data) ? data : {});
  return settingsSchema.parse(
    Object.fromEntries(entries.filter(([key, value]) => settingsSchema.safeParse({ [key]: value }).success)),
  );
}

function toCandidate(draft: Draft, file: string, absolute: string): Candidate {
  const { line, criteria, description } = draft;
  const lineOf = draft.lineOf ?? (() => line);
  const checked = validate(draft.settings ?? {}, settingsSchema, file, lineOf);
  const { id, title, viewport, device, locale, timezone, geolocation, permissions, browser, ...settings } =
    checked.value ?? usableSettings(checked.data);
  const given = Object.entries({ viewport, device, locale, timezone, geolocation, permissions }).filter(
    ([, value]) => value !== undefined,
  );
  const ticket: Ticket = {
    id: (id ?? draft.id).normalize('NFC'),
    title: title ?? draft.title,
    description,
    criteria,
    ...(draft.unreviewed && { unreviewed: true }),
    file,
    line,
    ...settings,
    browser: { ...browser, ...Object.fromEntries(given) },
  };
  const problems = [...draft.problems.map((problem) => ({ ...problem, file })), ...checked.problems];
  if (criteria.length > LIMITS.criteria) {
    problems.push({
      file,
      line,
      cause: `The ticket has ${criteria.length} criteria, and ${LIMITS.criteria} is the limit.`,
      remedy: 'Split it.',
    });
  }
  return { ticket, absolute, unreadable: draft.settings === undefined, draft, lineOf, problems };
}

async function read(absolute: string, file: string): Promise<Reading> {
  const { name, ext } = path.parse(absolute);
  const extension = ext.toLowerCase();
  if (extension === '.xlsx') return (await import('./formats/xlsx.js')).readXlsx(absolute, name);
  const reader = await READERS[extension]?.();
  if (!reader) {
    const remedy = `Save it as one of ${Object.keys(READERS).join(', ')}, .xlsx.`;
    return { drafts: [], stray: true, problem: { cause: 'Tickets are not read from this type of file.', remedy } };
  }
  const text = readText(absolute, file, LIMITS.ticketFileBytes);
  if (typeof text !== 'string') return { drafts: [], problem: text };
  const reading = reader(text, name);
  if (extension !== '.txt' || reading.drafts.some(({ criteria }) => criteria.length > 0)) return reading;
  // Excel saves tab-separated sheets as .txt.
  const sheet = text.includes('\t') ? (await csv())(text, name) : undefined;
  return sheet && !sheet.stray ? sheet : { ...reading, stray: !/^---|criteri|kriteri/i.test(text) };
}

export async function readTicketFile(absolute: string, root: string): Promise<TicketFile> {
  const file = path.relative(root, absolute);
  const { drafts, problem, stray, notes = [] } = await read(absolute, file);
  const id = slug(path.parse(absolute).name);
  const all: Draft[] = problem
    ? [{ id, title: id, description: '', criteria: [], line: 1, notes: [], problems: [problem] }]
    : drafts;
  all[0]?.notes.unshift(...notes);
  const candidates = all.map((draft) => toCandidate(draft, file, absolute));
  return { file, absolute, candidates, stray: stray ? (problem?.cause ?? 'It has no criteria.') : undefined };
}
