import { readFileSync } from 'node:fs';
import path from 'node:path';
import { replaceFile } from '../../replace-file.js';
import { readMarkdown } from './formats/markdown.js';
import { KEPT_BELOW, UNREVIEWED } from './sources/source.js';
import type { Ticket } from './ticket.js';

/** A model's sentence as one list item, which can start no heading, comment or code block. */
export const asItem = (criterion: string): string =>
  criterion
    .replace(/[\s\p{Cc}]+/gu, ' ')
    .replaceAll('<!--', '<!- -')
    .trim();

/** Appends proposed criteria to a ticket's own file. False if it has none, or they would not be read back from it. */
export function addDraft(root: string, ticket: Ticket, criteria: string[]): boolean {
  if (!/\.(md|markdown|txt|jira)$/i.test(ticket.file)) return false;
  const absolute = path.resolve(root, ticket.file);
  const before = readFileSync(absolute, 'utf8');
  const heading = /^h[1-6]\. /m.test(before) ? 'h2.' : '##';
  const lines = [
    ...(before.endsWith('\n') ? [] : ['']),
    ...(ticket.source && !before.includes(KEPT_BELOW) ? ['', KEPT_BELOW] : []),
    ...['', UNREVIEWED, '', `${heading} Acceptance criteria`, ''],
    ...criteria.map((criterion) => `- ${asItem(criterion)}`),
    '',
  ];
  const after = before + lines.join(before.includes('\r\n') ? '\r\n' : '\n');
  const [read] = readMarkdown(after.replace(/^\ufeff/, '').replace(/\r\n?/g, '\n'), ticket.id).drafts;
  if (read?.criteria.length !== criteria.length) return false;
  replaceFile(absolute, after);
  return true;
}
