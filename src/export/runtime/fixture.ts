import path from 'node:path';
import { test as base, type TestType } from '@playwright/test';
import { isTrustedHost } from '../../browser/guard/trust.js';
import { callOf } from '../../browser/chromium/target-session.js';
import { showNotificationsGranted } from '../../browser/permissions.js';
import { severalUsers } from '../../browser/several-users.js';
import { Player } from '../../proof/recording/player.js';
import { type Host, PageSession } from '../../proof/session/page-session.js';
import { builtInVariables, type Variables } from '../../proof/text/variables.js';
import { basicAuthOf, confirmLogin, originsOf, readLogin, restoreLogin, savedLoginAt, sendSecrets } from './access.js';
import { SpecRunner } from './spec-runner.js';
import { runHook } from './hooks.js';
import { beginMail } from './mail.js';
import { plainHost } from './plain-host.js';
import type { Settings, TicketSettings } from './settings.js';

export { partly, underHeader } from '../../proof/locators/locate.js';

interface Fixtures {
  ticket: TicketSettings;
  qa: SpecRunner;
}

const confirmed = new Set<string>();

function baseUrlFrom(configured: string | undefined): string {
  const baseUrl = process.env.QA_BASE_URL || configured;
  if (!baseUrl) throw new Error("Set QA_BASE_URL, or use.baseURL in Playwright's config, to the app's address.");
  return baseUrl;
}

/** Playwright's `test`, with a `qa` fixture that is signed in, and set up as the spec's `ticket` option says. */
export function testWith(settings: Settings): TestType<Fixtures, object> {
  const { timeouts } = settings;
  return base.extend<Fixtures>({
    ticket: [{ id: '' }, { option: true }],
    ignoreHTTPSErrors: ({ baseURL }, use) => use(isTrustedHost(baseUrlFrom(baseURL), settings.insecureHosts)),
    // WebSockets get basic auth only from here.
    httpCredentials: ({ baseURL }, use) => {
      const auth = basicAuthOf(settings);
      return use(auth && { ...auth, origin: new URL(baseUrlFrom(baseURL)).origin });
    },
    qa: async ({ browser, context, baseURL, timezoneId, permissions, ticket }, use, testInfo) => {
      // Every step, check and hook has a limit of its own.
      testInfo.setTimeout(0);
      const baseUrl = baseUrlFrom(baseURL);
      const root = path.resolve(process.env.QA_ROOT || path.join(path.dirname(testInfo.file), settings.root));
      const { role } = ticket;
      const users = ticket.roles ?? [role ?? 'anonymous'];
      const hosts = new Map<string, Host>();
      const loginOf = (name: string): string => savedLoginAt(path.join(root, settings.roles[name]!.state));
      const stateFile = role && loginOf(role);
      const env = { QA_BASE_URL: baseUrl, QA_STORAGE_STATE: stateFile, QA_TICKET: ticket.id };
      const place = { root, env, seconds: timeouts.hook };
      const stopSending = await sendSecrets(browser, baseUrl, settings);
      let variables: Variables = builtInVariables(timezoneId);
      let owesTeardown = false;
      try {
        for (const name of users) {
          const own = hosts.size === 0 ? context : await browser.newContext();
          hosts.set(name, await plainHost(own, { baseUrl, origins: originsOf(baseUrl, settings) }));
          if (permissions?.includes('notifications')) await own.addInitScript(callOf(showNotificationsGranted));
          own.setDefaultTimeout(timeouts.action * 1000);
          own.setDefaultNavigationTimeout(timeouts.navigation * 1000);
          if (!role || !Object.hasOwn(settings.roles, name)) continue;
          await restoreLogin(own, await readLogin(loginOf(name), name));
          if (ticket.confirmsLogin === false || confirmed.has(name)) continue;
          await confirmLogin(own, baseUrl, name, settings);
          confirmed.add(name);
        }
        const host = hosts.size > 1 ? severalUsers(hosts) : hosts.get(users[0]!)!;
        const mail = await beginMail(settings, users, variables.unique!);
        variables = { ...variables, ...mail.variables };
        owesTeardown = true;
        if (ticket.setup) variables = { ...variables, ...(await runHook(ticket.setup, variables, place)) };
        const options = { checkMs: timeouts.check * 1000, variables, redactor: { redact: (text: string) => text } };
        const session = new PageSession(host, await context.newPage(), { ...options, mailbox: mail.open(variables) });
        await session.attach();
        const credential = (): Promise<string> => Promise.reject(new Error('Exported specs have no credentials.'));
        await use(
          new SpecRunner(
            session,
            new Player(session, { root, credential, actionMs: timeouts.action * 1000 }),
            ticket.quarantine,
          ),
        );
      } finally {
        await Promise.all([...hosts.values()].slice(1).map((other) => other.context.close()));
        await stopSending();
        if (owesTeardown && ticket.teardown) await runHook(ticket.teardown, variables, place);
      }
    },
  });
}
