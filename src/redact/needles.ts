/** Needles shorter than this are searched one by one. They are rare. */
const PREFIX = 6;
const FILTER_MASK = (1 << 18) - 1;

/** Shifts by 3 bits, so that a character has left the 18-bit hash after PREFIX steps. */
const roll = (hash: number, code: number): number => ((hash << 3) ^ Math.imul(code, 0x9e37)) & FILTER_MASK;

/** Finds any of many strings in one pass over a text, in a time that hardly depends on their number. */
export class Needles<T> {
  readonly #values = new Map<string, T>();
  readonly #short: string[] = [];
  readonly #lengthsByPrefix = new Map<string, Set<number>>();
  readonly #filter = new Uint8Array(FILTER_MASK + 1);

  add(needle: string, value: T): void {
    if (needle === '' || this.#values.has(needle)) return;
    this.#values.set(needle, value);
    if (needle.length < PREFIX) {
      this.#short.push(needle);
      return;
    }
    const prefix = needle.slice(0, PREFIX);
    this.#lengthsByPrefix.set(prefix, (this.#lengthsByPrefix.get(prefix) ?? new Set<number>()).add(needle.length));
    let hash = 0;
    for (let at = 0; at < PREFIX; at++) hash = roll(hash, prefix.charCodeAt(at));
    this.#filter[hash] = 1;
  }

  *findIn(text: string): Generator<{ start: number; end: number; value: T }> {
    for (const needle of this.#short) {
      for (let start = text.indexOf(needle); start >= 0; start = text.indexOf(needle, start + 1)) {
        yield { start, end: start + needle.length, value: this.#values.get(needle)! };
      }
    }
    for (const start of this.#candidates(text)) {
      for (const length of this.#lengthsByPrefix.get(text.slice(start, start + PREFIX)) ?? []) {
        if (start + length > text.length) continue;
        const value = this.#values.get(text.slice(start, start + length));
        if (value !== undefined) yield { start, end: start + length, value };
      }
    }
  }

  #candidates(text: string): number[] {
    const starts: number[] = [];
    let hash = 0;
    for (let at = 0; at < text.length; at++) {
      hash = roll(hash, text.charCodeAt(at));
      if (this.#filter[hash] && at >= PREFIX - 1) starts.push(at - PREFIX + 1);
    }
    return starts;
  }
}
