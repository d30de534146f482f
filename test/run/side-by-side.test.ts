import { readdirSync, readFileSync } from 'node:fs';
import type { ServerResponse } from 'node:http';
import path from 'node:path';
import { unzipSync } from 'fflate';
import { expect, test } from 'vitest';
import { check, type Move, open, openCase } from '../../fixtures/model/qa/tester.js';
import { writeRecordings } from '../../fixtures/recordings.js';
import type { Entry } from '../../src/proof/recording/entry.js';
import { serve } from '../proof/bench.js';
import { qa } from '../support/cli.js';
import { outcomeOf, shopProject, ticket } from '../support/project.js';
import { scratch } from '../support/scratch.js';

const goto = (url: string): Entry => ({ step: { action: 'goto', url }, asked: true });
const press = (name: string, notes = {}): Entry => ({
  step: { action: 'click', target: [{ role: 'button', name }] },
  ...notes,
});
const shows = (criterion: number, expected: string): Entry => ({ check: { criterion, kind: 'text', expected } });
const twoCases = (id: string, second: Entry[]): Entry[] => [
  ...[{ case: { criterion: 1 } }, goto(`/one?${id}`), press('Keep', { stored: true })],
  ...[press('Wait'), shows(1, 'Met'), press('Last'), shows(1, 'Done')],
  ...[{ case: { criterion: 2 } }, goto(`/two?${id}`), ...second],
];

/** The first page shows "Met" only once the second has been asked for, which cannot happen in turn. */
async function meetingPlace(lastStep: Record<string, string>) {
  const requests: string[] = [];
  const waiting = new Map<string, ServerResponse>();
  const idOf = (url = '') => url.split('?')[1]!;
  const { url } = await serve({
    '/': '<h1>Up</h1>',
    '/one': ({ url: asked }) => `<h1>One</h1>
      <button onclick="localStorage.a = sessionStorage.b = 1; document.cookie = 'c=1'">Keep</button>
      <button onclick="Object.assign(new Image(), { src: '/meet' + location.search, onerror: () => document.body.append('Met ') })">Wait</button>
      <button onclick="(async () => { ${lastStep[idOf(asked)] ?? ''}; document.body.append('Done') })()">Last</button>`,
    '/meet': ({ url: asked }, response) => {
      if (requests.includes(`/two?${idOf(asked)}`)) response.end();
      else waiting.set(idOf(asked), response);
    },
    '/note': ({ url: asked, method }) => (requests.push(`${method} ${asked}`), ''),
    '/two': ({ url: asked }) => {
      requests.push(asked!);
      waiting.get(idOf(asked))?.end();
      return `<h1>Two</h1><button onclick="fetch('/note' + location.search, { method: 'POST' }).then(({ ok }) => ok && document.body.append('Sent'))">Send</button>
        <script>
          if (localStorage.a && sessionStorage.b && document.cookie.includes('c=1')) document.body.append('Kept ');
          const noted = ${requests.includes(`GET /note?${idOf(asked)}`)};
          indexedDB.databases().then(({ length }) => {
            if (noted || length || localStorage.late || sessionStorage.late || /late/.test(document.cookie)) document.body.append('Late');
          });
        </script>`;
    },
  });
  return { url, requests };
}

async function recorded(baseUrl: string, recordings: Record<string, Entry[]>, checkSeconds: number, settings = {}) {
  const files = Object.keys(recordings).map((id) => [`.qa/tickets/${id}.md`, ticket(['One.', 'Two.'], settings)]);
  const config = `baseUrl: ${baseUrl}\ntimeouts: { check: ${checkSeconds} }\n`;
  const root = scratch({ '.qa/config.yaml': config, ...Object.fromEntries(files) });
  await writeRecordings(root, recordings);
  return root;
}

async function replayed(baseUrl: string, recordings: Record<string, Entry[]>, concurrency: number, settings = {}) {
  const root = await recorded(baseUrl, recordings, concurrency > 1 ? 30 : 1, settings);
  return { root, ...outcomeOf(await qa(['replay', '--json', '--concurrency', String(concurrency)], { cwd: root })) };
}

test('a case begins while the one before goes on, with all that this has stored, and is reported after it', async () => {
  const site = await meetingPlace({});
  const { root, verdicts, byId } = await replayed(site.url, { T: twoCases('T', [shows(2, 'Kept')]) }, 2);
  expect(verdicts).toEqual({ T: 'pass/replayed pass/replayed' });
  expect(site.requests).toEqual(['/two?T']);
  const [{ steps, pictures = [], finalUrl }] = byId.T!.attempts;
  expect(steps.join(', ').replaceAll('Click button ', '')).toBe('Open /one?T, "Keep", "Wait", "Last", Open /two?T');
  expect(finalUrl).toBe(`${site.url}/two?T`);
  expect(new Set(pictures.map((file) => readFileSync(path.join(root, file), 'base64'))).size).toBeGreaterThan(3);
});

test('a place that comes free goes to the next case, even while the one before is in the middle of a check', async () => {
  // Each page shows "Met" only once the next has pressed its button, and the third at once.
  const waiting: ServerResponse[] = [];
  const { url } = await serve({
    '/meet': ({ url: asked }, response) => {
      waiting.pop()?.end();
      if (asked === '/meet?3') response.end();
      else waiting.push(response);
    },
    '*': `<h1>Page</h1><button>Look</button>
      <button onclick="Object.assign(new Image(), { src: '/meet' + location.search, onerror: () => document.body.append('Met') })">Wait</button>`,
  });
  const meets = (page: number, criterion: number): Entry[] => [
    { case: { criterion } },
    goto(`/?${page}`),
    press('Look'),
    press('Wait'),
    shows(criterion, 'Met'),
  ];
  const { verdicts } = await replayed(url, { T: [...meets(1, 1), ...meets(2, 2), ...meets(3, 2)] }, 2);
  expect(verdicts).toEqual({ T: 'pass/replayed pass/replayed' });
});

