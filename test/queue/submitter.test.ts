// The submitter against a real Redis, with no worker or with one that the test plays.
import { readdirSync } from 'node:fs';
import path from 'node:path';
import { UnrecoverableError, Worker } from 'bullmq';
import { globSync } from 'tinyglobby';
import { expect, onTestFinished, test } from 'vitest';
import { fingerprint } from '../../src/project/tickets/fingerprint.js';
import { loadPlan } from '../../src/project/load.js';
import { RedisAddress } from '../../src/queue/address.js';
import { RedisChannel } from '../../src/queue/redis-channel.js';
import type { Order } from '../../src/queue/messages.js';
import { EVIDENCE_BYTES, pack } from '../../src/queue/result-bundle.js';
import { keepBeating } from '../../src/queue/timing.js';
import { attempt, DIR, simple } from '../report/sample.js';
import { qa } from '../support/cli.js';
import { outcomeOf, ticket } from '../support/project.js';
import { scratch } from '../support/scratch.js';
import { background, redisFor } from './pool.js';

const APP = 'http://127.0.0.1:9';
const projectOf = (...ids: string[]) =>
  scratch({
    '.qa/config.yaml': `baseUrl: ${APP}`,
    ...Object.fromEntries(ids.map((id) => [`.qa/tickets/${id}.md`, ticket(['It works.'])])),
  });

/** A board on which a worker is present. */
async function attended(url: string, baseUrl: string) {
  const channel = await RedisChannel.open(new RedisAddress(url), baseUrl);
  const over = new AbortController();
  void keepBeating(() => channel.attend('played'), over.signal);
  onTestFinished(() => (over.abort(), channel.close()));
  return channel;
}

test('a bad URL, a wrong password, no worker and no Redis are each said, without the password', async (context) => {
  const redis = await redisFor(context);
  const cwd = projectOf('A');
  const submit = (url: string) => background(['fanout', '--queue', url, '--queue-wait', '1'], cwd);
  const place = `redis://${new URL(redis.url).host}`;
  await attended(redis.url, `${APP}/another-project`);

  const outcomes = await Promise.all(
    [redis.url.replace('%2F', '/'), redis.url.replace('9b1e', 'nope'), redis.url].map((url) => submit(url).ended),
  );
  await attended(redis.url, APP);
  const deserted = submit(redis.url);
  await deserted.says('Worker played is there.');
  await redis.kill();
  outcomes.push(...(await Promise.all([deserted.ended, qa(['worker', '--queue', redis.url], { cwd })])));

  expect(outcomes.map(({ exitCode, stderr }) => [exitCode, /^qa: (.*)/m.exec(stderr)?.[1]])).toEqual([
    [1, '--queue is not a Redis URL.'],
    [4, expect.stringContaining(`Redis at ${place} cannot be used: WRONGPASS`)],
    [4, `There is no worker for ${APP} at ${place}.`],
    [4, `Redis at ${place} has stopped answering.`],
    [4, expect.stringContaining(`Redis at ${place} cannot be used: connect ECONNREFUSED`)],
  ]);
  expect(outcomes.map(({ stdout, stderr }) => stdout + stderr).join()).not.toContain('c4nary');
});

test('jobs that Redis forgot are queued again, and a reply can write only its own evidence', async (context) => {
  const redis = await redisFor(context);
  const root = projectOf('PATHS', 'OTHER', 'NEWER', 'FAILED');
  const asked = fingerprint((await loadPlan(root, { targets: [] })).tickets[0]!);
  const channel = await attended(redis.url, APP);
  const submitter = background(['fanout', '--queue', redis.url, '--json'], root);
  await submitter.says('Worker played is there.');
  await channel.redis.flushall();

  const inner = ['screenshots/PATHS/01.jpg', 'screenshots/OTHER/01.jpg', '../../../escaped.jpg', 'run.json'];
  const result = simple('PATHS', 'pass', {
    fingerprint: asked,
    file: 'elsewhere.md',
    recording: 'saved',
    attempts: [attempt('PATHS', { screenshots: inner.map((file) => `${DIR}/${file}`) })],
  });
  const bundle = { result, dir: DIR, files: Object.fromEntries(inner.map((file) => [file, 'eA=='])) };
  const worker = new Worker<Order>(
    channel.queue,
    async ({ data }) => {
      if (data.ticket === 'FAILED') throw new UnrecoverableError('out of order');
      return { version: data.ticket === 'NEWER' ? 2 : 1, type: 'tested', bundle };
    },
    { connection: channel.redis, prefix: channel.prefix },
  );
  onTestFinished(() => worker.close(true));

  const { run, byId, exitCode } = outcomeOf(await submitter.ended);
  expect(run.tickets.map(({ id, verdict, criteria }) => [id, verdict, criteria[0]?.reason])).toEqual([
    ['FAILED', 'blocked', expect.stringContaining('No worker could finish it (out of order).')],
    ['NEWER', 'blocked', expect.stringContaining('is not a result for this ticket')],
    ['OTHER', 'blocked', expect.stringContaining('is not a result for this ticket')],
    ['PATHS', 'pass', expect.anything()],
  ]);
  expect(exitCode).toBe(3);
  expect(byId.PATHS).toMatchObject({ file: '.qa/tickets/PATHS.md', recording: 'none' });
  expect(globSync('**/*.jpg', { cwd: root, dot: true, followSymbolicLinks: false })).toEqual([
    `${run.dir}/screenshots/PATHS/01.jpg`,
  ]);
  expect(readdirSync(root)).toEqual(['.qa']);
});

test('entries of owns are held all or none, against every other claim', async (context) => {
  const channel = await attended((await redisFor(context)).url, APP);
  expect(await channel.hold(['a', 'b'], 'first')).toBeUndefined();
  expect(await channel.hold(['c', 'b'], 'second')).toBe('b');
  expect(await channel.hold(['c'], 'third')).toBeUndefined();
  await channel.release(['a', 'b'], 'second');
  expect(await channel.hold(['a'], 'second')).toBe('a');
  await channel.release(['a', 'b'], 'first');
  expect(await channel.hold(['a', 'b'], 'second')).toBeUndefined();
});

test('evidence over the limit is left out and named, traces first', () => {
  const [screenshot, trace] = ['screenshots/A/01.jpg', 'traces/A/trace.zip'];
  const root = scratch({ [`${DIR}/${screenshot}`]: 'x', [`${DIR}/${trace}`]: new Uint8Array(EVIDENCE_BYTES) });
  const attempts = [
    attempt('A', { trace: `${DIR}/${trace}` }),
    attempt('A', { screenshots: [`${DIR}/${screenshot}`] }),
  ];
  const { files, result } = pack(root, path.join(root, DIR), simple('A', 'fail', { attempts }));
  expect(Object.keys(files)).toEqual([screenshot]);
  expect(result.attempts[0]!.trace).toBeUndefined();
  expect(result.warnings).toEqual([`A worker sends 10 MB of evidence a ticket, so it left out ${trace}.`]);
});

test('a run on one machine loads neither BullMQ nor ioredis', async () => {
  const cwd = projectOf('A');
  const { stderr } = await qa(['fanout', '--dry-run'], { cwd, env: { NODE_DEBUG: 'esm' } });
  expect(stderr.includes('node_modules/proper-lockfile/')).toBe(true);
  expect(/node_modules\/(bullmq|ioredis)\//.exec(stderr)?.[0]).toBeUndefined();
});
