import { describe, expect, it, onTestFinished, vi } from 'vitest';
import { sendMail, startMailpit } from '../../fixtures/apps/mailpit.js';
import { secretVariables } from '../../src/auth/logins.js';
import { configSchema } from '../../src/project/config/schema.js';
import { Mailbox, markMail } from '../../src/mail/mailbox.js';
import { listMessages } from '../../src/mail/mailpit.js';
import { messageOf } from '../../src/mail/message.js';
import { fingerprint } from '../../src/project/tickets/fingerprint.js';
import { loadPlan } from '../../src/project/load.js';
import { READ_ONLY, redactor, shopLogins } from '../auth/setup.js';
import { playwright, record } from '../proof/exporting.js';
import { needs } from '../support/apps.js';
import { serve } from '../support/browser.js';
import { qa } from '../support/cli.js';
import { ticket } from '../support/project.js';
import { scratch } from '../support/scratch.js';

const read = (Text: string, HTML = '') => messageOf('1', { Subject: 'Hello', Text, HTML, Attachments: [] });

describe('a message', () => {
  it.each([
    ['Your code is 481516.', '481516'],
    ['481 516 is your verification code', '481516'],
    ['Order 1002: your PIN:\n\n7K2M9Q', '7K2M9Q'],
    ['Postal code 10115, order #481516', undefined],
    ['Your order 481516 has shipped', undefined],
    ['Open https://shop.test/?code=481516', undefined],
  ])('%j has the code %s', (text, code) => expect(read(text).code).toBe(code));

  it.each([
    ['/reset/3f9a1c77b2e04d6a9c1e/confirm', '/reset/*/confirm', ['3f9a1c77b2e04d6a9c1e']],
    ['/verify?token=abcdefgh&next=home', '/verify?token=*&next=home', ['abcdefgh']],
    ['/#/invite/QwErTyUiOpAsDfGhJkLzXc', '/#/invite/*', ['QwErTyUiOpAsDfGhJkLzXc']],
    ['/orders/1002/how-we-pack-your-parcel', '/orders/*/how-we-pack-your-parcel', []],
  ])('names the link %s without its tokens', (address, shape, secrets) => {
    const html = `<a class="x" href="https://shop.test${address.replace('&', '&amp;')}"><b>Go</b></a>`;
    for (const message of [read(`See (https://shop.test${address}).`), read('', html)])
      expect(message).toMatchObject({ links: [{ url: `https://shop.test${address}`, shape }], secrets });
  });
});

it.for(['code', 'link'])('signs in by an e-mailed %s, which no ticket can read', async (mail, context) => {
  needs('mailpit', context);
  const mailpit = await startMailpit();
  onTestFinished(() => mailpit.close());
  const mailbox = new Mailbox(mailpit, await markMail(mailpit), ['admin@shop.test'], () => undefined);
  const role = { password: undefined, login: { url: `/login/by-${mail}`, mail } };
  const { shop, logins } = await shopLogins({ mailUrl: mailpit.url }, role, { mail: { url: mailpit.url } });
  expect(await (await logins.open('admin', READ_ONLY)).check()).toBe('alive');
  expect(shop.loginCount).toBe(1);
  const sent = shop.requests.flatMap(({ body, query }) => /code=([\w-]+)/.exec(`${body} ${query}`)?.[1] ?? []);
  expect(sent.map((secret) => redactor.redact(secret))).toEqual(['[redacted]']);
  expect(await mailbox.messagesTo('admin@shop.test')).toEqual([]);
});

