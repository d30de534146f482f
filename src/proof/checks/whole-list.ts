import type { Question, Seen } from '../in-page/read.js';
import type { PageSession } from '../session/page-session.js';
import { awaited } from '../session/readiness.js';
import { type AnyCheck, readAll, Unsure } from './kind.js';
import { inScreenOrder } from './screen-order.js';
import { listsFor, NO_END, type Reach, scrollThrough, scrollToReveal } from './scroll-through.js';

export interface WholeList {
  /** What a user can see by scrolling, in the order of the screen. */
  items: Seen[];
  /** What the target matches now, seen or not. Only these boxes are where they say. */
  rendered: Seen[];
  reach: Reach;
}

const results = new WeakMap<PageSession, { began: number; byKey: Map<string, unknown> }>();

/** A check looks again and again, but scrolls again only if the lists have changed. */
async function once<T extends { reach: Reach }>(
  session: PageSession,
  check: AnyCheck,
  { areItems, question }: { areItems: boolean; question?: Question },
  scroll: (lists: Awaited<ReturnType<typeof listsFor>>) => Promise<T>,
): Promise<T | undefined> {
  const keyOf = (lists: { signature: number }[]): string =>
    JSON.stringify([
      check,
      typeof check.target === 'function' && String(check.target),
      question,
      lists.map(({ signature }) => signature),
    ]);
  const lists = await listsFor(session, check, areItems);
  if (lists.length === 0) return undefined;
  if (results.get(session)?.began !== session.began.time)
    results.set(session, { began: session.began.time, byKey: new Map() });
  const { byKey } = results.get(session)!;
  if (byKey.has(keyOf(lists))) return byKey.get(keyOf(lists)) as T;
  const result = await scroll(lists);
  if (result.reach === 'rendered') return undefined;
  byKey.set(keyOf(await listsFor(session, check, areItems)), result);
  return result;
}

/** Adds the items of one stop. Those at a place that was read before take the place of what was read there. */
function merge(gathered: Seen[], fresh: Seen[]): Seen[] {
  const CELL = 8;
  const keyOf = ({ place }: Seen, shift = 0): string =>
    `${Math.round(place!.x / CELL)} ${Math.round(place!.y / CELL) + shift}`;
  const stuckKey = ({ box, texts }: Seen): string => JSON.stringify([box, texts]);
  const taken = new Set(fresh.flatMap((one) => [-1, 0, 1].map((shift) => keyOf(one, shift))));
  const stuck = new Set(gathered.filter(({ place }) => place!.sticks).map(stuckKey));
  const news = fresh.filter((one) => !one.place!.sticks || !stuck.has(stuckKey(one)));
  const isRead = (one: Seen): boolean =>
    taken.has(keyOf(one)) && !(one.place!.sticks && fresh.some((other) => stuckKey(other) === stuckKey(one)));
  return [...gathered.filter((one) => !isRead(one)), ...news];
}

/** Reads a check's items, scrolling through a virtualised or endless list until its end, or until `isEnough`. */
export async function readWhole(
  session: PageSession,
  check: AnyCheck,
  asked: Question = {},
  isEnough: (items: Seen[]) => boolean = () => false,
): Promise<WholeList> {
  const question = { ...asked, place: true };
  const seenIn = (all: Seen[]): Seen[] => all.filter(({ visible }) => visible);
  const whole = await once(session, check, { areItems: true, question }, async (lists) => {
    let items: Seen[] = [];
    const reach = await scrollThrough(session, lists, async () => {
      items = merge(items, seenIn(await readAll(session, check, question)));
      return isEnough(items);
    });
    return { items, reach };
  });
  let revealed: Seen[] = [];
  if (!whole)
    await scrollToReveal(session, async () => {
      revealed = merge(revealed, seenIn(await readAll(session, check, question)));
      return false;
    });
  const rendered = await readAll(session, check, question);
  const items = whole?.items ?? (revealed.length > 0 ? merge(revealed, seenIn(rendered)) : seenIn(rendered));
  return { items: inScreenOrder(items), rendered, reach: whole?.reach ?? 'rendered' };
}

/** Looks for something in the parts of a page that show only once they are scrolled to. */
export async function findByRevealing(
  session: PageSession,
  find: () => Promise<string | undefined>,
): Promise<string | undefined> {
  let found: string | undefined;
  await scrollToReveal(session, async () => (found = await find()) !== undefined);
  return found && `${found}, after scrolling to it`;
}

/** Looks for something among the items that lists have not rendered. Throws an `Unsure` if it may lie further on. */
export async function findByScrolling(
  session: PageSession,
  check: AnyCheck,
  areItems: boolean,
  find: () => Promise<string | undefined>,
): Promise<string | undefined> {
  // What is expected may be on its way.
  if (check.notice || (!check.not && awaited(session).length > 0)) return undefined;
  const result = await once(session, check, { areItems }, async (lists) => {
    let found: string | undefined;
    const reach = await scrollThrough(session, lists, async () => (found = await find()) !== undefined);
    return { found, reach };
  });
  if (result?.reach === 'endless') throw new Unsure(NO_END);
  return result?.found ? `${result.found}, after scrolling through the list` : findByRevealing(session, find);
}
