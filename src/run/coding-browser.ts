import path from 'node:path';
import { loadLogin } from '../auth/state/state-file.js';
import type { Policy, SavedState, Site } from '../browser/guarded.js';
import { SharedBrowser } from '../browser/chromium/shared-browser.js';
import { UsageError } from '../errors.js';
import { Gateway } from '../gateway/gateway.js';
import { serveOverHttp } from '../gateway/http.js';
import type { ServedBrowser } from '../jobs/turn/turn.js';
import { AgentPageSession } from '../proof/session/agent-page-session.js';
import { Redactor } from '../redact/redactor.js';

const TIMEOUTS = { actionMs: 5000, navigationMs: 30_000, checkMs: 5000 };
const MAX_TOOL_CALLS = 1000;

/** A guarded browser for a coding job: signed in by a storageState file, and kept to that state's own hosts. */
export async function serveStateBrowser(
  { path: statePath, allowChanges }: { path: string; allowChanges: boolean },
  outputDir: string,
): Promise<ServedBrowser> {
  const state = (await loadLogin(statePath))?.state;
  const site = state && siteOf(state);
  if (!state || !site) {
    throw new UsageError(
      `${statePath} is not a storageState with a cookie or an origin in it.`,
      'Make one with `qa auth capture`.',
    );
  }

  const redactor = new Redactor();
  const browser = new SharedBrowser({ redactor });
  const serve = async (): Promise<ServedBrowser> => {
    const writes = allowChanges ? 'any' : 'none';
    const policy: Policy = { writes, testsLogin: false, loginOrigins: [], allow: [], drop: [], logout: [] };
    const guarded = await browser.open({ site, emulation: {}, state, policy, timeouts: TIMEOUTS });
    const session = await AgentPageSession.open(guarded, await guarded.context.newPage(), {
      checkMs: TIMEOUTS.checkMs,
      variables: {},
      redactor,
      screenshotPath: () => path.join(outputDir, `screenshot-${Date.now()}.jpg`),
    });
    const assignment = {
      criteria: [],
      variables: {},
      uploads: [],
      root: outputDir,
      allowEvaluate: false,
      beforeNavigation: (url: URL) => admit(url, state, site),
      maxToolCalls: MAX_TOOL_CALLS,
      timeouts: TIMEOUTS,
    };
    const gateway = new Gateway({ guarded, session, redactor, assignment });
    const endpoint = await serveOverHttp(gateway);
    return {
      url: endpoint.url,
      token: endpoint.token,
      redact: (text) => redactor.redact(text),
      async close() {
        endpoint.close();
        gateway.close();
        await guarded.close();
        await browser.close();
      },
    };
  };
  try {
    return await browser.despiteCrash(serve);
  } catch (error) {
    await browser.close();
    throw error;
  }
}

function siteOf({ cookies, origins, sessionStorage = {} }: SavedState): Site | undefined {
  const stored = [...origins.map(({ origin }) => origin), ...Object.keys(sessionStorage)];
  const baseUrl = stored[0] ?? (cookies[0] && `https://${cookies[0].domain.replace(/^\./, '')}`);
  return baseUrl ? { baseUrl, origins: stored, insecureHosts: [], headers: {} } : undefined;
}

/** A cookie names a host but no port or scheme, so such an origin becomes the app's when the job first opens it. */
function admit(url: URL, { cookies }: SavedState, { origins }: Site): void {
  const isCookieHost = cookies.some(({ domain }) =>
    domain.startsWith('.') ? `.${url.hostname}`.endsWith(domain) : url.hostname === domain,
  );
  if (isCookieHost && !origins.includes(url.origin)) origins.push(url.origin);
}
