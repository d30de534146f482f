import { setTimeout as sleep } from 'node:timers/promises';
import type { Request } from 'playwright';
import { bounded } from '../../browser/bounded.js';
import { SHORT_TIMER_MS } from '../../browser/readiness/settle.js';
import { shortUrl } from '../text/urls.js';
import type { PageState } from '../in-page/page-state.js';
import type { PageSession } from './page-session.js';
import { simulationOf } from '../simulation/simulation.js';

/** For the frame that announces the end of a fade, and the script that then removes what faded. */
const AFTER_FADE_MS = 50;

/** An interval on a busy page falls behind. */
const LATE_TURN_MS = 50;

/** Addresses of requests that may stay open by design. A name only spares a wait: see `unanswered`. */
const LONG_POLL =
  /(^|[^a-z])(long-?poll(ing)?|poll(ing)?|socket\.io|sockjs|signalr|comet|sse|stream|subscribe|hmr)([^a-z]|$)/i;

function openFor({ host, page }: PageSession, ms: number): { request: Request; since: number; mayPoll: boolean }[] {
  return host.requests.openIn(page).flatMap(({ request, since }) => {
    const { origin, pathname, search } = new URL(request.url());
    if (Date.now() - since < ms || !host.site.origins.includes(origin)) return [];
    return { request, since, mayPoll: LONG_POLL.test(pathname + search) };
  });
}

/** The requests to the app on which the page has waited for at least `ms`, less those that may be long polls. */
export function awaited(session: PageSession, ms = 0): Request[] {
  return openFor(session, ms).flatMap(({ request, mayPoll }) => (mayPoll ? [] : request));
}

/**
 * A request that may be bringing the page's data. What is named like a long poll is taken for one only on evidence: it
 * was answered and asked again, or the page has its rows without it and the last action did not ask for it.
 */
function unanswered(session: PageSession, ms: number, filled: boolean): Request | undefined {
  const pathOf = (url: string): string => url.split('?')[0]!;
  const [acted, loaded] = [session.since('action').time, session.since('load').time];
  return openFor(session, 0).find(({ request, since, mayPoll }) => {
    if (!mayPoll) return Date.now() - since >= ms;
    const isAskedFor = since >= acted && acted > loaded;
    const answers = session
      .events(isAskedFor ? 'action' : 'load')
      .filter((one) => one.type === 'response' && one.status < 300 && pathOf(one.url) === pathOf(request.url()));
    // Its own headers may have come, with the body still to follow.
    const own = session.host.requests.openIn(session.page).find((one) => one.request === request)?.answer ? 1 : 0;
    return answers.length <= own && (isAskedFor || !filled);
  })?.request;
}

/** An event stream that has sent nothing is taken for idle only where the page has its content without it. */
function silentStream(session: PageSession, state: PageState): string | undefined {
  const [acted, loaded] = [session.since('action').time, session.since('load').time];
  const lacksContent = state.hasEmptyList || !state.substantial;
  return state.eventStreams.find(
    ({ since, hasDelivered }) => !hasDelivered && (lacksContent || (!state.filled && since >= acted && acted > loaded)),
  )?.url;
}

/** Why nothing on the page says anything about a ticket, as when it is not the app's at all. */
export function outage(session: PageSession): string | undefined {
  if (session.options.signal?.aborted) return 'The run was stopped.';
  if (session.host.lost.aborted) return 'The page or the browser crashed.';
  if (session.page.isClosed()) return 'The tab was closed.';
  const status = session.host.requests.statusOf(session.page) ?? 0;
  return status >= 502 && status <= 504 ? `The app is not reachable: the page was answered with ${status}.` : undefined;
}

/** Waits for what the page has set in motion: its requests, then the timers that they and the action started. */
export async function calm(session: PageSession, deadline: number): Promise<void> {
  const { signal } = session.options;
  for (let round = 0; round < 3 && Date.now() < deadline; round++) {
    await session.ask(session.host.settle(session.page));
    while (awaited(session).length > 0 && Date.now() < deadline) await sleep(25, undefined, { signal });
    // A page that polls always has another timer, so only two in a row are followed.
    const timers = round < 2 ? await session.ask(session.page.evaluate(() => __qa.timers())) : [];
    const soon = timers.filter((time) => time < deadline);
    if (soon.length === 0) return;
    await sleep(Math.max(...soon) - Date.now() + 10, undefined, { signal });
  }
}

/** A page may learn what came of a write only when it next asks, so each of its intervals gets a turn after the last step. */
async function awaitPolls(session: PageSession, deadline: number): Promise<void> {
  const hasWritten = session
    .events('load')
    .some((one) => one.type === 'write' || (one.type === 'response' && one.own && one.method !== 'GET'));
  if (!hasWritten) return;
  const turns = await session.ask(session.page.evaluate((since) => __qa.nextTurns(since), session.steppedAt));
  const last = Math.max(...turns.filter((time) => time < deadline));
  if (last > Date.now()) await sleep(last - Date.now() + LATE_TURN_MS, undefined, { signal: session.options.signal });
}

