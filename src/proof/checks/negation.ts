import type { PageSession } from '../session/page-session.js';
import { negationOf, placesOfWords } from '../text/words.js';
import { type AnyCheck, expectedOf, onlyNegated, quoted } from './kind.js';

const LONGEST = 40;

/** Throws if a check expects words that the texts have only as in "Not paid" or "could not be saved". */
export function assertNotNegated(session: PageSession, check: AnyCheck, texts: string[]): void {
  if (check.not || check.exact || expectedOf(check).trim() === '') return;
  let negated: string | undefined;
  for (const text of texts)
    for (const { before, match } of placesOfWords(text, expectedOf(check))) {
      const negation = negationOf(match).exec(before.slice(-LONGEST))?.[0];
      if (!negation) return;
      negated ??= negation + match;
    }
  if (negated) throw onlyNegated(quoted(session, negated));
}
