import { LIMITS } from '../../input/limits.js';
import { parseYaml } from '../../input/yaml.js';
import { isMapping } from '../../input/shape.js';
import { KEPT_BELOW, withLabels } from '../sources/source.js';
import { slug, unread, type Reading } from './draft.js';
import { readProse } from './prose.js';

/** A Markdown or text file: one ticket, with optional front matter. */
export function readMarkdown(text: string, stem: string): Reading {
  const lines = text.split('\n');
  const opening = lines.findIndex((line) => line.trim() !== '');
  const hasFrontMatter = /^---\s*(#.*)?$/.test(lines[opening] ?? '');
  const closing = hasFrontMatter
    ? lines.findIndex((line, index) => index > opening && /^(---|\.\.\.)\s*$/.test(line))
    : -1;
  if (hasFrontMatter && closing < 0)
    return unread('The front matter is never closed.', 'End it with a line of "---".', opening + 1);
  const yaml = hasFrontMatter ? lines.slice(opening + 1, closing).join('\n') : '';
  if (yaml.length > LIMITS.ticketCharacters) return unread('The front matter is too long.', 'Shorten it.', opening + 1);
  const settings = parseYaml(yaml, stem, opening + 2);
  const body = lines.slice(closing + 1).map((line) => (line.trim() === KEPT_BELOW ? '' : line));
  // An issue's title is in the front matter, so its first line is no title.
  const isPulled = isMapping(settings.data) && isMapping(settings.data.source) && 'title' in settings.data;
  const prose = readProse(body.join('\n'), isPulled ? 'body' : 'document', closing + 2);
  // Read as text, such settings would leave the ticket with the wrong role and without its setup.
  const astray = body.findIndex(
    (line, index) =>
      /^(role|changes|owns|setup|teardown|uploads): /.test(line) &&
      !hasFrontMatter &&
      (index === 0 || body[index - 1]?.trim() === '---'),
  );
  if (astray >= 0)
    prose.notes.push({
      line: astray + 1,
      text: 'This was read as text. Settings go between two lines of "---" at the very top.',
    });
  const draft = {
    ...prose,
    id: slug(stem),
    title: prose.title || stem,
    line: 1,
    ...(/<!--\s*qa: A model drafted/.test(text) && { unreviewed: true }),
    settings: withLabels(settings.data),
    lineOf: settings.lineOf,
    problems: [...settings.problems, ...prose.problems],
  };
  return { drafts: [draft] };
}
