import { setTimeout as sleep } from 'node:timers/promises';
import type { SharedBrowser } from '../../browser/chromium/shared-browser.js';
import { EnvironmentError } from '../../errors.js';
import { survey } from '../form/controls.js';
import { findLoginForm } from '../form/recognise.js';
import { LoginPage } from './login-page.js';
import { withContext, type LoginContext } from '../login-context.js';
import type { FreshLogin } from './sign-in.js';
import { checkFailure, tryState, type StateCheck } from '../check/saved-state.js';

const LIMIT_MINUTES = 10;

/** Lets a person sign in, in a window of `headed`. The checks run out of sight, in the usual browser. */
export function signInByHand(loginContext: LoginContext, name: string, headed: SharedBrowser): Promise<FreshLogin> {
  return withContext({ ...loginContext, browser: headed }, { policy: 'capture' }, async (guarded) => {
    const { context } = guarded;
    const login = new LoginPage(loginContext, name, guarded);
    await login.open();
    login.typist.transport.clear(login.page.url());
    loginContext.onNotice(
      `Sign in as "${name}" in the browser window. It closes by itself once the login is confirmed.`,
    );

    const deadline = Date.now() + LIMIT_MINUTES * 60_000;
    let looked = '';
    let tried: StateCheck | undefined;
    while (context.pages().length > 0 && Date.now() < deadline) {
      const { page } = login;
      login.checkTransport();
      await guarded.settle(page);
      const screens = await survey(page);
      // Reading the whole state makes a tab flash, so it waits until the form is gone and something has changed.
      const now = JSON.stringify([
        screens.map(({ url, headings, controls }) => [url, headings, controls.length]),
        await context.cookies().catch(() => []),
      ]);
      if (now !== looked && login.isApp(page.url()) && !findLoginForm(screens)) {
        const unused = await guarded.saveState().catch(() => undefined);
        if (unused) {
          looked = now;
          tried = await tryState(loginContext, name, unused);
          if (tried.status === 'alive') return { state: tried.state, unused, loginOrigins: login.loginOrigins };
        }
      }
      await sleep(300, undefined, { signal: loginContext.signal });
    }
    const ending = context.pages().length > 0 ? `${LIMIT_MINUTES} minutes passed` : 'The window was closed';
    const lead = `${ending} before the login of "${name}" was confirmed`;
    const remedy = `Try again. If you were signed in, check roles.${name}.signedIn in .qa/config.yaml.`;
    throw tried ? checkFailure(loginContext, name, tried, lead, remedy) : new EnvironmentError(`${lead}.`, remedy);
  });
}
