import { setTimeout as sleep } from 'node:timers/promises';
import { execa } from 'execa';
import { expect, test, vi } from 'vitest';
import { check, open } from '../../fixtures/model/qa/tester.js';
import { QA } from '../support/cli.js';
import { outcomeOf, shopProject, ticket } from '../support/project.js';
import { proxy } from '../support/proxy.js';

vi.setConfig({ testTimeout: 400_000 });

const greeting = check(1, 'text', { expected: 'Welcome back' });
const greets = (settings = {}) => ticket(['The page says "Welcome back".'], settings);

test('a rate limit, a restart, a talkative setup and a merge conflict cost no other verdict', async () => {
  let [visits, refusals, restarted] = [0, 0, false];
  const front = await proxy((asked, answer) => {
    if (refusals > 0 && asked.headers['sec-fetch-dest'] === 'document') {
      refusals--;
      return answer.writeHead(502).end('Bad gateway');
    }
    // The third visit is the first replay's.
    return asked.url === '/?limited' && ++visits === 3 && answer.writeHead(429).end('Slow down');
  });
  const project = await shopProject({
    config: { baseUrl: front.url, concurrency: 1 },
    files: { '.qa/recordings/MERGE.json': '<<<<<<< HEAD\n{}\n=======\n{}\n>>>>>>> theirs\n' },
    tickets: {
      BIG: greets({
        setup: `node -e 'console.log(JSON.stringify({ id: "7", rows: "x".repeat(140000) }))'`,
        teardown: 'echo "$QA_VARIABLES" > small; wc -c < "$QA_VARIABLES_FILE" > large',
      }),
      FLOOD: greets({ setup: 'head -c 11000000 /dev/zero' }),
      MERGE: greets(),
      WEATHER: greets({ url: '/?limited' }),
    },
    playbook: {
      BIG: { moves: [greeting] },
      async WEATHER(tester) {
        // The agent's page, the look at the login after it, and the next attempt's first look.
        if (!restarted) [restarted, refusals] = [true, 3];
        await tester.follow({ moves: refusals ? [open('/'), greeting] : [greeting] });
      },
    },
  });
  front.to = project.shop.url;

  const { exitCode, verdicts, byId, stderr } = await project.run('fanout', '--probe', 'quick');

  expect([exitCode, verdicts.WEATHER, verdicts.BIG], stderr).toEqual([3, 'pass/replayed', 'pass/replayed']);
  expect(stderr).toContain('Waiting for it, up to 60 s');
  expect(byId.WEATHER!.attempts.map(({ task }) => task)).toEqual([
    'WEATHER',
    'WEATHER.2',
    'WEATHER.2/replay-1',
    'WEATHER.2/replay-2',
  ]);
  expect(JSON.parse(project.read('small'))).toMatchObject({ id: '7' });
  expect(Number(project.read('large'))).toBeGreaterThan(140_000);
  expect(byId.FLOOD!.criteria[0]!.reason).toContain('limit of 10 MB');
  expect(byId.MERGE!.criteria[0]!.reason).toContain('MERGE.json cannot be read');
  expect(project.read('.qa/recordings/MERGE.json')).toContain('<<<<<<<');
});

test('a sleep during a replay or a teardown costs neither', async () => {
  let visits = 0;
  async function suspend() {
    command.kill('SIGSTOP');
    await sleep(40_000);
    command.kill('SIGCONT');
    await sleep(300);
  }
  const front = await proxy(async ({ url }, answer) => {
    if (url === '/?slow' && ++visits === 2) await suspend();
    if (url !== '/tear-down') return false;
    if (visits === 1) await suspend();
    return answer.end();
  });
  const project = await shopProject({
    config: { baseUrl: front.url, roles: {}, timeouts: { hook: 8, navigation: 8 } },
    shop: { login: 'none' },
    tickets: { T: greets({ url: '/?slow', teardown: `node -e 'fetch("${front.url}/tear-down")'` }) },
    playbook: { T: { moves: [greeting] } },
  });
  front.to = project.shop.url;
  const command = project.start('fanout', '--json');

  const { verdicts, byId, stderr } = outcomeOf(await command);
  expect([verdicts, byId.T!.warnings], stderr).toEqual([{ T: 'pass/replayed' }, []]);
});

test('an outage that lasts stops the run, and --resume tests the ticket that was under way', async () => {
  let [isDown, wasDown] = [false, false];
  const front = await proxy((_asked, answer) => isDown && answer.writeHead(503).end('Down'));
  const project = await shopProject({
    config: { baseUrl: front.url, roles: {}, timeouts: { outage: 1 } },
    shop: { login: 'none' },
    tickets: { T: greets() },
    playbook: {
      T(tester) {
        [isDown, wasDown] = [!wasDown, true];
        return tester.follow({ moves: [open('/'), greeting] });
      },
    },
  });
  front.to = project.shop.url;

  expect(await project.run('fanout', '--no-verify')).toMatchObject({ exitCode: 4, run: { tickets: [] } });
  isDown = false;
  expect((await project.run('fanout', '--resume', '--no-verify')).verdicts).toEqual({ T: 'pass/checked' });
});

test.runIf(process.platform === 'linux')('a read-only checkout is named, with no stack', async () => {
  const { root } = await shopProject({
    tickets: { T: greets() },
    playbook: {},
    files: { '.qa/.gitignore': 'auth\nruns\nlocks\nreports\nscreenshots\ntraces\n' },
  });
  // Only this script sees the mount.
  const script = 'mount --bind . . && mount -o remount,bind,ro "$PWD" && cd "$PWD" && exec "$@" replay';
  const { exitCode, stderr } = await execa('unshare', ['-Urm', 'sh', '-c', script, 'sh', process.execPath, QA], {
    cwd: root,
    reject: false,
  });
  expect([exitCode, stderr]).toEqual([4, expect.stringMatching(/^qa: .*\.qa\/runs.*\n.*read-only.*\n?$/)]);
});
