/** Text with one layer of escapes undone, and the way back to its positions in the source. */
export interface Unescaped {
  text: string;
  toSource: (index: number) => number;
}

const ESCAPE =
  /%[0-7][\da-f]|%[cd][\da-f]%[89ab][\da-f]|%e[\da-f](?:%[89ab][\da-f]){2}|%f[0-4](?:%[89ab][\da-f]){3}|\\u[\da-f]{4}|\\x[\da-f]{2}|\\[^\w\s]|\\[nrt]|&#\d{1,6};|&#x[\da-f]{1,5};|&(?:amp|lt|gt|quot|apos);/gi;

const NAMED: Record<string, string> = {
  '&amp;': '&',
  '&lt;': '<',
  '&gt;': '>',
  '&quot;': '"',
  '&apos;': "'",
  '\\n': '\n',
  '\\r': '\r',
  '\\t': '\t',
};

function decode(escape: string): string {
  if (escape.startsWith('%')) return Buffer.from(escape.replaceAll('%', ''), 'hex').toString();
  const named = NAMED[escape.toLowerCase()];
  if (named) return named;
  if (escape.startsWith('\\')) {
    return escape.length === 2 ? escape.slice(1) : String.fromCharCode(parseInt(escape.slice(2), 16));
  }
  return String.fromCodePoint(Number(`0${escape.slice(2, -1)}`));
}

/**
 * Undoes URL, JSON and HTML escapes at once. Encoders disagree on which characters they escape, so decoding the text
 * finds a secret where a list of its encoded forms would not.
 */
function unescapeOnce(source: string): Unescaped | undefined {
  const ends: number[] = [];
  const shifts: number[] = [];
  let shift = 0;
  const text = source.replace(ESCAPE, (escape, at: number) => {
    const plain = decode(escape);
    ends.push(at - shift + plain.length);
    shift += escape.length - plain.length;
    shifts.push(shift);
    return plain;
  });
  if (ends.length === 0) return undefined;

  const toSource = (index: number): number => {
    let [low, high] = [0, ends.length];
    while (low < high) {
      const middle = (low + high) >> 1;
      if (ends[middle]! <= index) low = middle + 1;
      else high = middle;
    }
    return index + (shifts[low - 1] ?? 0);
  };
  return { text, toSource };
}

/** A URL inside JSON inside an HTML attribute inside a JSON log. */
const MAX_NESTING = 4;

/** The text itself, then each further layer of unescaping, with positions that lead back to the text. */
export function* layersOf(source: string): Generator<Unescaped> {
  let layer: Unescaped = { text: source, toSource: (index) => index };
  yield layer;
  for (let depth = 0; depth < MAX_NESTING; depth++) {
    const next = unescapeOnce(layer.text);
    if (!next) return;
    const outer = layer.toSource;
    layer = { text: next.text, toSource: (index) => outer(next.toSource(index)) };
    yield layer;
  }
}
