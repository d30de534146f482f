import { readFileSync } from 'node:fs';
import path from 'node:path';
import { execaSync } from 'execa';
import type { Script } from '../../fixtures/model/server.js';
import { qa } from '../support/cli.js';
import { scriptedCodex } from '../support/codex.js';
import { scratch } from '../support/scratch.js';

export function git(cwd: string, ...args: string[]) {
  const identity = ['-c', 'user.name=Test', '-c', 'user.email=test@example.test', '-c', 'commit.gpgsign=false'];
  return execaSync('git', [...identity, ...args], { cwd }).stdout;
}

export function commitAll(root: string) {
  git(root, 'init', '--quiet');
  git(root, 'add', '--all');
  git(root, 'commit', '--quiet', '--message', 'Start');
  return root;
}

export const repository = (files: Record<string, string>) => commitAll(scratch(files));

/** `qa team` in a repository, with a scripted model. */
export async function teamIn(root: string, script: Script, more: Record<string, string> = {}) {
  const { env, model } = await scriptedCodex(script);
  const start = (...args: string[]) => qa(['team', ...args], { cwd: root, env: { ...env, ...more } });
  return {
    model,
    start,
    read: (file: string) => readFileSync(path.resolve(root, file), 'utf8'),
    async json(...args: string[]) {
      const { exitCode, stdout, stderr } = await start(...args, '--json');
      return { exitCode, stderr, result: JSON.parse(stdout) };
    },
  };
}
