import fc from 'fast-check';
import { expect, test } from 'vitest';
import { Redactor } from '../../src/redact/redactor.js';

function knowing(...secrets) {
  const redactor = new Redactor();
  for (const secret of secrets) redactor.add(secret);
  return redactor;
}

const json = (text) => JSON.stringify(text).slice(1, -1);
const ENCODINGS = [
  (text) => text,
  json,
  encodeURIComponent,
  (text) => new URLSearchParams({ a: text }).toString().slice(2),
  (text) => encodeURIComponent(encodeURIComponent(text)),
  (text) => json(text).replace(/[^\w\\" ]/g, (c) => `\\u${c.charCodeAt(0).toString(16).padStart(4, '0')}`),
  (text) => json(json(text).replaceAll('/', '\\/')),
  (text) =>
    text.replace(/[&<>"']/g, (c) => ({ '&': '&amp;', '<': '&lt;', '>': '&gt;', '"': '&quot;', "'": '&#x27;' })[c]),
  (text) => json(text).replaceAll("'", "''"),
  (text) => text.replace(/\s+/g, ' '),
  (text) => Buffer.from(text).toString('base64'),
];

test('a known secret goes in every encoding, and the text around it stays', () => {
  const secrets = fc
    .string({ unit: fc.constantFrom(...`aZ4 "'\\/&<>%+$é€#;`.split('')), minLength: 4, maxLength: 16 })
    .map((middle) => `k7-${middle}-q`);
  const property = fc.property(secrets, (secret) => {
    const redactor = knowing(secret);
    for (const encode of ENCODINGS) {
      expect(redactor.redact(`a%20b &amp; ${encode(secret)} \\n`)).toBe('a%20b &amp; [redacted] \\n');
      expect(redactor.contains(encode(secret))).toBe(true);
    }
  });
  fc.assert(property, { seed: 1, numRuns: 300 });
});

test('a secret inside base64 goes at any alignment', () => {
  const redactor = knowing('tiger-lily-7');
  for (const user of ['a', 'ab', 'abc']) {
    expect(redactor.redact(btoa(`${user}:tiger-lily-7`))).toMatch(/^\w{2,6}\[redacted\][\w=]{0,3}$/);
  }
});

test('a weak secret garbles no ref, word or label, and still goes where it is labelled', () => {
  const redactor = knowing('e2', 'admin', 'password', '', 'hunter2');
  const page =
    '- button "Shelf e2" [ref=e2]\n- link "admin" [ref=e20]: /admin/users\n- text: Forgot your password? e2e hunter22';
  expect([redactor.redact(page), redactor.contains(page)]).toEqual([page, false]);
  expect(redactor.redact('- textbox "Password" [active] [ref=e2]: e2\nuser=admin&password=admin, hunter2.')).toBe(
    '- textbox "Password" [active] [ref=e2]: [redacted]\nuser=admin&password=[redacted], [redacted].',
  );
});

test('a stored value is a secret only if its name or its look says so', () => {
  const uuid = '3f2b8c1e-9d4a-4e6b-8a1c-2f7e5d9b0c34';
  const plain = {
    theme: 'dark',
    lang: 'en-US',
    user: 'margaret.hall',
    auth_user: 'ops_team1',
    lastOrderId: uuid,
    token_type: 'Bearer',
    zone: 'Europe/Berlin',
    author: 'j.r.r-t',
    session: 'true',
  };
  const secret = {
    PHPSESSID: 'abc-123',
    'connect.sid': 's%3Aq1w2e3',
    accessToken: 'x_1y2z3',
    x: 'f3K9a7Lq2Zp0Vb8Nw4Rt6Yc1',
    auth: 'correcthorse_b',
  };
  const redactor = new Redactor();
  for (const [name, value] of Object.entries({ ...plain, ...secret })) redactor.learn(name, value);
  redactor.learn(
    'persist:root',
    JSON.stringify({ auth: JSON.stringify({ id: uuid, name: 'Margaret Hall', refresh_token: 'r-77aa12' }) }),
  );
  redactor.learn('Authorization', 'Bearer b-55cc31');

  const labels = { password: 'パスワード', newPassword: 'Mot-de-passe:', secret: '********', token: 'Zugangscode' };
  redactor.learn('', JSON.stringify(labels), 'response');
  redactor.learn('sid', '8472910384', 'cookie');

  const shown = [...Object.values({ ...plain, ...labels }), 'Margaret Hall'];
  expect(redactor.redactDeep(shown)).toEqual(shown);
  expect(new Set(redactor.redactDeep([...Object.values(secret), 'r-77aa12', 'b-55cc31', '8472910384']))).toEqual(
    new Set(['[redacted]']),
  );
});

test('a token that was never seen goes by its shape, while ids stay', () => {
  const redactor = new Redactor();
  const jwt = `${btoa('{"alg":"HS256"}')}.eyJzdWIiOiIxIn0.c2lnbmF0dXJl`;
  expect(
    redactor.redact(
      `Got ${jwt}. Bearer a1b2c3d4e5 /cb?page=2&amp;access_token=zz-91x-aa#top {"token":"9f8a7b6c5d4e3f2a1b"}`,
    ),
  ).toBe('Got [redacted]. Bearer [redacted] /cb?page=2&amp;access_token=[redacted]#top {"token":"[redacted]"}');
  const ordinary = `commit 9fceb02d0ae598e95dc970b74767f19372d61af8 /orders?id=3f2b8c1e-9d4a-4e6b-8a1c-2f7e5d9b0c34&code=SUMMER2024
    Bearer instruments; token: authentication-required; ?session=3f2b8c1e-9d4a-4e6b-8a1c-2f7e5d9b0c34`;
  expect(redactor.redact(ordinary)).toBe(ordinary);
  for (const label of ['accessToken ', 'Fresh token ', 'The new token is ', 'Your API key: ']) {
    expect(redactor.redact(`${label}9f8a7b6c5d4e3f2a1b`)).toBe(`${label}[redacted]`);
  }
});

test('redactDeep copies plain data, keys included, among the secrets of many logins', () => {
  const redactor = knowing(...Array.from({ length: 2000 }, (_, index) => `login-${index}-token`));
  const when = new Date();
  const value = { 'login-7-token': ['xlogin-1999-tokenlogin-3-token', 4, null], when, other: 'login-2000-token' };
  expect(redactor.redactDeep(value)).toEqual({
    '[redacted]': ['x[redacted][redacted]', 4, null],
    when,
    other: 'login-2000-token',
  });
  expect(value).toHaveProperty('login-7-token');
});

test('a secret goes in any letter case, and when markup or a snapshot cuts it up', () => {
  const redactor = knowing('Straße-Lily 7', 'sunshine', '123456');
  const shown = [
    'STRASSE-LILY 7',
    'straße-lily 7',
    'Stra<mark class="hit">ße-Li</mark>ly 7',
    'SUNSHINE',
    'sun<b>shine',
  ];
  expect(shown.map((text) => redactor.redact(`Is ${text}.`))).toEqual(shown.map(() => 'Is [redacted].'));
  expect(redactor.redactPieces(['Found', 'It is Stra', 'ße-Li', 'ly 7 now', ''])).toEqual([
    'Found',
    'It is [redacted]',
    '[redacted]',
    '[redacted] now',
    '',
  ]);
  const ordinary = ['The sun shine', 'Sunshine Ltd', '1', '2', '3', '4', '5', '6'];
  expect(redactor.redactPieces(ordinary)).toEqual(ordinary);
});
