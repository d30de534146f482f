import { LOADING_SIGNS } from '../../browser/readiness/signs.js';
import { type Reader, reader } from './read.js';
import { type Sight, sight } from './sight.js';
import { type Watch, watch } from './watch.js';
import { movableClock } from './clock.js';

declare global {
  /** Exists in the browser only, in every frame of a session. */
  var __qa: Sight & Watch & Reader;
}

/** Source text that calls an in-page function. Some compilers wrap inner functions in `__name`, which a page lacks. */
export function inPage(code: string): string {
  return `(() => { const __name = (named) => named; ${code} })()`;
}

export const PAGE_SCRIPT = inPage(`
  if (window.__qa) return;
  const sight = (${String(sight)})();
  const signs = ${JSON.stringify(LOADING_SIGNS)};
  const watch = (${String(watch)})(sight, signs);
  (${String(movableClock)})();
  Object.defineProperty(window, '__qa', { value: { ...sight, ...watch, ...(${String(reader)})(sight, watch, signs) } });
`);
