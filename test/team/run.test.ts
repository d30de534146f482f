import { renameSync } from 'node:fs';
import path from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { stringify } from 'yaml';
import { Family } from '../../bench/faults/family.js';
import type { Agent } from '../../fixtures/model/agent.js';
import { writeFiles } from '../support/scratch.js';
import { git, repository, teamIn } from './setup.js';

const task = (name: string, files: string[], more = {}) => ({ name, prompt: `Do ${name} {{now}}`, files, ...more });
const statesOf = (result: any) => Object.fromEntries(result.tasks.map(({ name, state }: any) => [name, state]));

/** Plays each task by its name, and notes every turn. */
function playing(moves: Record<string, (agent: Agent) => Promise<unknown>>) {
  const turns: { name: string; prompt: string; thread: string }[] = [];
  const script = async (agent: Agent) => {
    for (;;) {
      const name = /^# Task: (.*)/.exec(agent.prompt)![1]!;
      turns.push({ name, prompt: agent.prompt, thread: agent.threadId });
      const status = (await moves[name]?.(agent)) === 'failure' ? 'failure' : 'success';
      await agent.finish({ status, summary: `Summary of ${name}.` });
    }
  };
  return { script, turns, turnOf: (name: string) => turns.findLast((turn) => turn.name === name)! };
}

test('merges, runs waves, reports an undeclared edit, holds back only dependants, and keeps uncommitted work', async () => {
  const other = repository({ 'lib.txt': 'lib\n' });
  const tasks = [
    task('one', ['a.txt']),
    task('two', ['./a.txt']),
    task('broken', ['b.txt']),
    task('later', ['a.txt', 'b.txt']),
    task('needy', ['c.txt'], { after: 'broken' }),
    task('abroad', [path.join(other, 'lib.txt')], { addDirs: [other] }),
  ];
  const yaml = stringify({ verify: 'cat a.txt', tasks });
  const root = repository({ 'a.txt': 'a\n', 'b.txt': 'b\n', 'notes.txt': 'old\n', 'tasks.yaml': yaml });
  writeFiles(root, { 'a.txt': 'mine\n', 'notes.txt': 'staged\n', 'draft.txt': 'untracked\n' });
  git(root, 'add', 'notes.txt');
  let mended = false;
  const { script, turns, turnOf } = playing({
    one: (agent) => agent.shell('git stash; git reset --hard; git commit -am x; git clean -f; echo RAW-LINE > a.txt'),
    two: (agent) => agent.patch('*** Add File: stray.txt\n+stray'),
    broken: async () => (mended ? 'success' : 'failure'),
    later: (agent) => agent.shell('echo later >> a.txt'),
    abroad: (agent) => agent.shell(`echo more >> ${other}/lib.txt`),
  });
  const team = await teamIn(root, script);

  const { exitCode, result } = await team.json('run', 'tasks.yaml');
  expect(statesOf(result)).toEqual({
    one: 'done',
    two: 'done',
    broken: 'failed',
    later: 'done',
    needy: 'held',
    abroad: 'done',
  });
  expect(exitCode).toBe(2);
  expect(turnOf('two').thread).toBe(turnOf('one').thread);
  expect(turnOf('later').prompt).toMatch(/Do later \{\{now\}\}[^]*Summary of one\.\n- a\.txt: modified, \+1 -1/);
  expect(turnOf('later').prompt).not.toMatch(/RAW-LINE|abroad/);
  expect(team.read('a.txt')).toBe('RAW-LINE\nlater\n');
  expect(team.read(`${other}/lib.txt`)).toBe('lib\nmore\n');
  expect(result.undeclared).toContainEqual({ path: 'stray.txt', wave: 1, by: ['two'] });
  expect(team.read(`${result.dir}/two.md`)).toContain('`stray.txt`: changed, and not declared');
  expect(result.verifications.map(({ output }: any) => output)).toEqual(['RAW-LINE', 'RAW-LINE\nlater']);

  expect(git(root, 'log', '--all', '--format=%s')).toBe('Start');
  expect(git(root, 'status', '--short')).toBe(' M a.txt\nM  notes.txt\n?? stray.txt');
  expect(team.read(result.uncommitted.find((file: any) => file.path === 'draft.txt').copy)).toBe('untracked\n');
  expect(team.read(result.uncommitted.find((file: any) => file.path === 'a.txt').copy)).toBe('mine\n');

  mended = true;
  git(other, 'checkout', '.');
  turns.length = 0;
  const again = await team.start('run', 'tasks.yaml');
  expect(turns.map(({ name }) => name).sort()).toEqual(['abroad', 'broken', 'needy']);
  expect(again.stdout).toContain('6 of 6 tasks done');
  expect(again.exitCode).toBe(0);
});