test('a replay takes no more pages than the concurrency allows', async () => {
  const { byId } = await replayed((await meetingPlace({})).url, { T: twoCases('T', [shows(2, 'Kept')]) }, 1);
  expect(byId.T!.criteria.map(({ opinions }) => opinions[0]!.verdict)).toEqual(['fail', 'pass']);
});

test.each(
  Object.entries({
    localStorage: 'localStorage.late = 1',
    sessionStorage: 'sessionStorage.late = 1',
    cookie: "document.cookie = 'late=1'",
    database: "await new Promise((done) => (indexedDB.open('late').onsuccess = done))",
    request: "await fetch('/note' + location.search)",
    leaving: "window.addEventListener('pagehide', () => (localStorage.late = 1))",
  }),
)('a case is taken again in turn if the one before left more than was recorded: %s', async (id, script) => {
  const site = await meetingPlace({ [id]: script });
  const { root, verdicts, byId } = await replayed(site.url, { T: twoCases(id, [shows(2, 'Late')]) }, 2);
  expect(verdicts).toEqual({ T: 'pass/replayed pass/replayed' });
  expect(site.requests.filter((one) => one.startsWith('/two'))).toHaveLength(2);
  const [{ pictures = [], steps }, ...others] = byId.T!.attempts;
  expect([steps.length, others]).toEqual([5, []]);
  const named = JSON.stringify(byId.T);
  const folder = path.dirname(pictures[0]!);
  const unused = readdirSync(path.join(root, folder)).filter((file) => !named.includes(`${folder}/${file}`));
  expect(unused).toEqual([]);
});

test('a write that was not recorded is sent once, when its turn has come', async () => {
  const site = await meetingPlace({});
  const entries = twoCases('T', [press('Send'), shows(2, 'Sent'), shows(2, 'Kept')]);
  const { verdicts, byId } = await replayed(site.url, { T: entries }, 2, { changes: 'Notes', repeatable: true });
  expect(verdicts).toEqual({ T: 'pass/replayed pass/replayed' });
  expect(site.requests).toEqual(['/two?T', '/two?T', 'POST /note?T']);
  expect(byId.T!.attempts.map(({ writes, refusals }) => [writes.length, refusals])).toEqual([[1, []]]);
});

test("an agent's cases are replayed in copies of its login, and their one trace has them in order and no cookie", async () => {
  const pointing = ['Name', 'Total'].map((name): Move => ['browser_hover', { target: new RegExp(`button "${name}"`) }]);
  const project = await shopProject({
    tickets: { T: ticket(['Orders are listed.', 'The summary says "3 items".'], { role: 'admin' }) },
    playbook: {
      T: {
        moves: [
          ...[openCase(1, 'List'), open('/orders'), ...pointing, check(1, 'visible', { target: '#orders' })],
          ...[openCase(2, 'Count'), open('/orders/1001'), check(2, 'text', { expected: '3 items' })],
        ],
      },
    },
    shop: { defects: ['item-count'] },
  });
  const { verdicts, byId } = await project.run('fanout', '--probe', 'quick');
  expect(verdicts).toEqual({ T: 'pass/replayed fail/replayed' });
  const steps = JSON.parse(project.read('.qa/recordings/T.json')).parts[0].filter((entry) => entry.step);
  expect(steps.map(({ asked = false }) => asked)).toEqual([true, false, false, true]);

  const { trace } = byId.T!.attempts.find(({ kind }) => kind === 'replay')!;
  const files = unzipSync(readFileSync(path.join(project.root, trace!)));
  const textOf = (name: string) => Buffer.from(files[name]!).toString();
  const [first, second] = ['0-trace.trace', '1-trace.trace'].map((name) =>
    textOf(name)
      .trim()
      .split('\n')
      .map((line) => JSON.parse(line))
      .filter(({ type }) => type === 'before'),
  );
  expect(first!.filter(({ method }) => method === 'hover')).toHaveLength(2);
  expect(second![0].startTime).toBeGreaterThan(first!.at(-1).startTime);
  expect(second!.some(({ title }) => title?.startsWith('Check failed'))).toBe(true);
  const { cookies } = JSON.parse(project.read('.qa/auth/admin.storageState.json'));
  expect(cookies.length).toBeGreaterThan(0);
  for (const { value } of cookies) expect(Object.keys(files).map(textOf).join()).not.toContain(value);
});

test('a run that is stopped while a copy is at work ends, and passes nothing', async () => {
  let stop = () => {};
  const { url } = await serve({
    '/': '<h1>Up</h1>',
    '/one': '<button onclick="setInterval(() => {}, 100)">Keep</button><button>Wait</button><button>Last</button>',
    '/two': () => stop(),
  });
  const root = await recorded(url, { T: twoCases('T', [shows(2, 'Kept')]) }, 4);
  const running = qa(['replay', '--json'], { cwd: root });
  stop = () => void running.kill('SIGINT');
  const { exitCode, run } = outcomeOf(await running);
  expect([exitCode, run.tickets]).toEqual([130, []]);
});
