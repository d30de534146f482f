/** One line of an accessibility snapshot, with the lines under it. */
export interface OutlineNode {
  line: string;
  children: OutlineNode[];
}

const MAX_LINE = 600;
const SIBLING_LIMITS = [Infinity, 40, 20, 10, 5];
const BARE_WRAPPER = /^(generic|rowgroup|listitem|group|cell)( \[active\])?( \[ref=\w+\])?$/;

/** Reads Playwright's snapshot, leaving out what costs tokens and tells nothing. */
export function parseOutline(snapshot: string): OutlineNode[] {
  const root: OutlineNode = { line: '', children: [] };
  const open = [root];
  for (const raw of snapshot.split('\n')) {
    const match = /^( *)- (.*)$/.exec(raw);
    if (!match) continue;
    const node = { line: tidy(match[2] ?? ''), children: [] };
    open.length = Math.min(open.length, (match[1] ?? '').length / 2 + 1);
    open.at(-1)?.children.push(node);
    open.push(node);
  }
  return root.children.flatMap(simplify);
}

function tidy(line: string): string {
  const clickable = /^'?(link|button|tab|menuitem|option|checkbox|radio|combobox) /.test(line);
  // The characters of icon fonts mean nothing to a model.
  return line
    .replace(/\p{Co} */gu, '')
    .replace(/: *$/, '')
    .replace(' [cursor=pointer]', clickable ? '' : ' [clickable]');
}

function simplify(node: OutlineNode): OutlineNode[] {
  if (
    node.line.startsWith('/baseURI:') ||
    (/^(img|generic|text)( \[aria-hidden\])?( \[ref=\w+\])?$/.test(node.line) && !node.children.length)
  ) {
    return [];
  }
  const all = node.children.flatMap(simplify);
  const url = all.find((child) => child.line.startsWith('/url: '));
  const children = all.filter((child) => child !== url);
  if (children.length === 1 && BARE_WRAPPER.test(node.line)) return children;
  return [{ line: url ? `${node.line} -> ${url.line.slice('/url: '.length)}` : node.line, children }];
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

/** The nodes that `keep` picks, whole, under their ancestors. */
export function filterOutline(nodes: OutlineNode[], keep: (node: OutlineNode) => boolean): OutlineNode[] {
  return nodes.flatMap((node) => {
    if (keep(node)) return [node];
    const children = filterOutline(node.children, keep);
    return children.length > 0 ? [{ line: node.line, children }] : [];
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
  return filterOutline(nodes, (node) => (/^'?(row|listitem)\b/.test(node.line) ? holds(node) : says(node)));
}

function flatten(nodes: OutlineNode[]): OutlineNode[] {
  return nodes.flatMap((node) => [node, ...flatten(node.children)]);
}

/** What is new and what is gone, or undefined when a list of changes would hide that things have moved. */
export function outlineChanges(
  before: OutlineNode[],
  after: OutlineNode[],
): { added: OutlineNode[]; gone: OutlineNode[] } | undefined {
  const key = (node: OutlineNode): string => node.line.replace(' [active]', '');
  const refOf = (node: OutlineNode): string | undefined => /\[ref=(\w+)\]/.exec(node.line)?.[1];
  const [old, now] = [flatten(before), flatten(after)];
  const [oldKeys, nowKeys, nowRefs] = [new Set(old.map(key)), new Set(now.map(key)), new Set(now.map(refOf))];
  const kept = (nodes: OutlineNode[], others: Set<string>): string =>
    nodes
      .map(key)
      .filter((line) => others.has(line))
      .join('\n');
  if (kept(old, nowKeys) !== kept(now, oldKeys)) return undefined;

  const isGone = (node: OutlineNode): boolean => !nowKeys.has(key(node)) && !(refOf(node) && nowRefs.has(refOf(node)));
  const topmostGone = (nodes: OutlineNode[]): OutlineNode[] =>
    nodes.flatMap((node) => (isGone(node) ? [node] : topmostGone(node.children)));
  return { added: filterOutline(after, (node) => !oldKeys.has(key(node))), gone: topmostGone(before) };
}
