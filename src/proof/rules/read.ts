import { setTimeout as sleep } from 'node:timers/promises';
import { escapeRegExp } from '../../escape-regexp.js';
import {
  type AnyCheck,
  isBehindDialog,
  Malformed,
  type Observation,
  quoted,
  readAll,
  theOne,
  together,
  Unsure,
} from '../checks/kind.js';
import { askScrolling } from '../checks/scroll-through.js';
import { NO_END } from '../checks/scroll-through.js';
import { readWhole } from '../checks/whole-list.js';
import type { Seen } from '../in-page/read.js';
import { locatorOf, type Playable } from '../locators/locate.js';
import type { PageSession } from '../session/page-session.js';
import { readiness, stayCalm } from '../session/readiness.js';
import { tidy } from '../text/words.js';
import { amountsOf } from './amounts.js';
import type { Item, Reading, Source } from './source.js';

const SIDES: Record<string, (box: Seen['box']) => number> = {
  width: ({ width }) => width,
  height: ({ height }) => height,
  left: ({ x }) => x,
  top: ({ y }) => y,
  right: ({ x, width }) => x + width,
  bottom: ({ y, height }) => y + height,
};
const WAYS = ['text', 'number', 'date', 'duration', 'count', 'ms', ...Object.keys(SIDES)];

/** Styles by which an element shows or does not, and which therefore mean something while it does not. */
const SHOWING = /^style:(opacity|visibility|display)$/;

export function assertWay(as = 'text'): void {
  if (WAYS.includes(as) || /^(style|attribute):[\w-]+$/.test(as)) return;
  throw new Malformed(`as must be one of: ${WAYS.join(', ')}, style:<property>, attribute:<name>.`);
}

const whole = (number: number, unit = ''): Item => ({ shown: `${number}${unit}`, number: String(number) });
const property = (text: string): Item => ({ shown: text, text, measure: /^(-?\d+(?:\.\d+)?)(?:px)?$/.exec(text)?.[1] });

function textOf(session: PageSession, { name, after }: Playable<Source>, seen: Seen): string {
  if (seen.password) throw new Malformed('A password is never read.');
  const text = tidy(seen.values?.[0] ?? (after ? undefined : seen.amount) ?? seen.texts[0] ?? '');
  if (!after || text === '') return text;
  const words = new RegExp(escapeRegExp(tidy(after)), 'iu').exec(text);
  if (!words) throw new Unsure(`${name}: ${quoted(session, text, 60)} does not have the words "${after}".`);
  return text.slice(words.index + words[0].length).replace(/^[\s:]+/, '');
}

/** Measured in the page, so the time that an agent takes to ask does not count. */
async function timeTaken(session: PageSession, source: Playable<Source>): Promise<Item> {
  const shown = locatorOf(session.page, source.target).filter({ visible: true });
  const [ms] = await shown.evaluateAll(
    (all, since) => all.map((one) => __qa.timeToChange(one, since)),
    session.since('action').time,
  );
  if (typeof ms !== 'number') throw new Unsure(`${source.name} has not changed since the last action.`);
  return whole(ms, ' ms');
}

async function itemsOf(session: PageSession, source: Playable<Source>, elements: Seen[]): Promise<Item[]> {
  const { name, as = 'text' } = source;
  if (as === 'count') return [whole(elements.length)];
  if (as === 'ms') return [await timeTaken(session, source)];
  const side = SIDES[as];
  if (side) return elements.map(({ box }) => whole(Number(side(box).toFixed(1)), ' px'));
  if (as.includes(':')) return elements.map(({ style, attribute }) => property(style ?? attribute ?? ''));
  const texts = elements.map((seen) => textOf(session, source, seen));
  if (as === 'text') return texts.map((text) => ({ shown: text, text }));
  const items = await amountsOf(session, texts, as as 'number' | 'date' | 'duration');
  // Among other rows, one may be empty or hold a dash.
  const isBlank = ({ shown }: Item): boolean => source.all === true && !/[\p{L}\p{N}]/u.test(shown);
  const unread = items.find((item) => item.number === undefined && !isBlank(item));
  if (unread) throw new Unsure(`${name}: ${quoted(session, unread.shown, 60)} cannot be read as a ${as}.`);
  return items;
}

/** One look at a value. Throws an `Unsure` while the page does not show it, unless `evenHidden`. */
export async function readSource(
  session: PageSession,
  source: Playable<Source>,
  evenHidden = SHOWING.test(source.as ?? ''),
): Promise<Reading & Pick<Observation, 'seen' | 'onHover'>> {
  const { name, as = 'text', target, items: ofItems, column, after } = source;
  const [prefix, detail] = as.split(':');
  const question = detail ? { [prefix!]: detail } : { text: as !== 'count', value: true, amount: as === 'number' };
  const isCount = as === 'count';
  const isList = source.all === true && !isCount && as !== 'ms';
  const asked = [session, { kind: 'count', target, items: ofItems } as AnyCheck, { ...question, column }] as const;
  const list = (isList && !SHOWING.test(as)) || isCount ? await readWhole(...asked) : undefined;
  if (list?.reach === 'endless') throw new Unsure(`${name}: ${NO_END}`);
  const matches = list?.rendered ?? (await readAll(...asked));
  let elements = list?.items ?? matches.filter(({ visible }) => visible || evenHidden);
  // What a dialog keeps from view is not gone, so it makes no count of 0.
  if (elements.length === 0 && matches.some(isBehindDialog))
    throw new Unsure(`${name}: An open dialog or menu keeps it from view.`);
  if (!isList && !isCount) {
    try {
      elements = [theOne(matches)];
    } catch (error) {
      throw Object.assign(error as Error, { message: `${name}: ${(error as Error).message}` });
    }
    if (!elements[0]!.visible && !evenHidden) throw new Unsure(`${name}: The element is hidden.`);
  }
  const items = await itemsOf(session, source, elements);
  const origin = JSON.stringify([typeof target === 'function' ? String(target) : target, as, column, after]);
  return {
    name,
    items,
    isList,
    isCount,
    isUnseen: !SHOWING.test(as) && elements.some(({ visible }) => !visible) && evenHidden,
    origin: session.began.time + origin,
    seen: together(list?.rendered ?? elements),
    onHover: elements.length === 0 && matches.some(({ onHover }) => onHover),
  };
}

/** Reads a value once the page has finished, and keeps it for later steps and checks. */
export async function remember(session: PageSession, source: Playable<Source>): Promise<void> {
  const deadline = Date.now() + session.options.checkMs;
  // What shows only on hover has a style before that too, which a rule will compare with.
  const evenHidden = source.as?.startsWith('style:') === true;
  await stayCalm(session, deadline);
  for (;;) {
    const late = Date.now() >= deadline;
    try {
      const { loading } = await readiness(session, late ? 1000 : 0);
      if (loading) throw new Unsure(`The page is still loading: ${loading}.`);
      const {
        seen: _seen,
        onHover: _onHover,
        ...reading
      } = await askScrolling(session, readSource(session, source, evenHidden));
      if (reading.items.some(({ shown }) => session.options.redactor.redact(shown) !== shown))
        throw new Malformed('A secret cannot be read.');
      session.remembered.set(source.name, reading);
      return;
    } catch (error) {
      if (late || error instanceof Malformed) throw error;
    }
    await sleep(50);
  }
}
