import type { PageSession } from '../session/page-session.js';
import { placesOfWords } from '../text/words.js';
import { quoted, Unsure } from './kind.js';

/** What turns the next words into their opposite. It only ever withholds a verdict. */
const NEGATION =
  /(?<![\p{L}-])((not|never|no longer|cannot|\p{L}+n't)( (be|been|yet|currently))* |(no|nicht|kein\p{L}*|pas|sin) |non-)$/iu;

const LONGEST = 40;

/** Throws if the texts have the words only as in "Not paid" or "could not be saved". */
export function assertNotNegated(session: PageSession, texts: string[], words: string, anyCase = false): void {
  let negated: string | undefined;
  for (const text of texts)
    for (const { before, match } of placesOfWords(text, words, { anyCase })) {
      const negation = NEGATION.exec(before.slice(-LONGEST))?.[0];
      if (!negation) return;
      negated ??= negation + match;
    }
  if (negated)
    throw new Unsure(
      `The words show only as ${quoted(session, negated)}. If that is right, expect all of it. If not, check that it is absent.`,
    );
}
