import { execFileSync } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { existsSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { createJob } from '../../src/jobs/create.js';
import { runTurn } from '../../src/jobs/turn/turn.js';
import { scratch, writeFiles } from '../support/scratch.js';
import { agentCli, git, repository } from './agent-cli.js';

test('changes are measured without those from before, and claims are checked both ways', async () => {
  const { json, text, repo } = await agentCli(
    async (agent) => {
      const commit =
        'echo new > "né w.txt"; git add "né w.txt"; git commit -qm Add "né w.txt"; git rev-parse --short HEAD';
      const sha = (await agent.shell(commit)).text.trim();
      await agent.shell('echo job >> dirty.txt; rm gone.txt; git commit -qm Remove gone.txt');
      await agent.finish({
        filesChanged: ['./né w.txt', 'sub/dirty.txt', 'imagined.txt'],
        commits: [
          { sha, message: 'Add' },
          { sha: 'abc1234', message: 'Imagined' },
        ],
      });
      await agent.shell('echo again >> dirty.txt');
      await agent.finish({ filesChanged: ['dirty.txt', 'gone.txt'] });
    },
    { files: { 'sub/dirty.txt': 'one\n', 'sub/gone.txt': 'a\nb\n', 'staged.txt': '' } },
  );
  writeFiles(repo, { 'sub/dirty.txt': 'one\nuser\n', 'staged.txt': 'user\n', 'untracked.txt': 'user\n' });
  git(repo, 'add', 'staged.txt');

  const { value } = await json('run', '--wait', '--cd', 'sub', 'Work');

  expect(value.metrics).toMatchObject({ diffChangedFiles: 3, diffAdded: 2, diffDeleted: 2 });
  expect(value.mismatches).toEqual({
    filesNotChanged: ['imagined.txt'],
    filesNotReported: ['gone.txt'],
    commitsNotMade: ['abc1234'],
    commitsNotReported: [git(repo, 'rev-parse', 'HEAD')],
  });
  const shown = (await text('status', value.shortId)).stdout;
  expect(shown).toContain('reported, but git sees no change: imagined.txt');
  expect(shown).toContain('changed, but not reported: gone.txt');
  expect(git(repo, 'status', '--porcelain')).toBe('M  staged.txt\n M sub/dirty.txt\n?? untracked.txt');
  expect(() => git(repo, 'cat-file', '-e', git(repo, 'hash-object', 'sub/dirty.txt'))).toThrow();

  writeFiles(repo, { 'between.txt': 'user\n' });
  const second = (await json('send', value.shortId, '--wait', 'More')).value;
  expect(second.metrics).toMatchObject({ diffChangedFiles: 3, diffAdded: 3, diffDeleted: 2 });
  expect(Object.values(second.mismatches).flat()).toEqual([]);
});

test('a worktree job commits on its own branch, and rm loses nothing', async () => {
  const { json, repo } = await agentCli(
    async (agent) => {
      const { text } = await agent.shell(
        `echo two >> a.txt; git commit -qam Two; git checkout -q --detach; git commit -q --allow-empty -m Adrift
         echo x > loose.txt; touch ${repo}/escaped 2>/dev/null; cat ${repo}/.qa/auth/a.json 2>/dev/null`,
      );
      expect(text).toBe('');
    },
    { files: { 'sub/a.txt': 'one\n', '.gitignore': '.qa/' } },
  );
  writeFiles(repo, { '.qa/auth/a.json': 'cookie' });

  const {
    shortId: id,
    worktree,
    cwd,
    metrics,
  } = (await json('run', '--wait', '--worktree', '--cd', 'sub', 'Work')).value;

  expect([worktree.branch, cwd]).toEqual([`subagent/${id}`, path.join(worktree.path, 'sub')]);
  expect(metrics).toMatchObject({ diffChangedFiles: 2, diffAdded: 2 });
  expect([git(repo, 'status', '--porcelain'), git(repo, 'log', '--format=%s')]).toEqual(['', 'First']);
  expect(await json('rm', id)).toMatchObject({ exitCode: 4, stderr: expect.stringContaining('loose.txt') });
  expect((await json('prune', '--older-than', '0')).value).toMatchObject({ removed: [], kept: [{ shortId: id }] });

  rmSync(path.join(cwd, 'loose.txt'));
  expect((await json('rm', id)).value.keptBranches).toContain(`subagent/${id}-detached`);
  expect(git(repo, 'log', '--format=%s', `subagent/${id}-detached`)).toBe('Adrift\nTwo\nFirst');
  expect(git(repo, 'log', '--format=%s', `subagent/${id}`)).toBe('Two\nFirst');
  expect(existsSync(worktree.path)).toBe(false);
  expect((await json('status', id)).exitCode).toBe(4);
});

test('prune removes old jobs, with branches that hold nothing, and keeps the rest', async () => {
  const { json, repo, editSaved, env } = await agentCli(async () => {});
  const spec = { profile: 'coding', intent: 'Work', cwd: repo } as const;
  const jobs = [await createJob({ ...spec, worktree: true }), await createJob(spec), await createJob(spec)];
  await Promise.all(jobs.map((job) => runTurn(job, 'Work', { signal: AbortSignal.abort() })));
  const [old, taken] = jobs.map(({ shortId }) => shortId);
  editSaved(old!, { updatedAt: '2020-01-01T00:00:00Z' });
  editSaved(taken!, { updatedAt: '2020-01-01T00:00:00Z', state: 'takenOver' });

  expect((await json('prune')).value).toEqual({ removed: [{ shortId: old, keptBranches: [] }], kept: [] });

  expect(git(repo, 'branch', '--format=%(refname:short)')).toBe('main');
  expect(readdirSync(path.join(env.QA_HOME, 'jobs'))).toHaveLength(2);
});

test('a library caller gets its own schema, the commands run, and the changes in other repositories', async () => {
  const other = repository();
  await agentCli(async (agent) => {
    await agent.patch('*** Add File: patched.txt\n+one');
    await agent.shell(`cd ${other}; echo two >> a.txt; git commit -qam Two`);
    await agent.finish({ approved: false });
  });
  const cwd = scratch();
  const job = await createJob({ profile: 'coding', intent: 'Review', cwd, addDirs: [other] });
  const properties = { approved: { type: 'boolean' } };
  const strict = { type: 'object', properties, required: ['approved'], additionalProperties: false };

  expect(await runTurn(job, 'Review', { outputSchema: strict })).toMatchObject({
    ending: 'completed',
    lastMessage: '{"approved":false}',
    commands: 1,
    patchedFiles: [path.join(cwd, 'patched.txt')],
    changes: [{ path: path.join(other, 'a.txt'), kind: 'modified', added: 1, deleted: 0 }],
    commits: [{ message: 'Two' }],
  });
  expect(await runTurn(job, 'Again', { outputSchema: { type: 'object', properties } })).toMatchObject({
    ending: 'failed',
    fault: { kind: 'bad-config' },
  });
});

test('a large uncommitted file is compared without being stored', async () => {
  const { repo, file } = await agentCli((agent) =>
    agent.shell('echo more >> grows.bin; rm goes.bin; echo two >> a.txt; git add kept.bin; git commit -qm Keep'),
  );
  for (const name of ['stays', 'grows', 'goes', 'kept'])
    writeFileSync(path.join(repo, `${name}.bin`), randomBytes(2_100_000));
  const job = await createJob({ profile: 'coding', intent: 'Work', cwd: repo });

  const { changes } = await runTurn(job, 'Go');

  expect(changes.map((change) => [path.basename(change.path), change.kind, change.added])).toEqual([
    ['a.txt', 'modified', 1],
    ['goes.bin', 'deleted', 0],
    ['grows.bin', 'modified', 0],
  ]);
  expect(Number.parseInt(execFileSync('du', ['-sk', file(job.shortId, '')], { encoding: 'utf8' }))).toBeLessThan(1000);
});

test('files that git ignores in a worktree go only with --force', async () => {
  const { repo, json } = await agentCli((agent) => agent.shell('mkdir out; echo result > out/data'), {
    files: { '.gitignore': 'out/\n' },
  });
  const job = await createJob({ profile: 'coding', intent: 'Work', cwd: repo, worktree: true });
  await runTurn(job, 'Go');
  expect(await json('rm', job.shortId)).toMatchObject({ exitCode: 4, stderr: expect.stringContaining('out/') });
  expect(existsSync(path.join(job.cwd, 'out/data'))).toBe(true);
  expect((await json('rm', job.shortId, '--force')).exitCode).toBe(0);
});
