import { setTimeout as sleep } from 'node:timers/promises';
import type { Response } from 'playwright';
import { parseJson } from '../../or-undefined.js';
import type { IdSource } from '../recording/entry.js';
import type { PageSession } from '../session/page-session.js';

export interface GeneratedId {
  /** Such as `orderId`. */
  name: string;
  value: string;
  source: IdSource;
}

const ID = /^(\d+|[A-Z]{1,8}[-_]?\d[\d-]*|(?=.*\d)[\w-]{8,})$/i;
const ID_KEY = /^_?(id|uuid|number|key|code|reference)$/i;
const LARGEST_ANSWER = 200_000;

/** A URL's path, query and hash as words and the marks between them. */
function piecesOf(url: string): string[] {
  const { pathname, search, hash } = new URL(url);
  return (pathname + search + hash).split(/([/?&=#])/);
}

function nameFor(pieces: string[], key = 'id'): string {
  const noun = pieces.findLast(
    (piece) => /^[a-z_-]{3,}$/i.test(piece) && !/^(new|create|add|save|api|created)$/i.test(piece),
  );
  const singular = (noun ?? '')
    .toLowerCase()
    .replace(/[_-]?id$|[_-]/g, '')
    .replace(/ies$/, 'y')
    .replace(/(?<!s)s$/, '');
  return (singular || 'new') + (/number/i.test(key) ? 'Number' : 'Id');
}

/** The ids in a URL, but for those up to which a `known` URL reads the same. */
function idsInUrl(url: string, known: string[][], source: (pattern: string) => IdSource): GeneratedId[] {
  const pieces = piecesOf(url);
  return pieces.flatMap((value, at) => {
    if (!ID.test(value) || /^(page|p|limit|offset|saved|ok|success|v)$/.test(pieces[at - 2] ?? '')) return [];
    if (known.some((other) => pieces.slice(0, at + 1).every((piece, place) => piece === other[place]))) return [];
    // Ids further up belong to the same or an earlier write, and differ from run to run as well.
    const before = pieces.slice(0, at).map((piece) => (ID.test(piece) ? ':id' : piece));
    return { name: nameFor(pieces.slice(0, at)), value, source: source(`${before.join('')}*`) };
  });
}

function idAt(url: string, pattern: string): string | undefined {
  const [pieces, wanted] = [piecesOf(url), pattern.split(/([/?&=#])/)];
  const value = pieces[wanted.length - 1];
  // A word in the pattern may be a slug made from the unique suffix, so only the last one has to be the same.
  const fits = wanted
    .slice(0, -1)
    .every((piece, at) => piece === pieces[at] || piece === ':id' || (at % 2 === 0 && at < wanted.length - 3));
  return fits && value && ID.test(value) ? value : undefined;
}

async function jsonOf(response: Response): Promise<unknown> {
  if (!response.ok() || !response.headers()['content-type']?.includes('json')) return undefined;
  const text = await Promise.race([response.text().catch(() => ''), sleep(1000, '', { ref: false })]);
  return text.length < LARGEST_ANSWER ? parseJson(text) : undefined;
}

function locationOf(response: Response): string | undefined {
  const { location } = response.headers();
  return location && URL.canParse(location, response.url()) ? new URL(location, response.url()).href : undefined;
}

/** The ids of the outermost object that has any: deeper ones are of things that it refers to. */
function idsInJson(value: unknown, keys: string[] = []): { keys: string[]; value: string }[] {
  if (typeof value !== 'object' || value === null || Array.isArray(value) || keys.length > 3) return [];
  const fields = Object.entries(value);
  const own = fields.filter(([key, item]) => ID_KEY.test(key) && typeof item !== 'object' && ID.test(String(item)));
  if (own.length > 0) return own.map(([key, item]) => ({ keys: [...keys, key], value: String(item) }));
  return fields.map(([key, item]) => idsInJson(item, [...keys, key])).find((ids) => ids.length > 0) ?? [];
}

/** Ids that the latest step brought into being. `visited` are the URLs from before it, whose ids are not new. */
export async function findGeneratedIds(session: PageSession, visited: string[]): Promise<GeneratedId[]> {
  const { answers } = session;
  const known = [...visited, ...answers.map((answer) => answer.url())].filter((url) => URL.canParse(url)).map(piecesOf);
  const ids = idsInUrl(session.page.url(), known, (url) => ({ url }));
  for (const answer of answers.filter((one) => one.request().method() === 'POST')) {
    const location = locationOf(answer);
    if (location) ids.push(...idsInUrl(location, known, (pattern) => ({ location: pattern })));
    const sent = new Set(piecesOf(answer.url()));
    const body = answer.request().postData() ?? '';
    for (const { keys, value } of idsInJson(await jsonOf(answer))) {
      const echoed =
        sent.has(value) || (value.length >= 4 && body.includes(value)) || body.includes(`"${keys.at(-1)}":`);
      if (!echoed) ids.push({ name: nameFor(piecesOf(answer.url()), keys.at(-1)), value, source: { json: keys } });
    }
  }
  return ids.filter(({ value }, at) => ids.findIndex((one) => one.value === value) === at);
}

/** This run's value of an id, from where the recording found its own. */
export async function readGeneratedId(session: PageSession, source: IdSource): Promise<string | undefined> {
  if ('url' in source) return idAt(session.page.url(), source.url);
  for (const answer of session.answers) {
    const location = locationOf(answer);
    const value =
      'location' in source
        ? location && idAt(location, source.location)
        : idsInJson(await jsonOf(answer)).find(({ keys }) => keys.join('.') === source.json.join('.'))?.value;
    if (value) return value;
  }
  return undefined;
}
