import type { ContextPlan, Guarded, Policy, Site } from '../browser/guarded.js';
import type { SharedBrowser } from '../browser/chromium/shared-browser.js';
import type { Project } from '../project/project.js';
import type { Redactor } from '../redact/redactor.js';
import { Secrets, isReference } from './secrets/secrets.js';
import { mayGetCredentials, unsafeTransport } from '../browser/guard/trust.js';
import type { Config } from '../project/config/schema.js';

export interface LoginOptions {
  project: Project;
  browser: SharedBrowser;
  redactor: Redactor;
  signal: AbortSignal;
  onNotice: (text: string) => void;
}

/** What every part of a login works with. */
export interface LoginContext extends LoginOptions {
  secrets: Secrets;
  site: () => Promise<Site>;
}

type Opening = Partial<Pick<ContextPlan, 'policy' | 'emulation' | 'state' | 'trace'>>;

/** Opens a context: by default read-only, and with the config's own device and locale. */
export async function openContext(loginContext: LoginContext, opening: Opening): Promise<Guarded> {
  const { browser, guard, timeouts } = loginContext.project.config;
  const { allow, drop, logout } = guard;
  const readOnly: Policy = { writes: 'none', testsLogin: false, loginOrigins: [], allow, drop, logout };
  const site = await loginContext.site();
  loginContext.signal.throwIfAborted();
  return loginContext.browser.open({
    site,
    emulation: browser,
    policy: readOnly,
    timeouts: { actionMs: timeouts.action * 1000, navigationMs: timeouts.navigation * 1000 },
    ...opening,
  });
}

/** Lends a context, which is closed afterwards, or at once when the run is stopped. */
export async function withContext<T>(
  loginContext: LoginContext,
  opening: Opening,
  use: (guarded: Guarded) => Promise<T>,
): Promise<T> {
  const guarded = await openContext(loginContext, opening);
  const interrupt = (): void => void guarded.close().catch(() => {});
  loginContext.signal.addEventListener('abort', interrupt);
  try {
    loginContext.signal.throwIfAborted();
    return await use(guarded);
  } catch (error) {
    loginContext.signal.throwIfAborted();
    throw error;
  } finally {
    loginContext.signal.removeEventListener('abort', interrupt);
    await guarded.close();
  }
}

/** Where the app lives, with the secrets that it takes to reach it. */
async function readSite(config: Config, secrets: Secrets): Promise<Site> {
  const { baseUrl, insecureHosts, basicAuth } = config;
  const origins = [...new Set([baseUrl, ...config.origins].map((url) => new URL(url).origin))];
  const exposed = origins.find((origin) => !mayGetCredentials(origin, insecureHosts));
  if (exposed && (basicAuth || Object.keys(config.headers).length > 0)) throw unsafeTransport(exposed, 'plain HTTP');

  const site: Site = { baseUrl, origins, insecureHosts, headers: {} };
  for (const [name, source] of Object.entries(config.headers))
    site.headers[name] = isReference(source) ? await secrets.secret(source) : source;
  if (basicAuth)
    site.basicAuth = {
      username: await secrets.plain(basicAuth.username),
      password: await secrets.secret(basicAuth.password),
    };
  return site;
}

export function loginContextFor(options: LoginOptions, known?: Secrets): LoginContext {
  const { project, redactor, signal } = options;
  const secrets = known ?? new Secrets(redactor, { seconds: project.config.timeouts.secret, signal });
  let site: Promise<Site> | undefined;
  return { ...options, secrets, site: () => (site ??= readSite(project.config, secrets)) };
}
