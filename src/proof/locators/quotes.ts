// The words between quotes in a selector.
import { PLACEHOLDER } from '../text/variables.js';

/** A quote between two letters, as in 'Ann's', does not end the words. */
export const IN_QUOTES = /(?<quote>['"])((?:\\.|(?<=\p{L})\k<quote>(?=\p{L})|(?!\k<quote>)[^\\])*)\k<quote>/su;

export const unescaped = (quoted: string): string => quoted.replace(/\\(['"\\])/g, '$1');

export function quotedWordsIn(target: string): string[] {
  return [...target.matchAll(new RegExp(IN_QUOTES, 'gsu'))].map(([, , quoted]) => unescaped(quoted!));
}

/** A target with its variables filled in. Between quotes a value stays text, whatever quotes it has itself. */
export function filledTarget(text: string, fill: (placeholder: string) => string): string {
  const parts = new RegExp(`${IN_QUOTES.source}|${PLACEHOLDER.source}`, 'gsu');
  return text.replace(parts, (part, quote: string | undefined) =>
    part.replace(PLACEHOLDER, (name) =>
      quote ? fill(name).replaceAll('\\', '\\\\').replaceAll(quote, `\\${quote}`) : fill(name),
    ),
  );
}