/** As `calm`, where nothing was done to the page since it last settled. Most often there is then nothing to wait for. */
export async function stayCalm(session: PageSession, deadline: number): Promise<void> {
  const withinMs = Math.max(SHORT_TIMER_MS, deadline - Date.now());
  const isCalm = await session.ask(session.patience.isAsStepLeftIt(session.page, withinMs)).catch(() => false);
  if (isCalm) return;
  const isBusy = (): Promise<boolean> =>
    session.ask(session.page.evaluate(() => __qa.isCountingDown() || __qa.isWorkingOnInput()));
  while (Date.now() < deadline && (await isBusy().catch(() => false)))
    await sleep(50, undefined, { signal: session.options.signal });
  await awaitPolls(session, deadline);
  await calm(session, deadline);
}

/** Waits for the end of what is briefly fading in or out, and says whether there was any. */
export async function outlastFades(session: PageSession): Promise<boolean> {
  const outlast = async (longest: number): Promise<boolean> => {
    const fades = document.getAnimations().filter(({ playState, effect }) => {
      const isShort = playState === 'running' && Number(effect?.getComputedTiming().endTime) <= longest;
      return isShort && (effect as KeyframeEffect).getKeyframes().some((frame) => 'opacity' in frame);
    });
    await Promise.allSettled(fades.map(({ finished }) => finished));
    return fades.length > 0;
  };
  // The page may pause one for good.
  const fading = bounded(session.page.evaluate(outlast, SHORT_TIMER_MS), 4 * SHORT_TIMER_MS);
  if ((await session.ask(fading)) === false) return false;
  await sleep(AFTER_FADE_MS);
  return true;
}

export interface Readiness {
  /** What the page is still waiting for. */
  loading?: string;
  /** It says that content is to come, but is waiting for nothing that can be seen. */
  stalled?: string;
  /** An event stream was opened a moment ago, and may be about to bring content. It is worth a wait, and no more. */
  listening: boolean;
  /** Why what is absent from this page says nothing. */
  unloaded?: string;
  /** Nothing on it tells it from an error page. */
  bare: boolean;
  blank: boolean;
}

/** `patienceMs` is how long a request or local work must have lasted to count, so that steady polling does not. */
export async function readiness(session: PageSession, patienceMs: number): Promise<Readiness> {
  const { page, host } = session;
  const state = await session.ask(page.evaluate(() => __qa.pageState()));
  const stream = state.hasEmptyList ? host.requests.streamsIn(page)[0] : undefined;
  const request = unanswered(session, patienceMs, state.filled) ?? stream;
  const status = host.requests.statusOf(page) ?? 200;
  const shows = state.placeholder && `it shows ${state.placeholder}`;
  const silent = silentStream(session, state);
  const result: Readiness = {
    blank: state.blank,
    bare: !state.substantial,
    stalled: shows ?? (silent && `the event stream ${shortUrl(silent, host.site.baseUrl)} has sent nothing yet`),
    listening: state.eventStreams.some(
      ({ since, hasDelivered }) => !(hasDelivered && state.filled) && Date.now() - since < session.options.checkMs,
    ),
  };
  if (request) result.loading = `${request.method()} ${shortUrl(request.url(), host.site.baseUrl)} has no answer yet`;
  else if (!state.ready) result.loading = 'its document is not complete';
  else if ((state.localWorkMs ?? -1) >= patienceMs) result.loading = 'it is busy with its storage, a file or a key';
  else if (shows && state.timers.some((time) => time < Date.now() + 60_000)) result.loading = shows;
  if (page.url().startsWith('chrome-error:')) result.unloaded = 'the page could not be loaded';
  else if (status >= 400) result.unloaded = `the page was answered with ${status}`;
  else if (state.blank) result.unloaded = 'the page is blank';
  else if (state.denial) result.unloaded = `the page says "${state.denial}"`;
  return result;
}

/** A request for the page's data that did not succeed, so that content may be missing for that reason alone. */
export function missingData(session: PageSession): { refused?: string; failed?: string } {
  const failed = new Map<string, string>();
  let refused: string | undefined;
  for (const one of session.events('load')) {
    const where = 'url' in one ? shortUrl(one.url, session.host.site.baseUrl) : '';
    if (one.type === 'refusal' && !one.harmless && one.reason === 'write') {
      refused = `The guard refused ${one.method} ${where}, so content may be missing. Its rule: ${one.rule}`;
    }
    if (one.type === 'simulated') failed.set(where.split('?')[0]!, `a simulation failed the request for ${where}`);
    if (one.type !== 'response' && one.type !== 'requestFailed') continue;
    if (!one.own || one.method !== 'GET' || !/^(xhr|fetch|script)$/.test(one.resource)) continue;
    const path = where.split('?')[0]!;
    if (one.type === 'response' && one.status < 500) failed.delete(path);
    else failed.set(path, `the page's request for ${path} failed`);
  }
  if (simulationOf(session).held.length > 0) failed.set('', 'a simulation is holding a request back');
  return { refused, failed: [...failed.values()][0] };
}
