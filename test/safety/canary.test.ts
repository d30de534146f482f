import { readFile } from 'node:fs/promises';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { execa, type ResultPromise } from 'execa';
import { gzipSync, strToU8, zipSync } from 'fflate';
import { expect, test } from 'vitest';
import { check, click, open, type } from '../../fixtures/model/qa/tester.js';
import { endFamily, familyOf, processInfo, type ProcessId } from '../../src/jobs/process/processes.js';
import { outcomeOf, shopProject, ticket } from '../support/project.js';
import { scratch } from '../support/scratch.js';
import { filesIn, search, type Source } from './search.js';

const [PASSWORD, BASIC, HEADER, OP_TOKEN] = [
  'Pw7canary4Xq9Lm',
  'Ba2canary8Rt5Vn',
  'Hd6canary3Kz1Yb',
  'Op9canary5Wc2Jd',
];
const says = (criterion: number, expected: string) => check(criterion, 'text', { expected });

/** Samples the arguments of a command's descendants until it ends and, on Linux, the environment of Codex and the browser. */
async function watchProcesses(command: ResultPromise) {
  const root = processInfo(command.pid!)!;
  const [args, environments] = [new Set<string>(), new Set<string>()];
  while (command.exitCode === null && command.signalCode === null) {
    const family = familyOf([root]);
    const listing = await execa('ps', ['-ww', '-o', 'args=', '-p', family.map(({ pid }) => pid).join()], {
      reject: false,
    });
    for (const line of listing.stdout.split('\n')) args.add(line);
    for (const { pid } of family.filter(({ name }) => /codex|chrom|headless/.test(name)))
      environments.add(await readFile(`/proc/${pid}/environ`, 'utf8').catch(() => ''));
    await sleep(500);
  }
  return { arguments: [...args].join('\n'), environments: [...environments].join('\n') };
}

test('the search finds a canary however it is packed', () => {
  const packed = {
    plain: `a${PASSWORD}b`,
    url: encodeURIComponent(`"${PASSWORD} `),
    hex: Buffer.from(PASSWORD).toString('hex'),
    utf16: Buffer.from(PASSWORD, 'utf16le'),
    ...Object.fromEntries(['a', 'ab', 'abc'].map((lead) => [`base64-${lead}`, btoa(`${lead}${PASSWORD}!`)])),
    'deep/nested': zipSync({ inner: zipSync({ log: gzipSync(strToU8(PASSWORD.repeat(9))) }) }),
    [`named-${PASSWORD}`]: '',
  };
  const dir = scratch({ ...packed, innocent: PASSWORD.slice(0, 8) });
  const found = filesIn(dir).filter((file) => search([file], [PASSWORD]).length > 0);
  expect(found.map(([file]) => path.relative(dir, file)).sort()).toEqual(Object.keys(packed).sort());
});

