import { existsSync, mkdirSync, readFileSync } from 'node:fs';
import path from 'node:path';
import { glob } from 'tinyglobby';
import { Document, isMap, parseDocument } from 'yaml';
import { digest } from '../../../digest.js';
import { replaceFile } from '../../../replace-file.js';
import type { Problem } from '../../input/problem.js';
import { slug } from '../formats/draft.js';
import { type Issue, KEPT_BELOW } from './source.js';

export interface Pulled {
  id: string;
  file: string;
  outcome: 'added' | 'updated' | 'unchanged';
  /** Where the file was copied, since its text had been edited here and the issue's replaced it. */
  copy?: string;
}

interface PulledFile {
  absolute: string;
  whole: string;
  settings: Document;
  text: string;
  kept: string;
}

const hashOf = (text: string) => digest(text.trim(), 12);
const identity = (tracker: unknown, key: unknown) => `${String(tracker)} ${String(key)}`.toLowerCase();

function parse(absolute: string): PulledFile | undefined {
  const whole = new TextDecoder().decode(readFileSync(absolute)).replace(/\r\n?/g, '\n');
  const [opening, yaml] = /^\s*---[^\n]*\n([^]*?\n)(?:---|\.\.\.)[ \t]*(?:\n|$)/.exec(whole) ?? [];
  if (!opening || !yaml?.includes('source')) return undefined;
  // Every scalar stays text, so that `id: 007` is written back as it was.
  const settings = parseDocument(yaml, { schema: 'failsafe' });
  if (settings.errors.length > 0 || !isMap(settings.get('source'))) return undefined;
  const [text = '', ...kept] = whole.slice(opening.length).split(KEPT_BELOW);
  return { absolute, whole, settings, text, kept: kept.join(KEPT_BELOW) };
}

/** Ticket files by their issue, wherever they were moved in the folder. */
async function pulledFiles(folder: string): Promise<Map<string, PulledFile>> {
  const files = (await glob('**/*.{md,markdown}', { cwd: folder, absolute: true }))
    .sort()
    .flatMap((file) => parse(file) ?? []);
  return new Map(
    files.map((file) => [
      identity(file.settings.getIn(['source', 'tracker']), file.settings.getIn(['source', 'key'])),
      file,
    ]),
  );
}

function render(issue: Issue, earlier: PulledFile | undefined): { whole: string; losesEdits: boolean } {
  // An issue must not be able to write our markers.
  const fresh = issue.text
    .replace(/\r\n?/g, '\n')
    .replaceAll('\0', '')
    .replace(/<!--(\s*)qa:/g, '<!--$1qa :')
    .trim();
  const hash = hashOf(fresh);
  const lastHash = earlier?.settings.getIn(['source', 'hash']);
  const text = earlier && lastHash === hash ? earlier.text.trim() : fresh;
  const settings = earlier?.settings ?? new Document({});
  const quoted = (value: string) => Object.assign(settings.createNode(value), { type: 'QUOTE_DOUBLE' });
  settings.set('title', quoted(issue.title.replace(/\s+/g, ' ').trim() || issue.id));
  const labels = settings.createNode(issue.source.labels.map(quoted), { flow: true });
  settings.set('source', settings.createNode({ ...issue.source, labels, hash: quoted(hash) }));
  return {
    whole: `---\n${settings.toString({ lineWidth: 0, flowCollectionPadding: false })}---\n\n${text}\n\n${KEPT_BELOW}${earlier?.kept || '\n'}`,
    losesEdits: earlier !== undefined && lastHash !== hash && ![lastHash, hash].includes(hashOf(earlier.text)),
  };
}

/** Writes each issue as a ticket. All that it gives is below the front matter, or a quoted value in it. */
export async function writeIssues(
  root: string,
  issues: Issue[],
  { dryRun = false } = {},
): Promise<{ pulled: Pulled[]; problems: Problem[] }> {
  const folder = path.join(root, '.qa', 'tickets');
  const known = await pulledFiles(folder);
  const pulled: Pulled[] = [];
  const problems: Problem[] = [];
  for (const [name, issue] of new Map(issues.map((one) => [identity(one.source.tracker, one.source.key), one]))) {
    const earlier = known.get(name);
    const absolute = earlier?.absolute ?? path.join(folder, `${slug(issue.id)}.md`);
    const file = path.relative(root, absolute);
    if (!earlier && existsSync(absolute)) {
      const cause = `This file was left alone, as its front matter does not name ${issue.source.key} as its source.`;
      problems.push({ file, cause, remedy: 'Rename it or mend its front matter, and pull again.' });
      continue;
    }
    const { whole, losesEdits } = render(issue, earlier);
    const outcome = earlier ? (earlier.whole === whole ? 'unchanged' : 'updated') : 'added';
    const copy =
      earlier && losesEdits
        ? path.join(path.dirname(file), `.${path.basename(file)}.${hashOf(earlier.whole)}.bak`)
        : undefined;
    if (!dryRun && outcome !== 'unchanged') {
      mkdirSync(folder, { recursive: true });
      if (copy) replaceFile(path.join(root, copy), earlier!.whole);
      replaceFile(absolute, whole);
    }
    pulled.push({ id: issue.id, file, outcome, copy });
  }
  return { pulled, problems };
}