it('reads a Mailpit behind a password, which stays a secret', async (context) => {
  needs('mailpit', context);
  const mailpit = await startMailpit('qa:pigeon-Post-41');
  onTestFinished(() => (vi.unstubAllEnvs(), mailpit.close()));
  vi.stubEnv('MAIL_LOGIN', 'pigeon-Post-41');
  const basicAuth = { username: 'qa', password: 'env:MAIL_LOGIN' };
  const mail = { url: mailpit.url, basicAuth };
  expect(secretVariables(configSchema.parse({ baseUrl: 'https://shop.test', mail }))).toEqual(['MAIL_LOGIN']);
  const { logins } = await shopLogins({}, {}, { mail });
  const server = (await logins.mailServer())!;

  expect(await listMessages(server)).toEqual([]);
  expect(redactor.redact(`pigeon-Post-41 ${btoa('qa:pigeon-Post-41')}`)).toBe('[redacted] [redacted]');
  await expect(listMessages({ url: mailpit.url })).rejects.toThrow('401). Set mail.basicAuth');
  await expect(listMessages({ ...server, basicAuth })).rejects.toThrow('401). Correct mail.basicAuth');
});

it('an exported spec reads a Mailpit behind a password, and finds no words after a "not"', async (context) => {
  needs('mailpit', context);
  const login = 'qa:pigeon-Post-41';
  const mailpit = await startMailpit(login);
  onTestFinished(() => mailpit.close());
  const site = await serve({
    '/': (request, response) => {
      const to = new URL(request.url!, mailpit.url).searchParams.get('to')!;
      void sendMail(mailpit.url, to, 'Your order', 'It is not paid.', login).then(() => response.end('<h1>Sent</h1>'));
    },
  });
  const root = scratch({
    '.qa/config.yaml': `baseUrl: ${site.url}\nmail: { url: "${mailpit.url}", basicAuth: { username: qa, password: env:MAIL_LOGIN } }\n`,
    '.qa/tickets/T.md': ticket(['A message comes.', 'It says that the order is paid.']),
  });
  await record(root, 'T', [
    { step: { action: 'goto', url: '/?to={{email}}' } },
    { check: { criterion: 1, kind: 'mail', name: '{{email}}', expected: 'Your order' } },
    { check: { criterion: 2, kind: 'mail', name: '{{email}}', expected: 'paid' } },
  ]);
  expect(JSON.parse((await qa(['export', '--json'], { cwd: root })).stdout).variables).toEqual(['MAIL_LOGIN']);
  expect(await playwright(['-c', `${root}/.qa/export`], { MAIL_LOGIN: 'pigeon-Post-41' })).toMatchObject([
    { outcomes: ['pass', 'blocked'], errors: [expect.stringContaining('not paid')] },
  ]);
});

describe('settings', () => {
  const ROLES = 'roles: { admin: { storageState: a.json, signedIn: { url: /, text: Hi } } }';
  const load = async (settings: object, config = '') => {
    const root = scratch({
      '.qa/config.yaml': `baseUrl: http://127.0.0.1:4173\n${ROLES}\n${config}`,
      '.qa/tickets/A.md': ticket(['It works.'], settings),
    });
    return (await loadPlan(root, { targets: [] })).tickets[0]!;
  };

  it('knows a visitor, and counts the users as part of what a ticket asks', async () => {
    expect(await load({ role: 'Anonymous' })).toMatchObject({ role: undefined, roles: ['anonymous'] });
    const two = await load({ roles: ['anonymous', 'ADMIN'] });
    expect(two).toMatchObject({ role: 'admin', roles: ['anonymous', 'admin'] });
    expect(fingerprint(await load({ roles: ['admin'] }))).toBe(fingerprint(await load({})));
    expect(fingerprint(two)).not.toBe(fingerprint(await load({})));
  });

  it.each([
    [{ roles: ['admin', 'boss'] }, '', 'Unknown role "boss"'],
    [{ roles: ['admin', 'admin'] }, '', 'twice'],
    [{ role: 'admin', roles: ['admin'] }, '', 'as well as role'],
    [{}, 'mail: { url: "http://127.0.0.1:4173/mailpit" }', 'is on an origin of the app'],
  ])('refuses %j %s', (settings, config, cause) => expect(load(settings, config)).rejects.toThrow(cause));
});