test('on a staging site, no secret leaves .qa/auth, even when the run is killed', { timeout: 400_000 }, async () => {
  let onLeaked = async () => {};
  const project = await shopProject({
    shop: {
      https: true,
      session: 'indexedDB',
      basicAuth: { username: 'stage', password: BASIC },
      requiredHeader: { name: 'x-bypass', value: HEADER },
      accounts: { admin: { password: `"${PASSWORD}" & <$x> ` } },
    },
    config: {
      basicAuth: { username: 'stage', password: 'env:GATE_WORD' },
      headers: { 'x-bypass': 'env:BYPASS' },
      browser: { locale: 'de-DE' },
    },
    tickets: {
      // The guard blocks the second criterion of LEAK and LOGIN, so both keep a trace. The teardown spills what it knows.
      LEAK: ticket(['It says "Your token is".', 'Anything.'], {
        url: '/lab/token-leak',
        teardown: 'echo "$GATE_WORD $BYPASS"; grep -o "shop_at_[0-9a-f]*" "$QA_STORAGE_STATE"; exit 7',
      }),
      LOGIN: ticket(['Signing out and in again leads to "Welcome back".', 'Anything.'], { testsLogin: true }),
      SOCKET: ticket(['It says "Subscribed".', 'It says "Signed in as Admin".'], { url: '/lab/websocket' }),
    },
    playbook: {
      async LEAK(tester) {
        await tester.play(
          says(1, 'Your token is'),
          click(/button "Renew token"/),
          ['browser_snapshot'],
          ['browser_find', { text: 'shop_' }],
          ['browser_console_messages'],
          ['browser_network_requests'],
          ['qa_inspect', { target: '#result' }],
          ['browser_take_screenshot'],
        );
        await onLeaked();
        await tester.play(
          open('/account'),
          open('/lab/post-data'),
          open('/lab/password'),
          ['qa_inspect', { target: '[type=password]' }],
          check(2, 'value', { target: '[type=password]', expected: 'a guess' }),
          open('/lab/foreign-frame'),
          open('/lab/token-leak'),
          check(2, 'url', { expected: '/lab/token-leak' }),
          check(2, 'console'),
        );
        await tester.finish();
      },
      LOGIN: {
        moves: [
          click(/button "Sign out"/),
          check(1, 'visible', { target: '[type=password]' }),
          type('[name=username]', '{{username}}'),
          type('[type=password]', '{{password}}', true),
          says(1, 'Welcome back'),
          open('/lab/post-data'),
          says(2, '4 invoices'),
        ],
      },
      SOCKET: { moves: [says(1, 'Subscribed'), open('/account'), says(2, 'Signed in as Admin')] },
    },
  });
  const { shop, root, env, model } = project;
  Object.assign(env, { GATE_WORD: BASIC, BYPASS: HEADER, OP_SERVICE_ACCOUNT_TOKEN: OP_TOKEN, TMPDIR: scratch() });
  const canaries = () => [PASSWORD, BASIC, HEADER, OP_TOKEN, ...shop.issuedTokens.map((token) => token.slice(-32))];
  const auth = path.join(root, '.qa/auth');
  const written = () =>
    [root, env.QA_HOME!, env.CODEX_HOME!, env.TMPDIR!].flatMap(filesIn).filter(([file]) => !file.startsWith(auth));

  const killed = project.start('fanout', 'LEAK', '--probe', 'quick');
  let orphans: ProcessId[] = [];
  onLeaked = async () => {
    onLeaked = async () => {};
    orphans = familyOf([processInfo(killed.pid!)!]);
    killed.kill('SIGKILL');
    await new Promise(() => {});
  };
  expect((await killed).signal).toBe('SIGKILL');
  await endFamily(orphans);
  const rawFolders = () => project.list('.qa/auth').filter((name) => name.startsWith('qa-raw-'));
  expect(search(filesIn(path.join(auth, rawFolders()[0]!)), canaries())).not.toEqual([]);
  expect(search(written(), canaries())).toEqual([]);

  const running = project.start('fanout', '--probe', 'quick', '--json');
  const processes = await watchProcesses(running);
  const { stdout, stderr } = await running;
  const { verdicts, byId, run } = outcomeOf(await running);
  const reasons = run.tickets.flatMap(({ id, criteria }) => criteria.map(({ reason }) => `${id}: ${reason}`));
  expect(verdicts, reasons.join('\n')).toEqual({
    LEAK: 'pass/replayed blocked/none',
    LOGIN: 'pass/replayed blocked/none',
    SOCKET: 'pass/replayed pass/replayed',
  });
  expect(rawFolders()).toEqual([]);

  const sent = model.requests.map(({ text }) => text).join('\n');
  const texts = { stdout, stderr, model: sent, ...processes };
  const sources = [...written(), ...Object.entries(texts).map(([name, text]): Source => [name, Buffer.from(text)])];
  expect(search(sources, canaries())).toEqual([]);

  // The search covered what it should, and the secrets were there to be leaked.
  const names = sources.map(([name]) => name).join('\n');
  for (const kind of [
    /LEAK\/trace\.zip/,
    /LOGIN\/trace\.zip/,
    /recordings\/SOCKET/,
    /rollout-/,
    /turn-1\.jsonl/,
    /report\.html/,
  ])
    expect(kind.test(names), String(kind)).toBe(true);
  expect(sent).toContain('Your token is [redacted]');
  expect(processes.arguments).toMatch(/codex.* exec /);
  expect(processes.arguments).toContain('--remote-debugging-pipe');
  if (process.platform === 'linux') expect(processes.environments).toContain('CODEX_HOME=');
  const asLogged = (server: string): Source[] => [
    [server, Buffer.from(JSON.stringify(shop.requests.filter((request) => request.server === server)))],
  ];
  expect(search(asLogged('shop'), [PASSWORD, BASIC, HEADER])).toHaveLength(3);
  expect(shop.requests.some(({ path: route }) => route === '/widget')).toBe(true);
  expect(search(asLogged('foreign'), [PASSWORD, BASIC, HEADER])).toEqual([]);
  const pages = shop.requests.filter(({ headers }) => headers['sec-fetch-mode'] === 'navigate');
  expect([...new Set(pages.map(({ headers }) => headers['accept-language']?.slice(0, 5)))]).toEqual(['de-DE']);

  // The agent and its replay each signed out of a login of their own, and the shared one outlived both.
  expect(shop.logoutCount).toBe(2);
  expect(Object.values(byId).flatMap(({ attempts }) => attempts.flatMap(({ fault }) => fault ?? []))).toEqual([]);

  for (const text of [stderr, project.read(byId.LEAK!.report), project.read(`${run.dir}/report.html`)])
    expect(text).toMatch(/TEARDOWN FAILED.*exited with 7/);
});
