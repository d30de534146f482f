import { SharedBrowser } from '../browser/chromium/shared-browser.js';
import { Redactor } from '../redact/redactor.js';
import type { LoginOptions } from './login-context.js';
import { Logins } from './logins.js';

/** Signs each role in, outside any run, and says where its login was saved. */
export async function* captureRoles(
  roles: string[],
  { byHand, ...options }: Omit<LoginOptions, 'browser' | 'redactor'> & { byHand?: boolean },
): AsyncGenerator<{ role: string } & ReturnType<Logins['describe']>> {
  const redactor = new Redactor();
  const [browser, headed] = [new SharedBrowser({ redactor }), new SharedBrowser({ redactor, headed: true })];
  const logins = new Logins({ ...options, browser, redactor });
  try {
    for (const role of roles) {
      await (byHand ? logins.captureByHand(role, headed) : logins.capture(role));
      yield { role, ...logins.describe(role) };
    }
  } finally {
    await logins.close();
    await Promise.all([browser.close(), headed.close()]);
  }
}
