import type { Page } from 'playwright';

/**
 * `acted`: something was typed or clicked. `searching`: there is no form to fill yet. `askedAgain`: the page asks for
 * what it was already given. `finished`: nothing is left to do, so the login can be checked.
 */
export type Move = 'acted' | 'searching' | 'askedAgain' | 'finished';

/** A way through a login: found by itself, declared as steps, or written as a script. */
export interface LoginMethod {
  advance(page: Page): Promise<Move>;
}
