import { setTimeout as sleep } from 'node:timers/promises';
import type { Frame, Locator, Page } from 'playwright';
import { loadedFrames } from '../../browser/chromium/frames.js';
import type { BrowserEvent, Guarded, Refusal } from '../../browser/guarded.js';
import { LOADING_SIGNS } from '../../browser/readiness/signs.js';
import { offTrace } from '../../browser/trace/off-trace.js';
import { EnvironmentError, messageOf } from '../../errors.js';
import { escapeRegExp } from '../../escape-regexp.js';
import type { Config, Role } from '../../project/config/schema.js';
import { survey } from '../form/controls.js';
import { findLoginForm, findOpeners } from '../form/recognise.js';
import { LOG_OUT } from '../form/wording.js';
import { PageLoad } from './page-load.js';

export type SignedIn = Role['signedIn'];

export interface LoginStatus {
  status: 'alive' | 'dead' | 'unreachable';
  /** What was seen, as the end of a sentence. */
  seen: string;
  /** The page did not look signed out: it merely lacked what a signed-in user sees. */
  byAbsence?: boolean;
  /** The app's own writes that the guard refused while the page loaded. */
  refused: Refusal[];
}

export interface SignedInQuery {
  signedIn: SignedIn;
  timeouts: Config['timeouts'];
  /** Does not wait for a page that is quiet, as the caller has another way to find out. */
  brief?: boolean;
}

/** How long a sign of being signed out must last. Many pages show one for a moment while they start. */
const CONFIRM_MS = { loginForm: 400, hint: 1500 };

export function describeMarker({ text, selector }: SignedIn): string {
  return [text && `"${text}"`, selector].filter(Boolean).join(' in ');
}

/** Runs in the page. */
function bodyText(): { shown: string; hasShadow: boolean } {
  const { body } = document;
  return {
    shown: body?.checkVisibility({ visibilityProperty: true }) && innerWidth > 0 ? body.innerText : '',
    hasShadow: [...document.querySelectorAll('*')].some((element) => element.shadowRoot),
  };
}

/** Whether the page, as it is now, shows what only a signed-in user sees. */
export async function showsMarker(page: Page, { text, selector }: SignedIn): Promise<boolean> {
  // On word boundaries: "Signed in as Admin" must not hold for "Signed in as Administrator".
  const literal = escapeRegExp((text ?? '').trim()).replace(/\s+/g, '\\s+');
  const words = new RegExp(`${/^\w/.test(literal) ? '\\b' : ''}${literal}${/\w$/.test(literal) ? '\\b' : ''}`, 'i');
  const shows = async (frame: Frame): Promise<boolean> => {
    // The usual case needs no locator, for which Playwright sends its large selector engine into each document.
    if (!selector) {
      const { shown, hasShadow } = await frame.evaluate(bodyText);
      if (words.test(shown) || !hasShadow) return words.test(shown);
    }
    const holders: Locator = frame.locator(selector ?? 'body').filter({ visible: true });
    if (!text) return (await holders.count()) > 0;
    if ((await holders.allInnerTexts()).some((shown) => words.test(shown))) return true;
    // innerText stops at shadow roots.
    const matches = frame.locator(selector ?? 'html').getByText(words);
    return (await matches.filter({ visible: true }).count()) > 0;
  };
  const tolerate = (error: unknown): false => {
    if (!/while parsing|Unknown engine|not a valid selector/.test(messageOf(error))) return false;
    throw new EnvironmentError(`signedIn.selector, ${selector}, is not a selector.`, 'Correct it in .qa/config.yaml.');
  };
  return (await Promise.all(loadedFrames(page).map((frame) => shows(frame).catch(tolerate)))).includes(true);
}

/** The writes that the guard refused, and that a page could depend on. */
export function refusedWrites(log: readonly BrowserEvent[]): Refusal[] {
  return log
    .filter((event) => event.type === 'refusal')
    .filter(({ reason, harmless }) => reason === 'write' && !harmless);
}

/** Loads the role's `signedIn` page and says whether the login lives. Only the marker ever proves that it does. */
export async function checkSignedIn(guarded: Guarded, page: Page, question: SignedInQuery): Promise<LoginStatus> {
  const { site, log } = guarded;
  const mark = log.length;
  const load = new PageLoad(guarded.requests, page, (url) => site.origins.includes(new URL(url).origin));
  try {
    const finding = await offTrace(page, () => watch(guarded, page, load, question));
    return { ...finding, refused: refusedWrites(log.slice(mark)) };
  } finally {
    load.stop();
  }
}

