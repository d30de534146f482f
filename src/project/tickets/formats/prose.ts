import { LIMITS } from '../../input/limits.js';
import { type Block, LABEL, toBlocks } from './blocks.js';
import { findCriteria } from './criteria.js';
import type { Draft } from './draft.js';
import { isJiraMarkup, jiraToMarkdown } from './jira-markup.js';
import { toSections } from './sections.js';
import { bare, criteriaQualifier, isScenarioTitle, sectionKind, stepLetter } from './vocabulary.js';

export type Prose = Pick<Draft, 'description' | 'criteria' | 'notes' | 'problems'> & { title?: string };

/**
 * A whole ticket, the body of an issue, a field of nothing but criteria, a step's expected result, the description
 * beside such a field (`context`), or the description beside an empty one (`instead`).
 */
export type Part = 'document' | 'body' | 'criteria' | 'result' | 'context' | 'instead';

function findTitle(blocks: Block[]): Block | undefined {
  const [first] = blocks;
  const top = blocks.find(({ kind }) => kind === 'heading');
  const block = top?.level === 1 ? top : first;
  if (!block || (block.kind !== 'heading' && block.kind !== 'text')) return undefined;
  const kind = sectionKind(block.text);
  if (kind === 'criteria' || isScenarioTitle(block.text) || /^(description|beschreibung)$/i.test(bare(block.text)))
    return undefined;
  const criteriaFollow = blocks.some((other) => other.kind === 'heading' && sectionKind(other.text) === 'criteria');
  if (criteriaQualifier(block.text) !== undefined && !criteriaFollow) return undefined;
  if (block.kind === 'heading')
    return kind === undefined || (block.level === 1 && (kind !== 'fallback' || criteriaFollow)) ? block : undefined;
  const isSentence = /[.:,]$/.test(block.text) || block.text.length > 120 || stepLetter(block.text) !== '-';
  return isSentence ? undefined : block;
}

function describe(lines: string[], used: [number, number][]): string {
  const taken = new Set(used.flatMap(([from, to]) => Array.from({ length: to - from + 1 }, (_, step) => from + step)));
  const pieces: string[][] = [[]];
  for (const [index, line] of lines.entries()) {
    if (taken.has(index)) pieces.push([]);
    else pieces.at(-1)!.push(line);
  }
  const trimmed = (piece: string[]) =>
    piece
      .join('\n')
      .replace(/^\s*\n/, '')
      .trimEnd();
  return pieces.map(trimmed).filter(Boolean).join('\n\n');
}

/** Reads Markdown, plain text or Jira markup that starts at `firstLine` of its file. */
export function readProse(text: string, part: Part, firstLine: number): Prose {
  const refuse = (line: number, cause: string, remedy: string) => ({
    description: '',
    criteria: [],
    notes: [],
    problems: [{ line, cause, remedy }],
  });
  if (text.length > LIMITS.ticketCharacters) {
    return refuse(
      firstLine,
      `The ticket is longer than ${LIMITS.ticketCharacters.toLocaleString('en')} characters.`,
      'Split it, or leave out logs and embedded images.',
    );
  }
  const lines = text.split(/\r\n?|\n/);
  if (lines.length > LIMITS.ticketLines) {
    return refuse(
      firstLine,
      `The ticket has more than ${LIMITS.ticketLines.toLocaleString('en')} lines.`,
      'Split it, or leave out logs.',
    );
  }

  const isField = part === 'criteria' || part === 'result';
  const blocks = toBlocks(isJiraMarkup(lines, isField) ? jiraToMarkdown(lines) : lines);
  const unclosed = blocks.find((block) => block.unclosed && /\n\s*([-*+#•]|\d+[.)])/.test(block.text));
  if (unclosed) {
    return refuse(firstLine + unclosed.from, 'This code block is never closed, and may hide criteria.', 'Close it.');
  }
  const title = part === 'document' ? findTitle(blocks) : undefined;
  const { sections, notes } = toSections(
    blocks.filter((block) => block !== title),
    isField,
  );
  const found = findCriteria(sections, {
    elsewhere: part === 'context',
    emptyField: part === 'instead',
    isResult: part === 'result',
  });
  if (title) found.used.push([title.from, title.to]);
  return {
    title: (title?.level === LABEL ? title.text.replace(/^[*_]+|[*_]+$/g, '') : title?.text)?.replace(
      /^(title|titel):\s*/i,
      '',
    ),
    description: describe(lines, found.used),
    criteria: found.criteria,
    notes: [...notes, ...found.notes].map(({ line, text }) => ({ line: line + firstLine, text })),
    problems: [],
  };
}
