import type { PageSession } from '../session/page-session.js';
import { onlyNegatedAs } from '../text/words.js';
import { type AnyCheck, expectedOf, onlyNegated, quoted } from './kind.js';

/** Throws if a check expects words that the texts have only as in "Not paid" or "could not be saved". */
export function assertNotNegated(session: PageSession, check: AnyCheck, texts: string[]): void {
  if (check.not || check.exact || expectedOf(check).trim() === '') return;
  const negated = onlyNegatedAs(texts, expectedOf(check));
  if (negated) throw onlyNegated(quoted(session, negated));
}
