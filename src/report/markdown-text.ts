import { oneLine, printable } from './words.js';

/** Text for one line of Markdown, in which nothing starts a link, an image, HTML, a block or a table cell. */
export function prose(text: string): string {
  return oneLine(text)
    .trim()
    .replace(/[\\`*[\]<>|~]|&(?=#?\w+;)|(?<![\p{L}\p{N}])_|_(?![\p{L}\p{N}])|\$(?!\d)|#$/gu, '\\$&')
    .replace(/^[#+=-]/, '\\$&')
    .replace(/^(\d+)([.)])(?= |$)/, '$1\\$2');
}

/** A code span, which shows a value exactly. */
export function code(text: string): string {
  const value = oneLine(text);
  if (value.trim() === '') return '(empty)';
  const ticks = '`'.repeat(longestTicks(value) + 1);
  const pad = /^[` ]|[` ]$/.test(value) ? ' ' : '';
  return `${ticks}${pad}${value}${pad}${ticks}`;
}

export function codeBlock(text: string, language = 'text'): string {
  const fence = '`'.repeat(Math.max(3, longestTicks(text) + 1));
  return `${fence}${language}\n${printable(text)}\n${fence}`;
}

function longestTicks(text: string): number {
  return (text.match(/`+/g) ?? []).reduce((longest, ticks) => Math.max(longest, ticks.length), 0);
}
