import type { Nodes } from 'mdast';
import { fromMarkdown } from 'mdast-util-from-markdown';
import { gfmFromMarkdown } from 'mdast-util-gfm';
import { gfm } from 'micromark-extension-gfm';
import { markerOf } from './markers.js';
import { hasCriteriaColumn } from './table.js';
import { criteriaQualifier, isScenarioTitle, sectionKind, stepLetter } from './vocabulary.js';

/** A line of a ticket, or the lines of one table or code block. `from` and `to` count lines from 0. */
export interface Block {
  kind: 'heading' | 'item' | 'text' | 'table' | 'code';
  text: string;
  from: number;
  to: number;
  indent: number;
  /** Of a heading: 1 to 6, or LABEL. */
  level?: number;
  /** Of an item, or of a heading that is written as one. */
  marker?: string;
  rows?: string[][];
  /** A code block that runs to the end of the ticket. */
  unclosed?: boolean;
}

/** The level of a line that serves as a heading by being bold, ending in a colon or being a known name. */
export const LABEL = 7;

// Criteria are kept as written, so inline markup need not be parsed. Lists are read line by line, as people indent
// them freely and use bullets that Markdown does not know.
const UNUSED = [
  'attention',
  'strikethrough',
  'labelStartLink',
  'labelStartImage',
  'labelEnd',
  'definition',
  'codeIndented',
  'blockQuote',
  'list',
  'emailAutolink',
  'wwwAutolink',
  'protocolAutolink',
];
const OPTIONS = {
  extensions: [gfm(), { disable: { null: UNUSED } }],
  mdastExtensions: gfmFromMarkdown().map((extension) => ({ ...extension, transforms: [] })),
};

// "> 5 rows" is a comparison.
const QUOTE_MARK = /^ {0,3}>+(?!=| ?\d+(?!\d|[.)] )) ?/;

const cellsOf = (row: string) =>
  row
    .trim()
    .replace(/^\||(?<!\\)\|$/g, '')
    .split(/(?<!\\)\|/)
    .map((cell) => cell.trim().replaceAll('\\|', '|'));

