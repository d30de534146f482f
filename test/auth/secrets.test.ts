import { readFileSync } from 'node:fs';
import { TOTP } from 'otpauth';
import { expect, test, vi } from 'vitest';
import { secretVariables } from '../../src/auth/logins.js';
import { opVersion, readReference } from '../../src/auth/secrets/one-password.js';
import { configSchema } from '../../src/project/config/schema.js';
import { startOp } from '../support/op.js';
import { ADMIN, failureOf, redactor, setEnv, startLogins } from './setup.js';

const REFERENCE = 'op://QA/Shop admin/password';
const PASSWORD = ` it's "$5" \\ `;
const read = (reference = REFERENCE, seconds = 60) => readReference(reference, { seconds });
const configWith = (role: object) => ({ baseUrl: 'https://shop.test', roles: { admin: { ...ADMIN, ...role } } });

test('a password is read once a run, exactly as stored, whatever op prints beside it', async () => {
  const op = startOp({ [REFERENCE]: PASSWORD }, 'warning');
  setEnv(op.env);
  const { logins } = startLogins(configWith({ password: REFERENCE }));
  const both = [logins.credential('admin', 'password'), logins.credential('admin', 'password')];
  expect(await Promise.all(both)).toEqual([PASSWORD, PASSWORD]);
  expect(op.calls().map(({ args }) => args)).toEqual([['read', REFERENCE]]);
  expect(redactor.redact(`x${PASSWORD}x`)).not.toContain('$5');
});

test('each failure of 1Password has its own cause and remedy', async () => {
  const op = startOp({ [REFERENCE]: PASSWORD, 'op://QA/Shop admin/notes': '' });
  setEnv(op.env);
  const wrong = [
    'op://HR/Shop admin/password',
    'op://QA/Shop/password',
    'op://QA/Shop admin/pin',
    'op://QA/Shop admin/notes',
  ];
  expect(await Promise.all(wrong.map((reference) => failureOf(read(reference))))).toEqual([
    expect.stringMatching(/^exit 4.*no such vault.*\n.*op vault list/),
    expect.stringMatching(/no such item.*\n.*op item list/),
    expect.stringMatching(/no such field.*\n.*op item get/),
    expect.stringMatching(/is empty/),
  ]);
  for (const [failure, expected] of [
    ['signedOut', /not signed in.*\n.*op signin/],
    ['noAccount', /no account.*\n.*op account add/],
    ['rateLimit', /rate limit.*\n.*ratelimit/],
    ['silent', /code 1 and no message/],
  ] as const) {
    op.update({ failure });
    expect(await failureOf(read())).toMatch(expected);
  }
  op.update({ version: '1.12.4' });
  expect(await failureOf(opVersion({ seconds: 60 }))).toContain('2.4.0 is needed');
  setEnv({ PATH: '/nonexistent' });
  expect(await failureOf(read())).toMatch(/not on the PATH.*\nInstall/);
});

test('an unanswered prompt ends at the deadline or on a stop, and op ends with it', async () => {
  const op = startOp({}, 'prompt');
  setEnv(op.env);
  const stop = new AbortController();
  const stopped = readReference(REFERENCE, { seconds: 120, signal: stop.signal });
  await vi.waitUntil(() => op.calls().length === 1, 60_000);
  stop.abort(new Error('stopped'));
  await expect(stopped).rejects.toThrow('stopped');
  expect(await failureOf(read(REFERENCE, 0.5))).toMatch(/did not answer within 0.5 s.*\nUnlock/);
  for (const { pid } of op.calls()) await vi.waitFor(() => expect(() => process.kill(pid, 0)).toThrow('ESRCH'), 30_000);
});

test('a one-time code is not given twice, even to another run', async () => {
  const otp = 'op://QA/Shop admin/one-time password?attribute=otp';
  const op = startOp({ [otp]: new TOTP({ period: 2 ** 40 }).toString() });
  setEnv(op.env);
  const first = startLogins(configWith({ otp }));
  const second = startLogins(configWith({ otp }), first.root);
  const used = await first.logins.credential('admin', 'otp');
  const next = second.logins.credential('admin', 'otp');
  await vi.waitUntil(() => second.notices.length > 0, 60_000);
  const later = new TOTP({ period: 2 ** 40 });
  op.update({ fields: { [otp]: later.toString() } });
  expect(await next).toBe(later.generate());
  expect(await next).not.toBe(used);
});

test('variables that the config names are listed, and one that is not set is explained', async () => {
  const config = { ...configWith({ otp: 'env:SEED' }), headers: { 'x-key': 'env:KEY', 'x-team': 'qa' } };
  expect(secretVariables(configSchema.parse(config))).toEqual(['QA_TEST_PASSWORD', 'SEED', 'KEY']);
  expect(await failureOf(startLogins(config).logins.credential('admin', 'password'))).toMatch(
    /QA_TEST_PASSWORD.*not set/,
  );
});

test.runIf(process.platform === 'linux')(
  "op runs in the caller's session, to which 1Password ties its approval",
  async () => {
    const sessionOf = (pid: number) => readFileSync(`/proc/${pid}/stat`, 'utf8').split(') ')[1]!.split(' ')[3];
    const op = startOp({}, 'prompt');
    setEnv(op.env);
    const stop = new AbortController();
    const asking = readReference(REFERENCE, { seconds: 120, signal: stop.signal });
    await vi.waitUntil(() => op.calls().length === 1, 60_000);
    const session = sessionOf(op.calls()[0]!.pid);
    stop.abort(new Error('stopped'));
    await expect(asking).rejects.toThrow('stopped');
    expect(session).toBe(sessionOf(process.pid));
  },
);
