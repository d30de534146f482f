import { writeFileSync } from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { check } from '../../fixtures/model/qa/tester.js';
import { outcomeOf, shopProject, ticket } from '../support/project.js';
import { background, redisFor, startWorker, until } from './pool.js';

const greets = (settings = {}) => ticket(['The page says "Welcome back".'], settings);
const greeting = { moves: [check(1, 'text', { expected: 'Welcome back' })] };

test(
  'Ctrl-C on either side loses nothing, and a worker refuses what differs from its own',
  { timeout: 400_000 },
  async (context) => {
    const redis = await redisFor(context);
    let started = 0;
    const project = await shopProject({
      tickets: {
        // It may change data and has no setup, but is stopped twice before it does.
        A: greets({ changes: ['Rename an order'] }),
        BROKEN: greets({ setup: 'exit 7 # a-private-command' }),
        EDITED: greets({ setup: 'true' }),
        LATE: greets(),
      },
      playbook: { A: (tester) => (++started <= 2 ? new Promise(() => {}) : tester.follow(greeting)) },
    });
    const submit = (...args: string[]) =>
      background(['fanout', '--queue', redis.url, '--probe', 'quick', '--json', ...args], project.root);
    const files = { '.qa/tickets/EDITED.md': greets({ setup: 'false' }) };

    const first = startWorker(project, redis.url, { files });
    const interrupted = submit('--queue-wait', '120');
    await until(() => started === 1);
    expect(outcomeOf(await interrupted.interrupt())).toMatchObject({
      exitCode: 130,
      run: { state: 'stopped', tickets: [] },
    });
    expect(project.model.openRequests()).toBe(0);

    const resumed = submit('--resume', '--queue-wait', '3', '--max-tokens', '1', '--concurrency', '1');
    await until(() => started === 2);
    const second = startWorker(project, redis.url, { files });
    await until(() => resumed.log().match(/is there\./g)?.length === 2);
    expect((await first.interrupt()).exitCode).toBe(130);
    const { run, byId, verdicts, exitCode } = outcomeOf(await resumed.ended);

    expect(verdicts).toEqual({ A: 'pass/replayed', EDITED: 'blocked/none' });
    expect(byId.A!.attempts[0]!.task).toBe('A.3');
    expect(byId.EDITED!.criteria[0]).toMatchObject({
      cause: 'worker',
      reason: expect.stringContaining("The worker's copy of .qa/tickets/EDITED.md differs."),
    });
    expect([exitCode, run.stopReason]).toEqual([3, expect.stringContaining('The budget of 1 tokens was spent')]);

    const asked = project.model.requests.length;
    const again = outcomeOf(await submit('A', 'BROKEN').ended);
    expect(again.byId.A).toMatchObject({ verdict: 'pass', recording: 'replayed', previous: { runId: run.runId } });
    expect(again.byId.BROKEN!.criteria[0]!.reason).toContain('The setup exited with 7');
    expect(project.model.requests).toHaveLength(asked);
    expect(redis.everWritten()).not.toContain('a-private-command');

    const config = project.read('.qa/config.yaml');
    writeFileSync(path.join(second.cwd, '.qa/config.yaml'), `${config}guard: { evaluate: true }\n`);
    expect(await submit('A', '--queue-wait', '3').ended).toMatchObject({
      exitCode: 4,
      stderr: expect.stringMatching(/qa: Every worker refuses the run\. \S+ It differs from the submitter in guard\./),
    });

    writeFileSync(
      path.join(second.cwd, '.qa/config.yaml'),
      config.replace('Shop admin/password', 'Shop clerk/password'),
    );
    const posts = () => project.shop.requests.filter((it) => it.method === 'POST' && it.path === '/login').length;
    const before = posts();
    const refused = await submit('A', 'LATE', '--queue-wait', '1').ended;
    expect(refused).toMatchObject({ exitCode: 4, stderr: expect.stringMatching(/refuses the run\. .*Wrong e-mail/) });
    expect(posts()).toBe(before + 1);
  },
);
