// These wait out leases, so only `npm run test:queue` runs them.
import { expect, test } from 'vitest';
import { check } from '../../fixtures/model/qa/tester.js';
import { outcomeOf, shopProject, ticket } from '../support/project.js';
import { background, redisFor, startWorker, until } from './pool.js';

const long = { timeout: 400_000, skip: !process.env.QA_POOL_TICKETS };
const greeting = { moves: [check(1, 'text', { expected: 'Welcome back' })] };

test('a worker stops its tickets when Redis is long away or the submitter is killed', long, async (context) => {
  const redis = await redisFor(context);
  let started = 0;
  const project = await shopProject({
    tickets: { A: ticket(['The page says "Welcome back".'], { owns: ['order:1'] }) },
    playbook: { A: (tester) => (++started <= 2 ? new Promise(() => {}) : tester.follow(greeting)) },
  });
  const submit = (...args: string[]) =>
    background(['fanout', '--queue', redis.url, '--queue-wait', '120', '--json', ...args], project.root);
  const worker = startWorker(project, redis.url, { concurrency: 2 });
  const killed = submit();
  await until(() => started === 1);

  await redis.kill();
  await worker.says('Stopping all tickets');
  await until(() => project.model.openRequests() === 0);
  await redis.start();
  await until(() => started === 2);

  // A second run of the same ticket gets its turn only when the first one's entry of `owns` is let go.
  const second = submit();
  await second.says('A waits for');
  expect(started).toBe(2);
  await killed.kill();
  expect(outcomeOf(await second.ended)).toMatchObject({ exitCode: 0, verdicts: { A: 'pass/replayed' } });
  expect(project.model.openRequests()).toBe(0);

  await redis.kill();
  expect((await worker.interrupt()).exitCode).toBe(130);
});
