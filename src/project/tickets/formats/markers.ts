const anyOf = (...patterns: RegExp[]) => `(?:${patterns.map(({ source }) => source).join('|')})`;

/** Markdown's bullets and numbers, and those that word processors and plain text bring. */
const BULLET = anyOf(
  /[-*+–—→]\s/u,
  /[•◦▪▫●○■‣·⁃➢►\uf0b7\uf0a7]/u,
  /o(?:\t| +(?=\p{Lu}))/u,
  /\(?(?:\d{1,3}(?:\.\d{1,3})*|[a-zA-H]|[ivx]{2,4})\)\s/u,
  // Not "z. B." or "i. e."
  /(?:\d{1,3}(?:\.\d{1,3})*\\?|[a-zA-H](?!\.\s\p{L}\.)|[ivx]{2,4})\.\s/u,
  // Only before a word, which leaves "-5", "3.5" and "1 - 5" alone.
  /(?:-|\d{1,3}(?:[.)]| [-–] ))(?=\p{L})/u,
);
const CHECKBOX = anyOf(/\[[ xX✓]?\](?!\()/u, /[☐☑☒✅✓✔]\ufe0f?/u, /\([/x]\)\s/u);
const NUMBER = String.raw`A[CK][ -]?#?\d{1,3}`;
const NUMBERED = String.raw`(?:${NUMBER}|\*\*${NUMBER}[:.]?\*\*)(?:[:.)]|\s[-–])?\s`;
const MARKER = new RegExp(String.raw`^${BULLET}?\s*${CHECKBOX}?\s*(?:${NUMBERED})?\s*`, 'u');

/** What makes a line a list item, such as "- [x] " or "AC1: ". Empty for any other line. */
export function markerOf(line: string): string {
  return MARKER.exec(`${line} `)![0];
}
