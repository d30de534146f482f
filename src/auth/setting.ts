import type { ContextPlan, Emulation, Guarded, Policy, SavedState, Site } from '../browser/guarded.js';
import type { SharedBrowser } from '../browser/shared-browser.js';
import type { Project } from '../project/project.js';
import type { Redactor } from '../redact/redactor.js';
import type { Secrets } from './secrets/secrets.js';

export interface LoginOptions {
  project: Project;
  browser: SharedBrowser;
  redactor: Redactor;
  signal: AbortSignal;
  onNotice: (text: string) => void;
}

/** What every part of a login works with. */
export interface Setting extends LoginOptions {
  secrets: Secrets;
  site: () => Promise<Site>;
}

export interface Opening {
  policy?: ContextPlan['policy'];
  emulation?: Emulation;
  state?: SavedState;
  trace?: boolean;
}

/** Opens a context: by default read-only, and with the config's own device and locale. */
export async function openContext(setting: Setting, opening: Opening): Promise<Guarded> {
  const { browser, guard, timeouts } = setting.project.config;
  const { allow, drop, logout } = guard;
  const readOnly: Policy = { writes: 'none', testsLogin: false, loginOrigins: [], allow, drop, logout };
  const site = await setting.site();
  setting.signal.throwIfAborted();
  return setting.browser.open({
    site,
    emulation: browser,
    policy: readOnly,
    timeouts: { actionMs: timeouts.action * 1000, navigationMs: timeouts.navigation * 1000 },
    ...opening,
  });
}

/** Lends a context, which is closed afterwards, or at once when the run is stopped. */
export async function withContext<T>(
  setting: Setting,
  opening: Opening,
  use: (guarded: Guarded) => Promise<T>,
): Promise<T> {
  const guarded = await openContext(setting, opening);
  const interrupt = (): void => void guarded.close().catch(() => {});
  setting.signal.addEventListener('abort', interrupt);
  try {
    setting.signal.throwIfAborted();
    return await use(guarded);
  } catch (error) {
    setting.signal.throwIfAborted();
    throw error;
  } finally {
    setting.signal.removeEventListener('abort', interrupt);
    await guarded.close();
  }
}
