import { LOADING_SIGNS } from '../../browser/readiness/signs.js';
import { type BlindSpots, blindSpots } from './blind-spots.js';
import { clipping } from './clipping.js';
import { covers } from './covers.js';
import { type Fields, fields } from './fields.js';
import { hover } from './hover.js';
import { ink } from './ink.js';
import { type LongLists, longLists } from './long-lists.js';
import { type PageStates, pageStates } from './page-state.js';
import { type Pending, pending } from './pending.js';
import { type Prices, prices } from './prices.js';
import { type Blank, blank } from './blank.js';
import { type Mismatches, mismatches } from './mismatch.js';
import { media } from './media.js';
import { type Reader, reader } from './read.js';
import { type Reveals, reveals } from './reveals.js';
import { type Sight, sight } from './sight.js';
import { states } from './states.js';
import { type Styles, styles } from './styles.js';
import { type Timers, timers } from './timers.js';
import { underWay } from './under-way.js';
import { type View, view } from './view.js';
import { type Watch, watch } from './watch.js';
import { movableClock } from './clock.js';

declare global {
  /** Exists in the browser only, in every frame of a session. */
  var __qa: Sight &
    View &
    Fields &
    LongLists &
    Reveals &
    PageStates &
    Styles &
    Timers &
    Watch &
    Reader &
    BlindSpots &
    Pending &
    Prices &
    Mismatches &
    Blank;
}

/** Source text that calls an in-page function. Some compilers wrap inner functions in `__name`, which a page lacks. */
export function inPage(code: string): string {
  return `(() => { const __name = (named) => named; ${code} })()`;
}

/** An expression for a `View`, in a page that no session watches. */
export const VIEW_SCRIPT = inPage(`
  const rendered = (${String(sight)})();
  const clip = (${String(clipping)})(rendered);
  return (${String(view)})(rendered, clip, (${String(covers)})(rendered, clip), (${String(ink)})(rendered, clip));
`);

export const PAGE_SCRIPT = inPage(`
  if (window.__qa) return;
  const rendered = (${String(sight)})();
  const clip = (${String(clipping)})(rendered);
  const view = (${String(view)})(rendered, clip, (${String(covers)})(rendered, clip), (${String(ink)})(rendered, clip));
  const sight = { ...rendered, ...view, ...(${String(fields)})(rendered), ...(${String(media)})() };
  Object.assign(sight, (${String(longLists)})(view, clip), (${String(hover)})(rendered), (${String(blindSpots)})(rendered));
  Object.assign(sight, (${String(reveals)})(sight), (${String(states)})(sight), (${String(styles)})(rendered));
  Object.assign(sight, (${String(prices)})(rendered), (${String(mismatches)})(rendered), (${String(blank)})(rendered));
  const signs = ${JSON.stringify(LOADING_SIGNS)};
  const watch = (${String(watch)})(sight, signs);
  Object.assign(sight, (${String(timers)})(rendered), (${String(pending)})());
  (${String(movableClock)})();
  Object.assign(sight, (${String(pageStates)})(sight, watch, signs, (${String(underWay)})(rendered)));
  Object.defineProperty(window, '__qa', { value: { ...sight, ...watch, ...(${String(reader)})(sight, watch) } });
`);
