import { expect, test } from 'vitest';
import { check } from '../../fixtures/model/qa/tester.js';
import { outcomeOf, shopProject, ticket } from '../support/project.js';
import { background, redisFor } from './pool.js';

test('under --queue, a recording with conflict markers blocks its own ticket only, and stays as it is', async (context) => {
  const redis = await redisFor(context);
  const greets = ticket(['The page says "Welcome back".']);
  const conflict = '<<<<<<< HEAD\n{}\n=======\n{}\n>>>>>>> theirs\n';
  const { root, env, read } = await shopProject({
    config: { roles: {} },
    shop: { login: 'none' },
    files: { '.qa/recordings/MERGE.json': conflict },
    tickets: { MERGE: greets, SOUND: greets },
    playbook: { SOUND: { moves: [check(1, 'text', { expected: 'Welcome back' })] } },
  });
  background(['worker', '--queue', redis.url], root, env);
  const submitter = background(['fanout', '--queue', redis.url, '--no-verify', '--json'], root, env);

  const { exitCode, verdicts, byId, stderr } = outcomeOf(await submitter.ended);
  expect([exitCode, verdicts.SOUND], stderr).toEqual([3, 'pass/checked']);
  expect(byId.MERGE!.criteria[0]!.reason).toContain('MERGE.json cannot be read');
  expect(read('.qa/recordings/MERGE.json')).toBe(conflict);
});
