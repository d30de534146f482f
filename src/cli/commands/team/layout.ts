import { inert, paint } from '../agent/output.js';

const MOST_ITEMS = 20;

export const indent = (text: string, by = '  '): string => text.replace(/^(?=.)/gm, by);

/** A heading and its items after an empty line, or nothing if there are none. */
export function section(heading: string, items: string[]): string[] {
  if (items.length === 0) return [];
  const more = items.length > MOST_ITEMS ? [`… and ${items.length - MOST_ITEMS} more; --json has them all`] : [];
  return ['', paint('bold', heading), ...[...items.slice(0, MOST_ITEMS), ...more].map((item) => indent(inert(item)))];
}

export function uncommittedSection(files: { path: string; copy: string; wiped?: boolean }[]): string[] {
  return section(
    'Files that had uncommitted changes',
    files.map(
      ({ path, copy, wiped }) =>
        `${path} ${wiped ? 'is gone, or back as committed' : 'was changed'}; your version is kept as ${copy}`,
    ),
  );
}
