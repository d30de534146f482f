import { everyNode, type SnapshotNode } from '../../proof/session/snapshot.js';

/** One line of an accessibility snapshot, with the lines under it. */
export interface OutlineNode {
  line: string;
  role: string;
  ref?: string;
  /** The page has hidden it from screen readers, as it does with all that is behind a modal. */
  isHidden?: boolean;
  children: OutlineNode[];
}

const MAX_LINE = 600;
const SIBLING_LIMITS = [Infinity, 40, 20, 10, 5];
const WRAPPERS = new Set(['generic', 'rowgroup', 'listitem', 'group', 'cell']);
const PLAINLY_CLICKABLE = new Set(['link', 'button', 'tab', 'menuitem', 'option', 'checkbox', 'radio', 'combobox']);

/** The characters of icon fonts mean nothing to a model. */
const withoutIcons = (text = ''): string => text.replace(/\p{Co} */gu, '');

/** A link or a button is named by its text, and need not say that twice. */
function repeatsName({ role, name, children }: SnapshotNode): boolean {
  const squeezed = (text = ''): string => text.replace(/\s/g, '');
  const isPart = (part: SnapshotNode): boolean =>
    !PLAINLY_CLICKABLE.has(part.role) &&
    squeezed(name).includes(squeezed(part.name)) &&
    squeezed(name).includes(squeezed(part.text));
  return (
    PLAINLY_CLICKABLE.has(role) &&
    name !== undefined &&
    name.length <= MAX_LINE / 2 &&
    everyNode(children).every(isPart)
  );
}

export const isDialog = ({ role }: OutlineNode): boolean => role === 'dialog' || role === 'alertdialog';

/** All that is not behind a modal dialog or menu, if one is open. */
export function overlayOf(nodes: OutlineNode[]): OutlineNode[] | undefined {
  const inFront = (some: OutlineNode[]): OutlineNode[] =>
    some.flatMap((node) =>
      node.isHidden && node.role !== 'text' && (node.children.length > 0 || some === nodes)
        ? []
        : { ...node, children: inFront(node.children) },
    );
  const front = inFront(nodes);
  const isOpen = everyNode(front).some((node) => isDialog(node) || /^(menu|listbox)$/.test(node.role));
  return isOpen && nodes.some(({ isHidden }) => isHidden) ? front : undefined;
}

/** Playwright gives a link relative to its document, which is of no use once another page is open. */
export function resolveLinks(nodes: SnapshotNode[], base: string, origin = URL.parse(base)?.origin): void {
  for (const node of nodes) {
    const url = node.url === undefined || node.url.startsWith('#') ? undefined : URL.parse(node.url, base);
    if (url && /^https?:$/.test(url.protocol))
      node.url = url.origin === origin ? url.href.slice(url.origin.length) : url.href;
    resolveLinks(node.children, typeof node.baseURI === 'string' ? node.baseURI : base, origin);
  }
}

/** A snapshot as lines, leaving out what costs tokens and tells nothing. */
export function outlineOf(nodes: SnapshotNode[]): OutlineNode[] {
  // Boxes that repeat, such as cards, tell which texts belong together. Any other box only adds a line.
  const boxes = nodes.filter(({ role, children }) => role === 'generic' && children.length > 1).length;
  return nodes.flatMap((node) => {
    const {
      role,
      ref,
      url,
      cursor,
      placeholder,
      name: _name,
      text: _text,
      children: _children,
      baseURI: _base,
      ariaHidden,
      ...states
    } = node;
    const [name, text] = [withoutIcons(node.name), withoutIcons(node.text)];
    const children = repeatsName(node) ? [] : outlineOf(node.children);
    const marks = Object.entries(states).map(([state, value]) =>
      value === true ? state : `${state}=${String(value)}`,
    );
    const isClickable = cursor !== undefined && !PLAINLY_CLICKABLE.has(role);
    const isBare = !name && !text && !isClickable && marks.every((mark) => mark === 'active');
    if (
      children.length === 0 &&
      (isBare ? /^(img|generic|text|list|separator)$/.test(role) : role === 'region' && !text && !ref)
    )
      return [];
    const isNeedless = children.length === 1 ? WRAPPERS.has(role) : role === 'generic' && boxes < 2;
    if (isBare && isNeedless) return ariaHidden ? children.map((child) => ({ ...child, isHidden: true })) : children;
    const details = [
      ...marks,
      ref && `ref=${ref}`,
      isClickable && 'clickable',
      placeholder && `placeholder=${JSON.stringify(placeholder)}`,
    ];
    const head = [
      role === 'generic' && text ? 'text' : role,
      name && JSON.stringify(name),
      ...details.map((detail) => detail && `[${detail}]`),
    ];
    const line = head.filter(Boolean).join(' ') + (text && `: ${text}`) + (url === undefined ? '' : ` -> ${url}`);
    return { line, role, ref, isHidden: ariaHidden === true, children };
  });
}

