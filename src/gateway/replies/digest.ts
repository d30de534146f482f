import { cached } from '../../cached.js';
import { everyNode } from '../../proof/session/snapshot.js';
import { clip } from '../../proof/text/words.js';
import { hasCuts, isDialog, type OutlineNode } from './outline.js';

/** A part that fits in so many characters takes one line. */
const ONE_LINE = 400;
/** A shorter part is as quick to repeat as to refer to. */
const WORTH_FOLDING = 150;
const LABEL = 40;
const FOLDED = '(unchanged)';
const CONTROL = /^(button|link|textbox|searchbox|combobox|checkbox|radio|switch|slider|spinbutton|tab|menuitem)$/;

/** Selectors go by words or icons, so only a control that has neither needs its ref. */
function headOf({ line, role, children }: OutlineNode): string {
  const needsRef =
    (CONTROL.test(role) || line.includes('[clickable]')) &&
    children.length === 0 &&
    !/"|: |\[icon=/.test(line.slice(role.length));
  return line
    .replace(needsRef ? / \[active\]/ : / \[(active|level=\d|ref=\w+)\]/g, '')
    .replace(/^(text|paragraph|listitem|cell): |^(generic|listitem|rowgroup)$/, '')
    .replace(/^cell "(.*)"$/, '$1')
    .replace(/^(?:text|generic) (\[clickable\]):?/, '$1');
}

/** A field's name says its label too. And a styled list or box often keeps a hidden, native twin. */
function withoutRepeats(nodes: OutlineNode[]): OutlineNode[] {
  return nodes.filter((node, at) => {
    const next = nodes[at + 1];
    if (node.isHidden && node.children.length === 0 && nodes[at - 1]?.role === node.role && !wordsIn(node))
      return false;
    const isLabel = node.role === 'text' && next && CONTROL.test(next.role);
    return !isLabel || !next.line.startsWith(`${next.role} ${JSON.stringify(headOf(node))}`);
  });
}

/** Such as the five stars of a rating. */
function countingRepeats(parts: string[]): string[] {
  const runs: { part: string; times: number }[] = [];
  for (const part of parts) {
    const last = runs.at(-1);
    if (last?.part === part && part.includes('[icon=')) last.times++;
    else runs.push({ part, times: 1 });
  }
  return runs.map(({ part, times }) => (times > 1 ? `${times}× ${part}` : part));
}

function inline(node: OutlineNode): string {
  const [head, parts] = [headOf(node), countingRepeats(withoutRepeats(node.children).map(inline))];
  if (!head && parts.length === 1) return parts[0]!;
  if (parts.length === 0) return head;
  // A row or a cell is named by all that it holds.
  const own = /^(row|cell)$/.test(node.role) ? head.replace(/ ".*"/, '') : head;
  return `${own}${own && ' '}{${parts.join(' | ')}}`;
}

/** A card's picture and its title often lead to one address. */
function withDittos(line: string): string {
  let last = '';
  return line.replace(/(?<= -> )[^\s}]{8,}/g, (url) => (url === last ? 'ditto' : (last = url)));
}

function wordsIn({ line }: OutlineNode): string | undefined {
  const words = /"((?:[^"\\]|\\.)*)"|: (.*)/.exec(line);
  return words?.[1] ?? words?.[2];
}

/** A heading tells parts apart best. Failing that, their first words do. */
function labelOf(node: OutlineNode): string {
  const parts = everyNode([node]);
  const words = [...parts.filter(({ role }) => role === 'heading'), ...parts].map(wordsIn).find(Boolean);
  return `${node.role === 'generic' ? '' : `${node.role} `}"${clip(words ?? '', LABEL)}"`;
}

/** The name of such a part would not tell that a dialog is open. */
function holdsDialog({ children }: OutlineNode): boolean {
  return everyNode(children).some(isDialog);
}

/**
 * Pages in few words, for an agent that sends whole cases and so aims by selector: no refs, a card or a row on one line,
 * and only the name of a part that it has seen already.
 */
export class Digest {
  /** The parts that went by each label when it was last shown. An older state would not be known by that label. */
  private readonly seen = new Map<string, Set<string>>();

  /** Notes what the agent has been shown of a page. Of a long one, `text` has left parts out. */
  remember(nodes: OutlineNode[], text: string): void {
    const isCut = hasCuts(text);
    const wasShown = (node: OutlineNode): boolean =>
      !isCut || (node.children.length > 0 ? node.children.every(wasShown) : text.includes(wordsIn(node) ?? ''));
    const now = new Map<string, Set<string>>();
    for (const part of everyNode(nodes).filter(({ children }) => children.length > 0)) {
      const [label, key] = [labelOf(part), keyOf(inline(part))];
      const keys = cached(now, label, () => new Set());
      if (this.seen.get(label)?.has(key) || wasShown(part)) keys.add(key);
    }
    for (const [label, keys] of now) this.seen.set(label, keys);
  }

  /** Nothing is left out of a dialog: that it has the same fields as another, such as an empty form, may be the defect. */
  of(nodes: OutlineNode[], mayFold = true): OutlineNode[] {
    const lines: OutlineNode[] = [];

    for (const node of withoutRepeats(nodes)) {
      const whole = inline(node);
      const isKnown = mayFold && whole.length > WORTH_FOLDING && this.seen.get(labelOf(node))?.has(keyOf(whole));
      if (isKnown && !/(^| )""$/.test(labelOf(node)) && !holdsDialog(node)) {
        const last = lines.at(-1);
        if (last?.line.startsWith(FOLDED) && last.line.length < ONE_LINE) last.line += `, ${labelOf(node)}`;
        else lines.push({ ...node, line: `${FOLDED} ${labelOf(node)}`, children: [] });
      } else if (whole.length <= ONE_LINE) lines.push({ ...node, line: withDittos(whole), children: [] });
      else if (node.role === 'generic' && nodes.length === 1) lines.push(...this.of(node.children, mayFold));
      else
        lines.push({
          ...node,
          line: headOf(node) || 'part',
          children: this.of(node.children, mayFold && !isDialog(node)),
        });
    }
    return lines;
  }
}

const keyOf = (inlined: string): string => inlined.replace(/ \[ref=\w+\]/g, '');
