import { isDeepStrictEqual } from 'node:util';
import type { Page } from 'playwright';
import { bounded } from '../browser/bounded.js';
import { resolveEmulation } from '../browser/chromium/emulation.js';
import type { Emulation, Guarded, Policy } from '../browser/guarded.js';
import type { LoginContext } from './login-context.js';
import { checkSignedIn, type LoginStatus } from './check/signed-in.js';
import { questionFor, tryState } from './check/saved-state.js';

export interface VisitPlan {
  emulation: Emulation;
  policy: Omit<Policy, 'loginOrigins'>;
  trace: boolean;
}

/** Opens a context with the cookies and storage that a visit had. `mayWrite`: as far as that visit's policy allows. */
export type Reopen = (policy: { mayWrite: boolean }) => Promise<Visit>;

/** One job's or replay's stay in the app. */
export interface Visit {
  guarded: Guarded;
  page: Page;
  /** Whether this visit's login still lives. It leaves `page` alone. */
  check(): Promise<LoginStatus['status']>;
  /** Undefined where two contexts must not hold this login at once. */
  copy(): Promise<Reopen | undefined>;
  close: Guarded['close'];
}

/** Whether the app looks as it did to whoever wrote `signedIn`. A phone may hide the marker, and a locale translate it. */
export function looksAsConfigured(loginContext: LoginContext, emulation: Emulation): boolean {
  const look = (each: Emulation): Emulation => ({
    ...resolveEmulation(each),
    timezone: '',
    geolocation: undefined,
    permissions: undefined,
  });
  return isDeepStrictEqual(look(emulation), look(loginContext.project.config.browser));
}

export async function checkVisit(
  loginContext: LoginContext,
  name: string,
  guarded: Guarded,
  emulation: Emulation,
): Promise<LoginStatus['status']> {
  const brief = !looksAsConfigured(loginContext, emulation);
  try {
    const finding = await guarded.internalPage((page) =>
      checkSignedIn(guarded, page, { ...questionFor(loginContext, name), brief }),
    );
    if (!brief || finding.status !== 'dead') return finding.status;
    const tried = await tryState(loginContext, name, await guarded.saveState());
    // The copy may have been given the successor of a single-use cookie.
    if (tried.status === 'alive') await guarded.context.addCookies(tried.state.cookies);
    return tried.status;
  } catch {
    loginContext.signal.throwIfAborted();
    // The context is gone, which says nothing about the login.
    return 'unreachable';
  }
}

/** A site without a login has only to be up. */
export async function checkPublicVisit(guarded: Guarded): Promise<LoginStatus['status']> {
  const answer = guarded.internalPage(async (page) => {
    const document = page.waitForResponse((response) => response.request().isNavigationRequest(), { timeout: 0 });
    const loading = page.goto(guarded.site.baseUrl, { waitUntil: 'commit' });
    const status = (await Promise.race([document, loading]))?.status() ?? 200;
    // Chromium loses a request to close a page that is just committing its document, or its own error page.
    await loading.catch(() => bounded(page.waitForURL(/^chrome-error:/, { waitUntil: 'commit' }), 1000));
    return status;
  });
  const status = await answer.catch(() => 503);
  return status < 500 && status !== 429 ? 'alive' : 'unreachable';
}
