import { readFileSync } from 'node:fs';
import path from 'node:path';
import { globSync } from 'tinyglobby';
import type { TestContext } from 'vitest';
import type { AppName } from '../../fixtures/apps/apps.js';
import { whyMissing, type Program } from '../../fixtures/apps/installed.js';
import { REPO } from './scratch.js';

/** Skips the test, saying why, when a program is missing. On CI a missing Gitea or Mailpit fails it instead. */
export function needs(program: Program, { skip, task }: TestContext) {
  const reason = whyMissing(program);
  if (!reason) return;
  if (['gitea', 'mailpit'].includes(program) && process.env.CI === 'true')
    throw new Error(`This test may not be skipped on CI: ${reason}`);
  // Written directly, as the default reporter shows neither the note nor the console of a skipped test.
  process.stderr.write(`Skipped "${task.name}": ${reason}\n`);
  skip(reason);
}

/** An app's example from docs/examples as a project's files, for `scratch`, pointed at a running instance. */
export function exampleProject(name: AppName, baseUrl: string) {
  const cwd = path.join(REPO, 'docs/examples', name);
  const read = (file: string) => readFileSync(path.join(cwd, file), 'utf8');
  return {
    ...Object.fromEntries(globSync('**', { cwd }).map((file) => [`.qa/${file}`, read(file)])),
    '.qa/config.yaml': read('config.yaml').replace(/^baseUrl: .*/m, `baseUrl: ${baseUrl}`),
  };
}
