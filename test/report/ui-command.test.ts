import { once } from 'node:events';
import { createInterface } from 'node:readline';
import { expect, onTestFinished, test } from 'vitest';
import { qa } from '../support/cli.js';
import { scriptedCodex } from '../support/codex.js';
import { scratch } from '../support/scratch.js';
import { run, save, simple } from './sample.js';

test("qa ui serves the project's runs and the supervisor's jobs until Ctrl-C", async () => {
  const { env } = await scriptedCodex(async () => {});
  const cwd = scratch();
  const { runId } = save(cwd, run([simple('T-1', 'fail')]));
  const ui = qa(['ui', '--json', '--by', 'lead'], { cwd, env });
  onTestFinished(() => void ui.kill());
  const printed = once(createInterface(ui.stdout), 'line');
  const job = await qa(
    ['agent', 'run', '--wait', '--json', '--sandbox', 'read-only', '--parent', 'p-1', 'Look around'],
    { cwd, env },
  );
  const { shortId } = JSON.parse(job.stdout);
  const { url } = JSON.parse((await printed)[0]);
  const get = async (name: string) => (await fetch(`${url}api/${name}`)).json();

  expect(await get('runs')).toMatchObject({ reviewer: 'lead', runs: [{ runId }] });
  expect(await get('jobs')).toMatchObject([{ id: shortId, parent: 'p-1', intent: 'Look around' }]);
  expect(JSON.stringify(await get(`log/${shortId}`))).toMatch(/Look around.*turn 1: completed/s);
  ui.kill('SIGINT');
  expect((await ui).exitCode).toBe(130);
});
