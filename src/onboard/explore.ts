// Tries an app as a run would, to learn what its config must say.
import type { Page } from 'playwright';
import { readCredential, roleNamed } from '../auth/sign-in/credentials.js';
import { survey } from '../auth/form/controls.js';
import { findLoginForm } from '../auth/form/recognise.js';
import { LoginPage } from '../auth/sign-in/login-page.js';
import { withContext, type LoginContext } from '../auth/login-context.js';
import { checkSignedIn, showsMarker, type SignedIn } from '../auth/check/signed-in.js';
import type { SavedState } from '../browser/guarded.js';
import { EnvironmentError } from '../errors.js';
import { browse, linger, refusedRules } from './browse.js';
import { candidateMarkers, lookAt, type Marker, type Sights } from './markers.js';

export interface Findings {
  /** The page that the example ticket is about, and what it showed. */
  url: string;
  sights: Sights;
  /** Rules for the requests that the guard refused while pages were only read. */
  rules: string[];
  /** Those of them without which the first page shows no sign of the login. */
  needed: string[];
  signedIn?: SignedIn;
  usedCode?: boolean;
  /** A site that was called public asks for a password. */
  showsLogin?: boolean;
}

/** Path, query and fragment, less what belongs to one login. */
function placeOf(href: string): string {
  const { pathname, searchParams, hash } = new URL(href);
  const kept = [...searchParams].filter(
    ([name, value]) => !/code|state|token|session|ticket|sid/i.test(name) && value.length < 20,
  );
  const query = new URLSearchParams(kept).toString();
  return `${pathname.replace(/;.*/, '')}${query && `?${query}`}${/^#!?\/[\w/-]*$/.test(hash) ? hash : ''}`;
}

export function explorePublic(loginContext: LoginContext): Promise<Findings> {
  return withContext(loginContext, {}, async (guarded) => {
    const { baseUrl } = guarded.site;
    const page = await guarded.context.newPage();
    const response = await page.goto(baseUrl).catch(() => undefined);
    if (!response?.ok())
      throw new EnvironmentError(
        `${baseUrl} ${response ? `answers ${response.status()}` : 'leads to another site'}, so it is not public.`,
        'Name its login with --item, or with --username and --password. For HTTP basic auth, see qa init --help.',
      );
    await linger(guarded, page);
    const showsLogin = Boolean(findLoginForm(await survey(page))?.password);
    const [url, sights] = [placeOf(page.url()), await lookAt(page)];
    await browse(guarded, page);
    return { url, sights, showsLogin, rules: refusedRules(guarded), needed: [] };
  });
}

/** Signs in once, and finds something that this login sees and a signed-out visitor does not. */
export async function exploreSignedIn(
  loginContext: LoginContext,
  name: string,
  wish: Partial<SignedIn>,
): Promise<Findings> {
  await readCredential(loginContext, name, 'password');
  const username = roleNamed(loginContext, name).username && (await readCredential(loginContext, name, 'username'));
  return withContext(loginContext, { policy: 'capture' }, async (guarded) => {
    const login = new LoginPage(loginContext, name, guarded);
    let tried = '';
    const confirm = async (): Promise<Findings | undefined> => {
      const { page } = login;
      if (findLoginForm(await survey(page))) return undefined;
      if (wish.url && !tried)
        await page.goto(new URL(wish.url, guarded.site.baseUrl).href).then(() => guarded.settle(page));
      const sights = await lookAt(page).catch(() => undefined);
      if (!sights) return undefined;
      const guessed = candidateMarkers(sights, username).filter(
        (each) => !loginContext.redactor.contains(JSON.stringify(each)),
      );
      const candidates = (wish.text ?? wish.selector) ? [{ text: wish.text, selector: wish.selector }] : guessed;
      const url = wish.url ?? placeOf(page.url());
      const state = await guarded.saveState();
      const key = JSON.stringify([url, candidates, state]);
      if (key === tried) return undefined;
      tried = key;
      return tryMarkers(loginContext, url, await unseenSignedOut(loginContext, url, candidates), state, page);
    };

    try {
      await login.open();
      const findings = await login.drive(confirm);
      if (findings) return { ...findings, usedCode: login.typist.readCode };
      if (!login.typist.spent)
        throw login.noForm(
          'Name the page of the form with --login-url. For an unusual form, write login.steps: see docs/logins.md.',
        );
      throw login.wasRefused || !tried
        ? new EnvironmentError('The login was refused.', 'Check the user name and password. They were sent once.')
        : new EnvironmentError(
            'After the login, nothing was found that only a signed-in user sees.',
            'Name such a page and text with --signed-in-url and --signed-in-text.',
          );
    } catch (error) {
      loginContext.signal.throwIfAborted();
      throw await login.explain(error);
    }
  });
}

async function shownOn(page: Page, url: string, markers: Marker[]): Promise<Marker[]> {
  const shown = await Promise.all(markers.map((marker) => showsMarker(page, { url, ...marker })));
  return markers.filter((_, index) => shown[index]);
}

async function unseenSignedOut(loginContext: LoginContext, url: string, candidates: Marker[]): Promise<Marker[]> {
  if (!candidates[0]) return [];
  const question = { signedIn: { url, ...candidates[0] }, timeouts: loginContext.project.config.timeouts };
  return withContext(loginContext, {}, async (guarded) => {
    const page = await guarded.context.newPage();
    await checkSignedIn(guarded, page, question);
    const seen = await shownOn(page, url, candidates);
    return candidates.filter((marker) => !seen.includes(marker));
  });
}

/** Picks the best marker that is there again in a context like a job's, which a one-off message is not. */
async function tryMarkers(
  loginContext: LoginContext,
  url: string,
  markers: Marker[],
  state: SavedState,
  first: Page,
): Promise<Findings | undefined> {
  if (!markers[0]) return undefined;
  const question = { signedIn: { url, ...markers[0] }, timeouts: loginContext.project.config.timeouts };
  return withContext(loginContext, { state }, async (guarded) => {
    const page = await guarded.context.newPage();
    const finding = await checkSignedIn(guarded, page, question);
    const [held] = finding.status === 'alive' || finding.byAbsence ? await shownOn(page, url, markers) : [];
    const needed = held ? [] : refusedRules(guarded);
    const [marker] = held ? [held] : needed.length > 0 ? await shownOn(first, url, markers) : [];
    if (!marker) return undefined;
    await linger(guarded, page);
    const sights = await lookAt(held ? page : first);
    await browse(guarded, page);
    return { url, sights, signedIn: { url, ...marker }, rules: refusedRules(guarded), needed };
  });
}