/** What the Markdown parser is sure of, by first line, and the lines with their comments blanked. */
function parseStructure(source: string): { found: Map<number, Block>; lines: string[] } {
  const found = new Map<number, Block>();
  // Most cells of a spreadsheet have nothing for the parser, which takes about a millisecond to say so.
  if (!/```|~~~|<!--|\||^\s*(===|---)/m.test(source)) return { found, lines: source.split('\n') };
  const comments: [number, number][] = [];
  const pending: Nodes[] = [fromMarkdown(source, OPTIONS)];
  for (let node = pending.pop(); node; node = pending.pop()) {
    if ('children' in node) for (const child of node.children) pending.push(child);
    if (!node.position) continue;
    const { start, end } = node.position;
    const place = { from: start.line - 1, to: end.line - 1, indent: start.column - 1, text: '' };
    if (node.type === 'html') comments.push([start.offset!, end.offset!]);
    if (node.type === 'table') found.set(place.from, { ...place, kind: 'table' });
    if (node.type === 'code') {
      const unclosed = !/\n\s*(```|~~~)[`~]*\s*$/.test(source.slice(start.offset, end.offset));
      found.set(place.from, { ...place, kind: 'code', text: node.value, unclosed });
    }
    if (node.type === 'heading' && place.to > place.from) {
      found.set(place.to - 1, { ...place, from: place.to - 1, kind: 'heading', level: node.depth });
    }
  }
  let visible = '';
  for (const [start, end] of comments.sort(([a], [b]) => a - b).concat([[source.length, source.length]])) {
    visible += source.slice(visible.length, start);
    visible += source.slice(start, end).replace(/<!--.*?-->/gs, (comment) => comment.replace(/[^\n]/g, '\0'));
  }
  return { found, lines: visible.replaceAll('\0', '').split('\n') };
}

function isLabel(text: string): boolean {
  if (isScenarioTitle(text)) return true;
  if (stepLetter(text) !== '-' || text.length > 80) return false;
  if (sectionKind(text) !== undefined && !/[.!]$/.test(text)) return true;
  if (/:[*_]*$/.test(text) && criteriaQualifier(text) !== undefined) return true;
  return /^(\*\*[^*]+\*\*|__[^_]+__|\*[^*]+\*|<(b|strong)>.+<\/\2>):?$/.test(text) && !/[.!?][*_]+$/.test(text);
}

function blocksOfLine(line: string, index: number): Block[] {
  const text = line.trim();
  const place = { from: index, to: index, indent: /^\s*/.exec(line)![0].replaceAll('\t', '    ').length };
  if (/^([-*_=]\s*)*$|^(<\/?(details|div|p|ul|ol|br)\b[^>]*>)+$/.test(text)) return [];
  const html = /^(?:<details>)?<(?:h([1-6])|summary)>(.*)<\/\w+>$/.exec(text);
  if (html) return [{ ...place, kind: 'heading', level: Number(html[1] ?? LABEL), text: html[2]! }];
  const [, hashes, gap, heading = ''] = /^(#{1,6})(\s*)(.*)$/s.exec(text) ?? [];
  if (hashes && (gap || sectionKind(heading))) {
    return [{ ...place, kind: 'heading', level: hashes.length, text: heading.replace(/\s#+$/, '').trim() }];
  }
  if (/^<li>.*<\/li>$/.test(text)) return [{ ...place, kind: 'item', marker: '-', text: text.slice(4, -5) }];
  const marker = markerOf(text);
  const rest = text.slice(marker.length);
  if (marker) {
    const isHeading = place.indent === 0 && /criteri|kriteri/i.test(rest) && sectionKind(rest) === 'criteria';
    return [
      isHeading
        ? { ...place, kind: 'heading', level: LABEL, marker, text: rest }
        : { ...place, kind: 'item', marker, text: rest },
    ];
  }
  if (isLabel(text)) return [{ ...place, kind: 'heading', level: LABEL, text }];
  return [{ ...place, kind: 'text', text }];
}

/** "Acceptance criteria: The badge shows 2." is a heading and a line. */
function splitLabel(block: Block): Block[] {
  if (block.kind !== 'text' && block.kind !== 'heading') return [block];
  const [, label = '', rest = ''] = /^([^:]{2,40}:[*_]{0,2})\s+(.+)$/s.exec(block.text) ?? [];
  const qualifies = block.kind === 'heading' && criteriaQualifier(label) !== undefined;
  if (qualifies || sectionKind(label) !== 'criteria' || block.indent > 0) return [block];
  return [{ ...block, kind: 'heading', level: block.level ?? LABEL, text: label }, ...blocksOfLine(rest, block.from)];
}

const isRow = (line = '') => /^\s*\|.*\|\s*$/.test(line);

function tableAt(lines: string[], from: number, parsedTo = from): Block {
  let to = from;
  while (isRow(lines[to + 1]) || (to < parsedTo && lines[to + 1]!.includes('|'))) to++;
  const written = lines.slice(from, to + 1).map((row) => row.trim());
  const isJiraHeader = (row: string) => /^\|\|[^|]+\|\|/.test(row);
  const all = written.map((row) => cellsOf(isJiraHeader(row) ? row.replaceAll('||', '|') : row));
  const rows = all.filter((cells) => !cells.every((cell) => /^:?-+:?$/.test(cell)));
  const hasHeader = rows.length < all.length || isJiraHeader(written[0]!) || hasCriteriaColumn(rows);
  return {
    kind: 'table',
    from,
    to,
    indent: lines[from]!.search(/\S/),
    text: written.join('\n'),
    rows: hasHeader ? rows : [[], ...rows],
  };
}

/** Code stays in one piece, unless it is Gherkin that was fenced for its colours. */
function codeAt(lines: string[], code: Block): Block[] {
  const start = code.from + 1;
  const inner = lines.slice(start, code.unclosed ? code.to + 1 : code.to);
  if (/[GW].*T/.test(inner.map((step) => stepLetter(step.trim())).join(''))) {
    const steps = inner.map((step) => (/^\s*(#|@|Feature:|Funktionalität:|```|~~~)/.test(step) ? '' : step));
    return toBlocks(steps).map((step) => ({ ...step, from: step.from + start, to: step.to + start }));
  }
  const margin = new RegExp(`^ {0,${code.indent}}`, 'gm');
  return [
    {
      ...code,
      text: lines
        .slice(code.from, code.to + 1)
        .join('\n')
        .replace(margin, ''),
    },
  ];
}

export function toBlocks(source: string[]): Block[] {
  const { found, lines } = parseStructure(source.map((line) => line.replace(QUOTE_MARK, '')).join('\n'));
  const blocks: Block[] = [];
  for (let index = 0; index < lines.length; index++) {
    const line = lines[index]!;
    const known = found.get(index);
    if (known?.kind === 'code') {
      blocks.push(...codeAt(lines, known));
      index = known.to;
    } else if (known?.kind === 'table' || isRow(line)) {
      const table = tableAt(lines, index, known?.kind === 'table' ? known.to : index);
      blocks.push(table);
      index = table.to;
    } else {
      const own = blocksOfLine(line, index);
      // A rule below a sentence or a bullet that Markdown does not know is no underline.
      const underlined =
        known && own[0]?.kind !== 'item' && lines[index + 1]!.trim().length >= 3 && !/[.!]$/.test(line);
      blocks.push(...(underlined ? [{ ...known, text: line.trim() }] : own.flatMap(splitLabel)));
    }
  }
  return blocks;
}
