/** What a snapshot said of a ref. */
export interface PastRef {
  role: string;
  name?: string;
  /** Its words and those of everything in it. */
  texts: string[];
}

const KEPT = 4;
const LINE = /^\s*- '?([\w-]+)(?: ("(?:[^"\\]|\\.)*"))?(?: \[[^\]]*\])*'?(?:: (.*)|:)?$/;

function unquoted(text: string): string {
  return /^".*"$/.test(text) ? text.slice(1, -1).replace(/\\(.)/g, '$1') : text;
}

/** The latest snapshots, so that a ref can still be understood once its element has gone. */
export class PastRefs {
  #snapshots: string[] = [];

  remember(snapshot: string): void {
    if (snapshot !== this.#snapshots[0]) this.#snapshots = [snapshot, ...this.#snapshots.slice(0, KEPT - 1)];
  }

  find(ref: string): PastRef | undefined {
    const lines = this.#snapshots.find((snapshot) => snapshot.includes(`[ref=${ref}]`))?.split('\n') ?? [];
    const start = lines.findIndex((line) => line.includes(`[ref=${ref}]`));
    if (start < 0) return undefined;
    const depth = (line: string): number => line.search(/\S/);
    const end = lines.findIndex((line, at) => at > start && depth(line) <= depth(lines[start]!));
    const nodes = lines.slice(start, end < 0 ? undefined : end).map((line) => LINE.exec(line) ?? []);
    const [, role = 'generic', name] = nodes[0]!;
    const texts = nodes.flatMap(([, , itsName, text]) => text ?? itsName ?? []).map(unquoted);
    return { role, name: name && unquoted(name), texts };
  }
}