function linesOf(nodes: OutlineNode[], siblings: number, indent = '', into: string[] = []): string[] {
  // The last sibling stays: it is often a total, or the footer.
  const cut = nodes.length > siblings + 2 ? nodes.length - siblings - 1 : 0;
  for (const [index, node] of nodes.entries()) {
    if (cut && index === siblings) into.push(`${indent}- … ${cut} more, left out (browser_find reaches them)`);
    if (cut && index >= siblings && index < nodes.length - 1) continue;
    into.push(`${indent}- ${node.line.length > MAX_LINE ? `${node.line.slice(0, MAX_LINE)}…` : node.line}`);
    linesOf(node.children, siblings, `${indent} `, into);
  }
  return into;
}

/** The outline as text of about `limit` characters at most. Long lists are shortened first. */
export function renderOutline(nodes: OutlineNode[], limit: number): string {
  let text = '';
  for (const siblings of SIBLING_LIMITS) {
    text = linesOf(nodes, siblings).join('\n');
    if (text.length <= limit) return text;
  }
  return `${text.slice(0, text.lastIndexOf('\n', limit))}\n- … the rest is left out (use browser_find, or browser_snapshot with a target)`;
}

/** Whether `renderOutline` left something out. */
export const hasCuts = (text: string): boolean => /^ *- … /m.test(text);

/** The nodes that `keep` picks, whole, under their ancestors. */
export function filterOutline(nodes: OutlineNode[], keep: (node: OutlineNode) => boolean): OutlineNode[] {
  return nodes.flatMap((node) => {
    if (keep(node)) return [node];
    const children = filterOutline(node.children, keep);
    return children.length > 0 ? [{ ...node, children }] : [];
  });
}

/** Where some text occurs. A table row or list item is shown whole, as its neighbours give the match its meaning. */
export function findInOutline(nodes: OutlineNode[], text: string): OutlineNode[] {
  const wanted = text.toLowerCase();
  const says = (node: OutlineNode): boolean =>
    node.line
      .replace(/ \[ref=\w+\]/, '')
      .toLowerCase()
      .includes(wanted);
  const holds = (node: OutlineNode): boolean => says(node) || node.children.some(holds);
  return filterOutline(nodes, (node) => (/^(row|listitem)$/.test(node.role) ? holds(node) : says(node)));
}

/** What is new and what is gone, or undefined when a list of changes would hide that things have moved. */
export function outlineChanges(
  before: OutlineNode[],
  after: OutlineNode[],
): { added: OutlineNode[]; gone: OutlineNode[] } | undefined {
  const key = (node: OutlineNode): string => node.line.replace(' [active]', '');

  const [old, now] = [everyNode(before), everyNode(after)];
  const [oldKeys, nowKeys, nowRefs] = [
    new Set(old.map(key)),
    new Set(now.map(key)),
    new Set(now.map(({ ref }) => ref)),
  ];
  const kept = (nodes: OutlineNode[], others: Set<string>): string =>
    nodes
      .map(key)
      .filter((line) => others.has(line))
      .join('\n');
  if (kept(old, nowKeys) !== kept(now, oldKeys)) return undefined;

  const isGone = (node: OutlineNode): boolean => !nowKeys.has(key(node)) && !(node.ref && nowRefs.has(node.ref));
  const topmostGone = (nodes: OutlineNode[]): OutlineNode[] =>
    nodes.flatMap((node) => (isGone(node) ? [node] : topmostGone(node.children)));
  return { added: filterOutline(after, (node) => !oldKeys.has(key(node))), gone: topmostGone(before) };
}
