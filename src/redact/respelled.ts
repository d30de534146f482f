// A page may show a secret in another letter case, or cut up by markup, as a search result's highlight does.
import { Needles } from './needles.js';

/** Stands between texts that follow each other on a page. */
export const SEAM = '\u2063';

const GAPS = /[\s\u00ad\u200b-\u200d\u2060-\u2063]+/g;
const MARKUP = /<\/?[a-z][^<>]{0,500}>|<!--[^<>]{0,100}-->|[\u00ad\u200b-\u200d\u2060-\u2063]/gi;
const GAPS_AND_MARKUP = new RegExp(`${MARKUP.source}|\\s+`, 'gi');

/** Keeps the length, so that a position in the result is one in the text. */
const fold = (text: string): string => text.replaceAll('İ', 'I').toLowerCase().replaceAll('ς', 'σ');

/** For each character that is left when `gaps` are taken out, where it stood. */
function positionsWithout(text: string, gaps: RegExp): Uint32Array {
  const positions = new Uint32Array(text.length);
  let [kept, at] = [0, 0];
  for (const gap of text.matchAll(gaps)) {
    while (at < gap.index) positions[kept++] = at++;
    at += gap[0].length;
  }
  while (at < text.length) positions[kept++] = at++;
  return positions;
}

/** A password that is one plain word would otherwise take the app's name, or two words of a sentence, with it. */
function isSpelling(secret: string, shown: string): boolean {
  return !/^\p{L}\p{Ll}{0,11}$/u.test(secret) || [secret, secret.toUpperCase()].includes(shown.replace(MARKUP, ''));
}

/** Finds secrets whatever their letter case, and whatever tags and spaces stand between their characters. */
export class Respelled {
  readonly #needles = new Needles<string>();
  #isEmpty = true;

  add(secret: string): void {
    // The links to pages 1 to 6 are no password.
    if (/^\d{0,7}$/.test(secret)) return;
    for (const form of [secret, secret.toUpperCase()]) this.#needles.add(fold(form.replace(GAPS, '')), secret);
    this.#isEmpty = false;
  }

  *findIn(text: string): Generator<{ start: number; end: number; secret: string }> {
    if (this.#isEmpty) return;
    for (const gaps of text.includes('<') ? [GAPS, GAPS_AND_MARKUP] : [GAPS]) {
      let positions: Uint32Array | undefined;
      for (const found of this.#needles.findIn(fold(text.replace(gaps, '')))) {
        positions ??= positionsWithout(text, gaps);
        const [start, end] = [positions[found.start]!, positions[found.end - 1]! + 1];
        if (isSpelling(found.value, text.slice(start, end))) yield { start, end, secret: found.value };
      }
    }
  }
}
