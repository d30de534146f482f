import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { failureOf, READ_ONLY, setEnv, startLogins } from './setup.js';
import { FORM, PASSWORD, SEND, startSite } from './site.js';

const SIGNED_IN = `/session u=kim p=${PASSWORD}`;

test('a German page: search, sign-up and newsletter forms are left alone while the login is still to be opened', async () => {
  const { logins, posts } = await startSite({
    '/login': `<title>Anmeldung</title>
      <form method=post action=/suche><input name=begriff placeholder=Suchen><button>Los</button></form>
      <h2>Neu hier?</h2>
      <form method=post action=/neu><input name=mail type=email><input name=pw type=password>
        <button>Konto erstellen</button></form>
      <h2>Newsletter</h2><form method=post action=/post><input name=email type=email><button>Anmelden</button></form>
      <h2>Kunden</h2><a href="/google">Mit Google anmelden</a> <a href="/github">Mit GitHub anmelden</a>
      <button onclick="setTimeout(() => (document.querySelector('#late').hidden = false), 1200)">Einloggen</button>
      <form id=late hidden method=post action=/session>
        <input name=trap style="position:absolute;left:-9999px">
        <label>Benutzername <input name=u></label><label>Kennwort <input name=p type=password></label>
        <button type=button>Anzeigen</button> <a href=/reset>Kennwort vergessen?</a>
        <label><input type=checkbox name=bleiben> Angemeldet bleiben</label><button>Anmelden</button></form>`,
  });
  await logins.capture('admin');
  expect(posts).toEqual([SIGNED_IN]);
});

test('web components in a frame, with no form and a button that waits for a key', async () => {
  const { logins, posts } = await startSite({
    '/login': '<input aria-label=Search><iframe src=/frame width=600></iframe>',
    '/frame': `<x-field label=Name></x-field><x-field label=Password type=password></x-field><x-button>Log in</x-button>
      <script>${SEND.replace('location', 'top.location')}
      const [name, password, button] = document.querySelectorAll('x-field, x-button');
      for (const host of [name, password])
        host.attachShadow({ mode: 'open' }).innerHTML = '<input type=' + host.getAttribute('type') + '>';
      button.attachShadow({ mode: 'open' }).innerHTML = '<button disabled><slot></slot></button>';
      password.onkeyup = () => (button.shadowRoot.firstChild.disabled = false);
      button.onclick = () => send({ u: name.shadowRoot.firstChild.value, p: password.shadowRoot.firstChild.value });
      </script>`,
  });
  await logins.capture('admin');
  expect(posts).toEqual([SIGNED_IN]);
});

test('a code in six boxes that send themselves is sent once, and nothing is clicked in the app', async () => {
  const { logins, posts } = await startSite(
    {
      '/login': FORM.replace('/session', '/second'),
      '/second': `<h1>Check your phone</h1>${'<input maxlength=1>'.repeat(6)}<button>Verify</button><script>${SEND}
        const boxes = [...document.querySelectorAll('input')];
        const verify = () => send({ code: boxes.map((box) => box.value).join('') });
        boxes[5].oninput = document.querySelector('button').onclick = verify;</script>`,
      '/home': `<h1>Requests that want access</h1><form method=post action=/grant><input name=code><button>Approve</button></form>`,
      '/me': (signedIn) => (signedIn ? 'Kim' : FORM),
    },
    { otp: 'env:QA_TEST_CODE', signedIn: { url: '/me', text: 'Kim' } },
  );
  await logins.capture('admin');
  expect(posts).toEqual([`/second u=kim p=${PASSWORD}`, '/session code=481516']);
});

test('credentials stay off plain HTTP, whether it is the page, a frame, the target or a script', async () => {
  const { port, pages, posts, config } = await startSite({});
  // This same server, under a name that is not on the list of trusted ones.
  const host = `[::ffff:7f00:1]:${port}`;
  pages['/plain'] = FORM;
  for (const login of [
    `<script>location = 'http://${host}/plain'</script>`,
    `<iframe src="http://${host}/plain"></iframe>`,
    FORM.replace('/session', `http://${host}/session`),
    `<input type=password><button onclick="fetch('http://${host}/session', { method: 'POST', body: previousSibling.value })">Log in</button>`,
  ]) {
    pages['/login'] = login;
    const failure = await failureOf(startLogins(config).logins.capture('admin'));
    expect(failure).toContain(`plain HTTP`);
    expect(failure).toContain(`insecureHosts: ["${host}"]`);
  }
  expect(posts).toEqual([]);

  pages['/login'] = FORM;
  await startLogins({ ...config, baseUrl: `http://${host}`, insecureHosts: [host] }).logins.capture('admin');
  expect(posts).toEqual([SIGNED_IN]);
});

