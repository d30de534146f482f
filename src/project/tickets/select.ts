import path from 'node:path';
import picomatch from 'picomatch';
import { glob } from 'tinyglobby';
import { LIMITS, TOO_MANY_TICKETS } from '../input/limits.js';
import { type Problem, problemsError, quote } from '../input/problem.js';
import { suggest } from '../input/suggest.js';
import { type Candidate, readTicketFile, type TicketFile } from './file.js';
import { locateUpload, statIfThere } from './uploads.js';

export interface Selection {
  /** Files, folders, ids, or globs of ids or paths. None: `.qa/tickets/`. */
  targets: string[];
  /** A ticket needs one of these. */
  tags?: string[];
  /** Tickets without criteria are what is looked for. */
  forDrafting?: boolean;
}

const FOLDER = path.join('.qa', 'tickets');
const ABOUT_THE_FOLDER = /^(readme|liesmich|license|contributing|changelog|_?template)(\.|$)|^~\$/i;

async function list(pattern: string, cwd: string): Promise<string[]> {
  const files = await glob(pattern, { cwd, absolute: true, ignore: ['**/node_modules/**'] });
  return files.sort(new Intl.Collator('en', { numeric: true }).compare);
}

/** The files that a target names as a path, or undefined if it names none and so may be an id. */
async function filesOf(target: string, cwd: string, root: string): Promise<string[] | undefined> {
  for (const base of /[/.]/.test(target) ? new Set([cwd, root, path.join(root, FOLDER)]) : []) {
    const absolute = path.resolve(base, target);
    const stats = statIfThere(absolute);
    if (stats) return stats.isDirectory() ? list('**', absolute) : [absolute];
    const matches = picomatch.scan(target).isGlob ? await list(target, base) : [];
    if (matches.length > 0) return matches;
  }
  return undefined;
}

/** Sets aside what lies among tickets without being one. A file that the user named must be a ticket. */
function skipReasons(files: TicketFile[], named: Set<string>, root: string): Map<TicketFile, string> {
  const uploaders = new Map<string | undefined, string>();
  for (const { ticket, absolute } of files.flatMap(({ candidates }) => candidates)) {
    for (const name of ticket.uploads) uploaders.set(locateUpload(name, root, absolute), ticket.id);
  }
  const reasons = new Map<TicketFile, string>();
  for (const file of files) {
    // A shell turns `tickets/*` into names, so a README or an upload is let off even then.
    if (named.has(file.absolute) && files.length === 1) continue;
    if (uploaders.has(file.absolute)) reasons.set(file, `It is an upload of ${uploaders.get(file.absolute)}.`);
    else if (ABOUT_THE_FOLDER.test(path.basename(file.file))) reasons.set(file, 'By its name it is no ticket.');
    else if (file.stray && !named.has(file.absolute)) reasons.set(file, file.stray);
  }
  return reasons;
}

function filterByTags(candidates: Candidate[], tags: string[], problems: Problem[]): Candidate[] {
  const fold = (tag: string) => tag.replace(/^@/, '').toLowerCase();
  const known = [...new Set(candidates.flatMap(({ ticket }) => ticket.tags.map(fold)))];
  for (const tag of tags.filter((tag) => !known.includes(fold(tag)))) {
    problems.push({
      file: '--tag',
      cause: `No ticket has the tag ${quote(tag)}.`,
      remedy: suggest(tag, known, 'tags'),
    });
  }
  const wanted = tags.map(fold);
  return candidates.filter(
    ({ ticket, unreadable }) => unreadable || ticket.tags.some((tag) => wanted.includes(fold(tag))),
  );
}

export async function selectTickets(
  cwd: string,
  root: string,
  { targets, tags = [] }: Selection,
): Promise<{ selected: Candidate[]; all: Candidate[]; skipped: string[]; problems: Problem[] }> {
  const wanted = await Promise.all(
    (targets.length > 0 ? targets : [path.join(root, FOLDER)]).map(async (target) => {
      const paths = await filesOf(target, cwd, root);
      // A bare word is an id first, and then a folder or file of that name.
      const fallback =
        paths ??
        (await filesOf(`./${target}`, cwd, root).then((found) => (picomatch.scan(target).isGlob ? undefined : found)));
      return { target, paths, fallback };
    }),
  );
  const home = wanted.some(({ paths }) => !paths) ? await list('**', path.join(root, FOLDER)) : [];
  const cache = new Map<string, TicketFile>();
  let count = 0;
  const read = async (paths: string[]) => {
    for (const absolute of paths.filter((known) => !cache.has(known))) {
      cache.set(absolute, await readTicketFile(absolute, root));
      const { candidates, stray, file } = cache.get(absolute)!;
      count += stray ? 0 : candidates.length;
      if (count > LIMITS.tickets) throw problemsError([{ file, ...TOO_MANY_TICKETS }]);
    }
    return paths.map((file) => cache.get(file)!);
  };

  const atHome = await read(home);
  const matches: { target: string; files: TicketFile[]; candidates: Candidate[] }[] = [];
  for (const { target, paths, fallback } of wanted) {
    const isMatch =
      paths || target === '' ? () => false : picomatch(target.normalize('NFC').replace(/^#/, ''), { nocase: true });
    const byId = atHome.flatMap(({ candidates }) => candidates).filter(({ ticket }) => isMatch(ticket.id));
    const files = byId.length > 0 || target === '' ? [] : await read(fallback ?? []);
    matches.push({ target, files, candidates: [...byId, ...files.flatMap(({ candidates }) => candidates)] });
  }

  const named = new Set(targets.map((target) => path.resolve(cwd, target)));
  const reasons = skipReasons([...cache.values()], named, root);
  const isTicket = ({ absolute }: Candidate) => !reasons.has(cache.get(absolute)!);
  const all = [...cache.values()].flatMap(({ candidates }) => candidates).filter(isTicket);
  const skipped = [...new Set(matches.flatMap(({ files }) => files))].flatMap((file) =>
    reasons.has(file) ? `${file.file}: Skipped. ${reasons.get(file)}` : [],
  );

  const problems: Problem[] = [];
  const empty = matches.filter(
    ({ candidates, target }) =>
      !candidates.some(isTicket) && !(named.has(candidates[0]?.absolute ?? '') && all.length > 0 && target),
  );
  for (const { target, files } of empty) {
    const ids = all.map(({ ticket }) => ticket.id);
    if (targets.length === 0 || statIfThere(path.resolve(cwd, target))?.isDirectory() || files.length > 0) {
      const remedy = [
        'Add a Markdown file with a title, "## Acceptance criteria" and a list.',
        ...skipped.slice(0, 10),
      ].join('\n    ');
      problems.push({ file: targets.length === 0 ? FOLDER : target, cause: 'There are no tickets here.', remedy });
    } else {
      problems.push({
        file: target,
        cause: 'This matches no file, folder or ticket id.',
        remedy: suggest(target, ids, `ids in ${FOLDER}`),
      });
    }
  }
  let selected = [...new Set(matches.flatMap(({ candidates }) => candidates))].filter(isTicket);
  // The id that was not found may be in a file that could not be read.
  if (empty.length > 0) selected = [...new Set([...selected, ...all.filter(({ unreadable }) => unreadable)])];
  if (tags.length > 0) selected = filterByTags(selected, tags, problems);
  return { selected, all, skipped, problems };
}
