import { afterAll, onTestFinished, vi } from 'vitest';
import type { ShopOptions } from '../../fixtures/shop/options.js';
import { startShop } from '../../fixtures/shop/shop.js';
import { Logins } from '../../src/auth/logins.js';
import { SharedBrowser } from '../../src/browser/chromium/shared-browser.js';
import { configSchema } from '../../src/project/config/schema.js';
import { Redactor } from '../../src/redact/redactor.js';
import { scratch } from '../support/scratch.js';

export const redactor = new Redactor();
export const browser = new SharedBrowser({ redactor });
afterAll(() => browser.close());

export const READ_ONLY = {
  emulation: {},
  policy: { writes: 'none' as const, testsLogin: false, allow: [], drop: [], logout: [] },
  trace: false,
};
export const TESTS_LOGIN = { ...READ_ONLY, policy: { ...READ_ONLY.policy, testsLogin: true } };

export const ADMIN = {
  username: 'admin@shop.test',
  password: 'env:QA_TEST_PASSWORD',
  login: { url: '/login' },
  signedIn: { url: '/account', text: 'Signed in as Admin' },
};

export function setEnv(variables: Record<string, string>) {
  for (const [name, value] of Object.entries(variables)) vi.stubEnv(name, value);
  onTestFinished(() => void vi.unstubAllEnvs());
}

/** One run's logins. Two with the same `root` are two runs in one project. */
export function startLogins(config: object, root = scratch(), signal = new AbortController().signal) {
  const notices: string[] = [];
  const project = { root, config: configSchema.parse(config) };
  const logins = new Logins({ project, browser, redactor, signal, onNotice: (text) => notices.push(text) });
  onTestFinished(() => logins.close());
  return { logins, notices, root, file: `${root}/.qa/auth/admin.storageState.json` };
}

export async function shopLogins(options: ShopOptions = {}, role: object = {}, rest: object = {}) {
  const shop = await startShop(options);
  onTestFinished(() => shop.close());
  setEnv({ QA_TEST_PASSWORD: shop.accounts.admin.password, QA_TEST_SEED: shop.accounts.admin.totpSecret });
  const config = { baseUrl: shop.url, roles: { admin: { ...ADMIN, ...role } }, ...rest };
  return { shop, config, ...startLogins(config) };
}

/** The message and remedy of a failure, as the command line prints them. */
export async function failureOf(work: Promise<unknown>) {
  const error = await work.then(
    () => Promise.reject(new Error('It did not fail.')),
    (thrown) => thrown,
  );
  if (error.exitCode === undefined) throw error;
  return `exit ${error.exitCode}: ${error.message}\n${error.remedy}`;
}
