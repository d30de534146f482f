import type { Locator, Page } from 'playwright';

/** One element of Playwright's accessibility snapshot. Its other properties are states, such as `checked`. */
export interface SnapshotNode {
  role: string;
  name?: string;
  /** Its text or value, where that is all that it holds. */
  text?: string;
  ref?: string;
  url?: string;
  placeholder?: string;
  cursor?: string;
  children: SnapshotNode[];
  [state: string]: unknown;
}

type Given = string | (Pick<SnapshotNode, 'role'> & { children?: Given[] });

function nodeOf(given: Given): SnapshotNode {
  if (typeof given === 'string') return { role: 'text', text: given, children: [] };
  return { ...given, children: (given.children ?? []).map(nodeOf) };
}

export function nodesOf(json: unknown): SnapshotNode[] {
  return (json as Given[]).map(nodeOf);
}

/** Only the refs of the latest snapshot resolve. */
export async function takeSnapshot(of: Page | Locator, timeout?: number): Promise<SnapshotNode[]> {
  return nodesOf(await of.ariaSnapshotJSON({ mode: 'ai', timeout }));
}

export function everyNode<Node extends { children: Node[] }>(nodes: Node[], into: Node[] = []): Node[] {
  for (const node of nodes) {
    into.push(node);
    everyNode(node.children, into);
  }
  return into;
}
