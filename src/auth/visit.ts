import { isDeepStrictEqual } from 'node:util';
import type { Page } from 'playwright';
import { resolveEmulation } from '../browser/emulation.js';
import type { Emulation, Guarded, Policy } from '../browser/guarded.js';
import type { Setting } from './setting.js';
import { checkSignedIn, type Finding } from './signed-in.js';
import { questionFor, tryState } from './trial.js';

export interface VisitPlan {
  emulation: Emulation;
  policy: Omit<Policy, 'loginOrigins'>;
  trace: boolean;
}

/** One job's or replay's stay in the app. */
export interface Visit {
  guarded: Guarded;
  page: Page;
  /** Whether this visit's login still lives. It leaves `page` alone. */
  check(): Promise<Finding['status']>;
  close(tracePath?: string): Promise<void>;
}

/** Whether the app looks as it did to whoever wrote `signedIn`. A phone may hide the marker, and a locale translate it. */
export function looksAsConfigured(setting: Setting, emulation: Emulation): boolean {
  const look = (each: Emulation): Emulation => ({ ...resolveEmulation(each), timezone: '' });
  return isDeepStrictEqual(look(emulation), look(setting.project.config.browser));
}

export async function checkVisit(
  setting: Setting,
  name: string,
  guarded: Guarded,
  emulation: Emulation,
): Promise<Finding['status']> {
  const brief = !looksAsConfigured(setting, emulation);
  try {
    const finding = await guarded.aside((page) =>
      checkSignedIn(guarded, page, { ...questionFor(setting, name), brief }),
    );
    if (!brief || finding.status !== 'dead') return finding.status;
    const trial = await tryState(setting, name, await guarded.saveState());
    // The copy may have been given the successor of a single-use cookie.
    if (trial.status === 'alive') await guarded.context.addCookies(trial.state.cookies);
    return trial.status;
  } catch {
    setting.signal.throwIfAborted();
    // The context is gone, which says nothing about the login.
    return 'unreachable';
  }
}

/** A site without a login has only to be up. */
export async function checkPublicVisit(guarded: Guarded): Promise<Finding['status']> {
  const answer = guarded.aside(async (page) => {
    const document = page.waitForResponse((response) => response.request().isNavigationRequest(), { timeout: 0 });
    const loading = page.goto(guarded.site.baseUrl, { waitUntil: 'commit' });
    return (await Promise.race([document, loading]))?.status() ?? 200;
  });
  return (await answer.catch(() => 503)) < 500 ? 'alive' : 'unreachable';
}
