import { setTimeout as sleep } from 'node:timers/promises';
import type { Frame } from 'playwright';
import { ownFrames } from '../../browser/chromium/frames.js';
import type { LongList, Scrolled, Stop } from '../in-page/long-lists.js';
import { locatorOf } from '../locators/locate.js';
import type { PageSession } from '../session/page-session.js';
import { awaited, calm, stayCalm } from '../session/readiness.js';
import { type AnyCheck, Unsure } from './kind.js';

const MOST_STOPS = 500;
const MOST_LOADS = 30;
const LIMIT_MS = 90_000;
const DRAWING_MS = 1000;

export const NO_END = `The list has no end within ${MOST_LOADS} further loads, ${MOST_STOPS} screens or ${LIMIT_MS / 1000} s. Narrow it with a search or a filter, or target something outside it.`;

type List = LongList & { frame: Frame };

/** `rendered`: no list had more than was rendered, so nothing was looked at. `enough`: the look asked for no more. */
export type Reach = 'rendered' | 'whole' | 'enough' | 'endless';

/** When each session last moved a list. A check that scrolls is slow, and not hung. */
const lastMoves = new WeakMap<PageSession, number>();

/** As `session.ask`, with patience for as long as the work is scrolling through a list. */
export async function askScrolling<T>(session: PageSession, work: Promise<T>): Promise<T> {
  let isSettled = false;
  const watched = work.finally(() => (isSettled = true));
  for (;;) {
    const asked = Date.now();
    try {
      return await session.ask(watched);
    } catch (error) {
      if (isSettled || session.dialog || (lastMoves.get(session) ?? 0) <= asked) throw error;
    }
  }
}

/** The lists that a check is about: those in its target, with `areItems` also those around it, or else all. */
export async function listsFor(session: PageSession, check: AnyCheck, areItems: boolean): Promise<List[]> {
  const { page } = session;
  const aim = check.target && locatorOf(page, check.target).evaluateAll((all, are) => __qa.aimAt(all, are), areItems);
  const isAimed = ((await aim) ?? 0) > 0;
  const lists = ownFrames(page, session.host.site.origins).map(async (frame) => {
    const found = await frame.evaluate((must) => __qa.longLists(must), isAimed);
    return found.map((list) => ({ ...list, frame }));
  });
  return (await Promise.all(lists)).flat().filter(({ plain }) => !plain);
}

const stateOf = ({ frame, id }: List): Promise<Scrolled> => frame.evaluate((one) => __qa.scrolled(one), id);

/** Scrolls, and waits until the page has drawn what belongs there. At an end, it also waits for more to load. */
async function move(session: PageSession, list: List, stop: Stop): Promise<Scrolled> {
  await list.frame.evaluate(([id, to]) => __qa.scrollList(id, to), [list.id, stop] as const);
  lastMoves.set(session, Date.now());
  const [drawnBy, answeredBy] = [Date.now() + DRAWING_MS, Date.now() + Math.max(session.options.checkMs, 5000)];
  const isAnswering = (): boolean => awaited(session).length > 0 && Date.now() < answeredBy;
  let state: Scrolled;
  do {
    await sleep(10);
    state = await stateOf(list);
  } while ((!state.drawn && Date.now() < drawnBy) || isAnswering());
  if (stop === 'back' || (!state.atEnd && stop !== 'last item')) return state;
  await session.host.settle(session.page);
  while (isAnswering()) await sleep(25);
  const { length } = state;
  state = await stateOf(list);
  if (state.length !== length || !state.atEnd) return state;
  await stayCalm(session, Date.now() + 2000);
  return stateOf(list);
}

/** Whether scrolling brings other items, which is the only way to tell a list that loads more at its end. */
async function hasMore(session: PageSession, list: List): Promise<boolean> {
  try {
    for (const stop of ['start', 'last item', 'end'] as const) {
      const { signature, atEnd } = await move(session, list, stop);
      if (signature !== list.signature) return true;
      if (atEnd) break;
    }
    await list.frame.evaluate((id) => __qa.notePlain(id), list.id);
    return false;
  } finally {
    await move(session, list, 'back');
  }
}

async function walk(session: PageSession, list: List, until: number, look: () => Promise<Reach>): Promise<Reach> {
  try {
    let state = await move(session, list, 'start');
    let loads = 0;
    for (let stops = 0; stops < MOST_STOPS && loads <= MOST_LOADS && Date.now() < until; stops++) {
      const reach = await look();
      if (reach !== 'whole' || state.atEnd) return reach;
      const { length } = state;
      state = await move(session, list, 'next');
      // A list that measures its rows as they come grows too, but far from its end.
      if (state.length > length + 200 && state.ahead > length) loads++;
    }
    return 'endless';
  } finally {
    await move(session, list, 'back');
  }
}

/** Calls `look` at each part of the page that shows only once it is scrolled to, until it says that it has enough. */
export async function scrollToReveal(session: PageSession, look: () => Promise<boolean>): Promise<void> {
  const { page } = session;
  const next = (): Promise<boolean> => page.evaluate(() => __qa.revealNext());
  if (!(await next())) return;
  try {
    const until = Date.now() + LIMIT_MS;
    do {
      lastMoves.set(session, Date.now());
      await calm(session, Date.now() + DRAWING_MS);
      if (await look()) return;
      if (Date.now() > until) throw new Unsure(NO_END);
    } while (await next());
  } finally {
    await page.evaluate(() => __qa.endReveals());
  }
}

/** Calls `look` at each stop through every list that has more than it renders, and puts the lists back as they were. */
export async function scrollThrough(session: PageSession, lists: List[], look: () => Promise<boolean>): Promise<Reach> {
  const long: List[] = [];
  for (const list of lists) if (await hasMore(session, list)) long.push(list);
  if (long.length === 0) return 'rendered';
  const until = Date.now() + LIMIT_MS;
  const each = async (some: List[], inner: () => Promise<Reach>): Promise<Reach> => {
    if (some.length === 0) return inner();
    const reaches: Reach[] = [];
    for (const list of some) if (!reaches.includes('enough')) reaches.push(await walk(session, list, until, inner));
    return (['enough', 'endless'] as const).find((one) => reaches.includes(one)) ?? 'whole';
  };
  // A grid may leave out columns as well as rows.
  const [across, down] = [long.filter(({ sideways }) => sideways), long.filter(({ sideways }) => !sideways)];
  return each(down, () => each(across, async () => ((await look()) ? 'enough' : 'whole')));
}
