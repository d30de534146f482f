import type { Block } from './blocks.js';
import { stepLetter } from './vocabulary.js';

/** A statement with its wrapped lines joined, and the items nested under it. */
export interface Entry extends Block {
  children: Entry[];
  /** A whole Given/When/Then sequence. */
  scenario?: boolean;
}

const endsSentence = (text: string) => /[.!?:;]["'”“)*_]*$/.test(text.slice(-10));
export const leadsIn = (text: string): boolean => /:[*_]*$/.test(text.slice(-5));

function continues(entry: Entry, line: Block, lastLine: string): boolean {
  if (entry.kind === 'item' && line.indent > entry.indent) return true;
  if (line.from !== entry.to + 1 || endsSentence(entry.text)) return false;
  if (stepLetter(line.text) !== '-' && stepLetter(entry.text) !== '-') return false;
  const dangles = /(,|\b(the|an?|of|to|and|or|with|is|shows|reads|der|die|das|eine?|und|oder|mit))$/.test(
    lastLine.slice(-10),
  );
  // A capital may start a noun in a wrapped sentence; a line that is wrapped is long, and its sentence ends later.
  return (
    dangles ||
    (/^\p{Ll}/u.test(line.text) && (entry.kind === 'item' || !/^\p{Ll}/u.test(entry.text))) ||
    (lastLine.length >= 70 && endsSentence(line.text))
  );
}

/** Nests items by indentation. It is lenient where Markdown is strict, as tickets are rarely typed to the letter. */
export function toOutline(blocks: Block[]): Entry[] {
  const top: Entry[] = [];
  let open: Entry[] = [];
  let lastLine = '';
  for (const block of blocks) {
    const last = open.at(-1);
    const attached = block.kind === 'code' || block.kind === 'table';
    const owner =
      attached || (block.kind === 'text' && block.from > (last?.to ?? 0) + 1)
        ? open.findLast((entry) => entry.kind === 'item' && entry.indent < block.indent)
        : last;
    const host = owner ?? last;
    if (
      host &&
      attached &&
      (owner ||
        stepLetter(host.text) !== '-' ||
        (leadsIn(host.text) && (host.kind === 'item' || block.kind === 'code')))
    ) {
      Object.assign(host, { text: `${host.text}\n${block.text}`, to: block.to });
    } else if (owner && block.kind === 'text' && owner.children.length > 0) {
      const child = { ...block, children: [] };
      owner.children.push(child);
      open = [...open.slice(0, open.indexOf(owner) + 1), child];
    } else if (host && block.kind === 'text' && continues(host, block, lastLine)) {
      const gap = /^\P{Ll}/u.test(block.text) && stepLetter(block.text) !== '-' ? '\n' : ' ';
      Object.assign(host, { text: `${host.text}${gap}${block.text}`.trimStart(), to: block.to });
    } else {
      const entry = { ...block, children: [] };
      open =
        block.kind === 'item'
          ? open.filter((parent) => parent.kind === 'item' && parent.indent + 1 < block.indent)
          : [];
      (open.at(-1)?.children ?? top).push(entry);
      if (!attached) open.push(entry);
    }
    lastLine = block.text;
  }
  return top;
}

export function lastLineOf(entry: Entry): number {
  return Math.max(entry.to, ...entry.children.map(lastLineOf));
}

/** An entry with all that is nested under it, as one text. */
export function wholeText(entry: Entry): string {
  const nested = entry.children.map(
    (child) => `${stepLetter(child.text) === '-' ? (child.marker ?? '') : ''}${wholeText(child)}`,
  );
  return [entry.text, ...nested].join('\n');
}

/** Makes one entry of each Given/When/Then sequence. A lone "When …, the badge hides" stays an entry of its own. */
export function joinScenarios(entries: Entry[]): Entry[] {
  // An entry that already has its "then" is complete, and is no step of its neighbour.
  const own = entries.map(({ text }) => stepLetter(text));
  const isComplete = (index: number) =>
    /\s(then|dann)\b/i.test(entries[index]!.text) && !/[TA]/.test(`${own[index]}${own[index + 1] ?? ''}`);
  const letters = own.map((letter, index) => (isComplete(index) ? '-' : letter)).join('');
  const joined: Entry[] = [];
  let next = 0;
  for (const { index, 0: run } of letters.matchAll(/(G[GA]*(W[WA]*)?T[TA]*(WA*T[TA]*)*|WA*T[TA]*)E*/g)) {
    const steps = entries.slice(index, index + run.length);
    const text = steps.map(wholeText).join('\n');
    joined.push(...entries.slice(next, index), {
      ...steps[0]!,
      text,
      to: lastLineOf(steps.at(-1)!),
      children: [],
      scenario: true,
    });
    next = index + run.length;
  }
  return [...joined, ...entries.slice(next)];
}
