import { existsSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import type { Browser, BrowserContext } from '@playwright/test';
import type { SavedState } from '../../browser/guarded.js';
import { seedSession } from '../../browser/storage/storage-script.js';
import { callOf } from '../../browser/chromium/target-session.js';
import { statePathFor } from '../../auth/state/state-path.js';
import { isTrustedHost, mayGetCredentials } from '../../browser/guard/trust.js';
import { type Settings, valueOf } from './settings.js';

export function originsOf(baseUrl: string, settings: Settings): string[] {
  const others = process.env.QA_ORIGINS?.split(/[\s,]+/).filter(Boolean) ?? settings.origins;
  return [...new Set([baseUrl, ...others].map((url) => new URL(url).origin))];
}

export function basicAuthOf({ basicAuth }: Settings): { username: string; password: string } | undefined {
  return basicAuth && { username: valueOf(basicAuth.username), password: valueOf(basicAuth.password) };
}

/**
 * Adds the secret headers to requests for the app's origins, until the returned function is called. Playwright's own
 * ways of doing so would also send them to wherever the app redirects.
 */
export async function sendSecrets(browser: Browser, baseUrl: string, settings: Settings): Promise<() => Promise<void>> {
  const { insecureHosts } = settings;
  const added = Object.fromEntries(
    Object.entries(settings.headers).map(([name, source]) => [name.toLowerCase(), valueOf(source)]),
  );
  const auth = basicAuthOf(settings);
  if (!auth && Object.keys(added).length === 0) return () => Promise.resolve();
  const origins = originsOf(baseUrl, settings);
  // Where the base URL may have a bad certificate, Playwright checks no other host's either.
  const isSafe = isTrustedHost(baseUrl, insecureHosts) ? isTrustedHost : mayGetCredentials;
  const exposed = origins.find((origin) => !isSafe(origin, insecureHosts));
  if (exposed)
    throw new Error(
      `Secrets would go to ${exposed} unprotected. Use HTTPS, or list it under insecureHosts and export again.`,
    );
  const basic = auth && {
    authorization: `Basic ${Buffer.from(`${auth.username}:${auth.password}`).toString('base64')}`,
  };
  const session = await browser.newBrowserCDPSession();
  session.on('Fetch.requestPaused', ({ requestId, request }) => {
    const own = Object.fromEntries(Object.entries(request.headers).map(([name, value]) => [name.toLowerCase(), value]));
    // The browser adds cookies after this point.
    const all = Object.entries({ ...basic, ...own, ...added }).filter(([name]) => name !== 'cookie');
    const headers = all.map(([name, value]) => ({ name, value }));
    session.send('Fetch.continueRequest', { requestId, headers }).catch(() => undefined);
  });
  await session.send('Fetch.enable', { patterns: origins.map((origin) => ({ urlPattern: `${origin}/*` })) });
  return () => session.detach();
}

/** The login that was saved for QA_BASE_URL, if there is one. */
export function savedLoginAt(usualFile: string): string {
  return [statePathFor(usualFile)].find(existsSync) ?? usualFile;
}

export async function readLogin(file: string, role: string): Promise<SavedState> {
  try {
    return JSON.parse(await readFile(file, 'utf8')) as SavedState;
  } catch {
    throw new Error(
      `${file} holds no login. Run \`qa auth capture ${role}\`, or save a Playwright storageState there.`,
    );
  }
}

export async function restoreLogin(
  context: BrowserContext,
  { cookies, origins, sessionStorage }: SavedState,
): Promise<void> {
  await context.setStorageState({ cookies, origins });
  for (const [origin, items] of Object.entries(sessionStorage ?? {})) {
    await context.addInitScript(callOf(seedSession, origin, items));
  }
}

/** On a login page, every "not there" check would hold and every other would fail. */
export async function confirmLogin(
  context: BrowserContext,
  baseUrl: string,
  role: string,
  settings: Settings,
): Promise<void> {
  const { url, text, selector } = settings.roles[role]!.signedIn;
  const page = await context.newPage();
  try {
    await page.goto(new URL(url, baseUrl).href, { timeout: settings.timeouts.navigation * 1000 });
    const marker = page.locator(selector ?? 'body', { hasText: text }).filter({ visible: true });
    await marker
      .first()
      .waitFor({ timeout: 3000 * settings.timeouts.check })
      .catch(() => {
        throw new Error(`The saved login of ${role} has ended. Run \`qa auth capture ${role}\`.`);
      });
  } finally {
    await page.close();
  }
}