async function watch(
  guarded: Guarded,
  page: Page,
  load: PageLoad,
  { signedIn, timeouts, brief }: SignedInQuery,
): Promise<Omit<LoginStatus, 'refused'>> {
  const url = new URL(signedIn.url, guarded.site.baseUrl).href;
  // The guard stops a signed-out page on its way to an identity provider, or to the logout that tidies up.
  const sentAway = (): string | undefined =>
    load.route.find(
      (step) => !guarded.site.origins.includes(new URL(step).origin) || LOG_OUT.test(new URL(step).pathname),
    );
  const leadsAway = (): Omit<LoginStatus, 'refused'> => ({
    status: 'dead',
    seen: `leads to ${sentAway()?.split('?')[0]}`,
  });
  const deadline = Date.now() + timeouts.navigation * 1000;
  try {
    await page.goto(url, { waitUntil: 'commit' });
  } catch (error) {
    if (sentAway()) return leadsAway();
    if (load.status === 401 || load.status === 403) return { status: 'dead', seen: `answers ${load.status}` };
    const [reason] = messageOf(error).split('\n', 1);
    if (!/interrupted by another navigation/.test(messageOf(error)))
      return { status: 'unreachable', seen: `did not load (${load.trouble ?? reason!.replace(/^page\.goto: /, '')})` };
  }

  const patience = brief ? 0 : timeouts.check * 2000;
  let look = '';
  let since = Date.now();
  while (!page.isClosed() && !guarded.lost.aborted) {
    // Settled first, as a page may show a remembered name before the server has turned its token down.
    await settleOrSteady(guarded, page, load, signedIn);
    if (load.status >= 500 || load.status === 429) return { status: 'unreachable', seen: `answers ${load.status}` };
    if (await showsMarker(page, signedIn)) return { status: 'alive', seen: `shows ${describeMarker(signedIn)}` };

    const sign = sentAway() ? 'loginForm' : await signOfSignedOut(page, load);
    const loading = !sign && (await looksUnfinished(page));
    const now = `${page.url()} ${sign} ${loading} ${load.awaited}`;
    if (now !== look) [look, since] = [now, Date.now()];
    const overdue = Date.now() > deadline;
    // A request may be slow, or a long poll that never ends.
    const needed = sign && !load.awaited ? Math.min(CONFIRM_MS[sign], patience) : patience;
    const waitsForMore = !sign && (load.awaited || (loading && !brief && !load.trouble && !wasRefused(guarded)));
    if (overdue || (!waitsForMore && Date.now() - since >= needed)) {
      if (await showsMarker(page, signedIn)) continue;
      if (load.trouble && !load.unauthorized) return { status: 'unreachable', seen: `failed (${load.trouble})` };
      if (sentAway()) return leadsAway();
      if (sign) return { status: 'dead', seen: sign === 'loginForm' ? 'shows a login form' : 'looks signed out' };
      if (waitsForMore && (load.awaited || loading))
        return { status: 'unreachable', seen: `was still loading after ${timeouts.navigation} s` };
      const answer = load.status >= 400 ? `answers ${load.status} and ` : '';
      return { status: 'dead', seen: `${answer}does not show ${describeMarker(signedIn)}`, byAbsence: true };
    }
    await sleep(100);
  }
  return { status: 'unreachable', seen: 'could not be seen, as the browser was closed' };
}

/** Some pages never fall quiet. For those it is enough that the marker stays while no answer is awaited. */
export async function settleOrSteady(guarded: Guarded, page: Page, load: PageLoad, signedIn: SignedIn): Promise<void> {
  const settled = guarded.settle(page).then(() => true);
  let steadyLooks = 0;
  while (steadyLooks < 3 && !(await Promise.race([settled, sleep(200, false)])))
    steadyLooks = !load.awaitsData && (await showsMarker(page, signedIn)) ? steadyLooks + 1 : 0;
}

const wasRefused = ({ log }: Guarded): boolean => log.some((entry) => entry.type === 'refusal' && !entry.harmless);

async function signOfSignedOut(page: Page, load: PageLoad): Promise<keyof typeof CONFIRM_MS | undefined> {
  const screens = await survey(page);
  if (load.status === 401 || findLoginForm(screens)) return 'loginForm';
  const offersLogout = screens.some(({ controls }) => controls.some(({ label }) => LOG_OUT.test(label)));
  if (offersLogout) return undefined;
  return load.status === 403 || findOpeners(screens).length > 0 ? 'hint' : undefined;
}

/** Blank, or showing a spinner: a script may still be at work with nothing on the network. */
function looksUnfinished(page: Page): Promise<boolean> {
  return page
    .evaluate(({ words, busy, spinners }) => {
      const text = document.body.innerText.trim();
      const shown = [...document.querySelectorAll(`${busy},${spinners}`)].some((element) => element.checkVisibility());
      const placeholder = text.length < 200 && new RegExp(`^$|${words}`, 'i').test(text);
      return document.readyState === 'loading' || placeholder || shown;
    }, LOADING_SIGNS)
    .catch(() => true);
}