test('a signedIn page that loads by POST is told the rule that it needs', async () => {
  const home = `<p id=who>Loading</p><script>fetch('/rpc', { method: 'POST' }).then(() => (who.innerText = 'Signed in as Kim'))</script>`;
  const { logins, config } = await startSite(
    { '/login': FORM, '/home': home, '/rpc': 'ok' },
    {},
    { timeouts: { check: 0.5 } },
  );
  expect(await failureOf(logins.capture('admin'))).toContain('guard:\n  allow:\n    - { method: POST, path: /rpc }');
  await startLogins({ ...config, guard: { allow: [{ method: 'POST', path: '/rpc' }] } }).logins.capture('admin');
});

test('the check is not fooled by a phone, a locale, a slow answer, a remembered name or a server error', async () => {
  const { logins, pages, posts } = await startSite(
    {
      '/login': FORM,
      '/home': `<meta name=viewport content="width=device-width"><style>@media (max-width: 600px) { p { display: none } }</style>
        <p id=who></p><script>who.innerText = navigator.language === 'de-DE' ? 'Angemeldet' : 'Signed in as Kim'</script>`,
    },
    {},
    { timeouts: { check: 0.5 } },
  );
  const phone = await logins.open('admin', { ...READ_ONLY, emulation: { device: 'Pixel 7', locale: 'de-DE' } });
  expect([await phone.check(), posts.length]).toEqual(['alive', 1]);

  const visit = await logins.open('admin', READ_ONLY);
  pages['/slow'] = () => new Promise((resolve) => setTimeout(resolve, 4000, 'Signed in as Kim'));
  pages['/home'] =
    `<p id=who>Shop</p><script>fetch('/slow').then(async (r) => (who.innerHTML = await r.text()))</script>`;
  expect(await visit.check()).toBe('alive');
  pages['/me'] = () => 401;
  pages['/home'] = `Signed in as Kim<script>fetch('/me').then(() => location.assign('/login'))</script>`;
  expect([await visit.check(), await phone.check()]).toEqual(['dead', 'dead']);
  pages['/me'] = () => 503;
  pages['/home'] = `<script>fetch('/me')</script>Something went wrong`;
  expect(await visit.check()).toBe('unreachable');
});

test('a "Login" button after the search box of a header opens a dialog', async () => {
  const { logins, posts } = await startSite({
    '/login': `<header><input placeholder="Search Packages"><button type=button onclick="box.hidden = false">Login</button></header>
      <div id=box role=dialog hidden><h1>Login</h1>${FORM}</div>`,
  });
  await logins.capture('admin');
  expect(posts).toEqual([SIGNED_IN]);
});

test('a refresh that the app made while qa signed in is let through later, with no other sign', async () => {
  const home = `<p id=who></p><script>fetch('/api/renew', { method: 'POST' }).then(() => (who.innerText = 'Signed in as Kim'))</script>`;
  const { logins } = await startSite({ '/login': FORM, '/home': home, '/api/renew': 'ok' });
  const { guarded } = await logins.open('admin', READ_ONLY);
  expect(guarded.log.filter(({ type }) => type !== 'response')).toContainEqual(
    expect.objectContaining({ type: 'refresh' }),
  );
});

test('a login under QA_BASE_URL is kept beside the usual one, and fills its place only while that is free', async () => {
  const [usual, other] = [await startSite({ '/login': FORM }), await startSite({ '/login': FORM })];
  const savedFor = (file: string) => JSON.parse(readFileSync(file, 'utf8')).savedFor;
  await usual.logins.capture('admin');
  setEnv({ QA_BASE_URL: other.config.baseUrl });
  const { logins } = startLogins(other.config, usual.root);
  await logins.capture('admin');
  const { file } = logins.describe('admin');
  expect(file).toBe(`${usual.root}/.qa/auth/admin@127.0.0.1_${other.port}.storageState.json`);
  expect([usual.file, file].map(savedFor)).toEqual([usual.config.baseUrl, other.config.baseUrl]);

  const alone = startLogins(other.config);
  await alone.logins.capture('admin');
  expect(savedFor(alone.file)).toBe(other.config.baseUrl);
});