test("the user's own mv and stash during a wave stand, and what is lost has a copy, even if git ignores it", async () => {
  const root = repository({
    '.gitignore': '.env\n',
    'notes.txt': 'old\n',
    'tasks.yaml': stringify({ tasks: [task('one', ['a.txt'])] }),
  });
  writeFiles(root, { 'notes.txt': 'mine\n', 'draft.txt': 'draft\n', '.env': 'A=1\n' });
  const { script } = playing({
    async one(agent) {
      renameSync(path.join(root, 'draft.txt'), path.join(root, 'final.txt'));
      git(root, 'stash');
      await agent.shell('rm .env');
    },
  });
  const team = await teamIn(root, script);

  const { result } = await team.json('run', 'tasks.yaml');

  expect(git(root, 'status', '--short')).toBe('?? final.txt');
  expect(Object.fromEntries(result.uncommitted.map((file: any) => [file.path, team.read(file.copy)]))).toEqual({
    '.env': 'A=1\n',
    'draft.txt': 'draft\n',
    'notes.txt': 'mine\n',
  });
});

test("a deadline and a write to a neighbour's file fail a task, and a failed verify stops the next wave", async () => {
  const tasks = [task('slow', ['a.txt'], { timeout: '1s' }), task('rude', ['b.txt']), task('next', ['a.txt', 'c.txt'])];
  const root = repository({ 'tasks.yaml': stringify({ verify: 'echo 2 tests failed; exit 7', tasks }) });
  const { script } = playing({
    slow: (agent) => agent.stall(),
    rude: (agent) => agent.patch('*** Add File: a.txt\n+x'),
  });
  const { exitCode, stdout } = await (await teamIn(root, script)).start('run', 'tasks.yaml');
  expect(stdout).toMatch(/failed +slow .*\nfailed +rude +it changed a.txt, which belongs to "slow"\nwaiting +next/);
  expect(stdout).toMatch(/exited with 7\n +2 tests failed/);
  expect(exitCode).toBe(2);
});

test.each(['SIGINT', 'SIGKILL'] as const)('after %s a run resumes in the thread that was cut off', async (signal) => {
  const tasks = [task('first', ['a.txt']), task('second', ['a.txt', 'b.txt'])];
  const root = repository({ 'tasks.yaml': stringify({ tasks }) });
  let stalled = false;
  const { script, turns } = playing({
    first: (agent) => agent.shell('echo first >> a.txt'),
    async second(agent) {
      await agent.shell('echo half > b.txt');
      stalled = true;
      await agent.stall();
      expect(agent.prompt).toContain('An earlier attempt at this task did not finish');
    },
  });
  const team = await teamIn(root, script);
  const running = team.start('run', 'tasks.yaml');
  await expect.poll(() => stalled, { timeout: 120_000 }).toBe(true);
  if (signal === 'SIGINT') expect((await team.start('run', 'tasks.yaml')).exitCode).toBe(3);
  running.kill(signal);
  expect((await running).exitCode).toBe(signal === 'SIGINT' ? 130 : undefined);

  const { exitCode, result } = await team.json('run', 'tasks.yaml');
  expect(exitCode).toBe(0);
  expect(turns.map(({ name }) => name)).toEqual(['first', 'second']);
  expect(result.tasks[1].changes).toMatchObject([{ path: 'b.txt', kind: 'added' }]);
  expect(team.read('a.txt')).toBe('first\n');
  expect(team.model.openRequests()).toBe(0);
});

test('a verify command does not outlive a team that is killed', async () => {
  const root = repository({ 'tasks.yaml': stringify({ verify: 'sleep 600; true', tasks: [task('one', ['a.txt'])] }) });
  const running = (await teamIn(root, playing({}).script)).start('run', 'tasks.yaml');
  const family = new Family();
  family.adopt(running.pid);
  onTestFinished(() => family.end());
  await expect.poll(() => family.living().map(({ name }) => name), { timeout: 120_000 }).toContain('sleep');
  running.kill('SIGKILL');
  expect(await family.survivors(root)).toEqual([]);
});
