import { readdirSync } from 'node:fs';
import { expect, test } from 'vitest';
import { qa } from '../support/cli.js';
import { scratch } from '../support/scratch.js';

test('on native Windows a command says only to use WSL, and writes nothing', async () => {
  const cwd = scratch();
  const pretend = encodeURIComponent('Object.defineProperty(process, "platform", { value: "win32" })');
  const env = { NODE_OPTIONS: `--import=data:text/javascript,${pretend}` };
  expect(await qa(['init'], { cwd, env })).toMatchObject({
    exitCode: 4,
    stdout: '',
    stderr: expect.stringMatching(/^qa: qa does not run on native Windows\.\n.*Use WSL.*$/),
  });
  expect(readdirSync(cwd)).toEqual([]);
});
