import { createRequire } from 'node:module';
import type Turndown from 'turndown';

let converter: Turndown | undefined;

function createConverter(): Turndown {
  // It brings a whole DOM, which few sheets need.
  const Service = createRequire(import.meta.url)('turndown') as typeof Turndown;
  const service = new Service({ headingStyle: 'atx', bulletListMarker: '-', codeBlockStyle: 'fenced', br: '' });
  // Criteria are read by people and models, to whom a backslash is part of the text.
  service.escape = (text) => text;
  return service
    .addRule('cell', { filter: ['td', 'th'], replacement: (text) => ` ${tableCell(text)} |` })
    .addRule('row', { filter: 'tr', replacement: (text) => `\n|${text}\n` })
    .addRule('rows', { filter: ['thead', 'tbody', 'tfoot'], replacement: (text) => text })
    .addRule('struck', { filter: ['s', 'del'], replacement: (text) => `~~${text}~~` });
}

export const tableCell = (text: string): string => text.trim().replace(/\s+/g, ' ').replaceAll('|', '\\|');

export function htmlToMarkdown(html: string): string {
  return (converter ??= createConverter()).turndown(html).replaceAll('\u00a0', ' ').trim();
}

/** A cell may also be about HTML, as in "<b>x</b> is shown as typed". `likely`: its tool exports rich text as HTML. */
export function isHtml(cell: string, likely: boolean): boolean {
  if (likely && /<br ?\/?>|<\/(p|div|li|span|strong)>/i.test(cell)) return true;
  return /^<(p|div|[ou]l|table|h\d)[ >]/i.test(cell) && /<\/(p|div|[ou]l|table)>$/i.test(cell);
}
