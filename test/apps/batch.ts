import { readFileSync } from 'node:fs';
import path from 'node:path';
import { expect, onTestFinished } from 'vitest';
import { startApp, type AppName } from '../../fixtures/apps/apps.js';
import { APP_PLAYBOOKS } from '../../fixtures/model/qa/app-playbooks.js';
import { qaScript } from '../../fixtures/model/qa/tester.js';
import { exampleProject } from '../support/apps.js';
import { qa } from '../support/cli.js';
import { scriptedCodex } from '../support/codex.js';
import { outcomeOf } from '../support/project.js';
import { scratch } from '../support/scratch.js';

interface Batch {
  /** The ticket that changes data, and a write that its report must list. */
  writer: { id: string; write: RegExp };
  /** Every request other than a GET that may reach the app from the tickets, as `METHOD /path?query body`. */
  mayArrive: RegExp;
  /** A defect, and the verdicts that it leads to in one ticket. */
  broken: { defect: string; id: string; verdicts: string };
}

/** Takes an app's example in docs/examples through a fan-out, a second one from its recordings, and a regression. */
export async function expectBatchToPass(name: AppName, { writer, mayArrive, broken }: Batch) {
  const app = await startApp(name);
  onTestFinished(() => app.close());
  const cwd = scratch(exampleProject(name, app.url));
  const ids = Object.keys(APP_PLAYBOOKS[name]);

  /** Where the app's log stood when the first ticket began. A capture is not guarded. */
  let captured: number | undefined;
  // No agent moves until three are at work, so a run that takes them one by one times out.
  let arrived = 0;
  let release = () => {};
  const three = new Promise<void>((resolve) => (release = resolve));
  const script = qaScript(APP_PLAYBOOKS[name]);
  const { model, env } = await scriptedCodex(async (agent) => {
    if (!agent.prompt.includes('# Ticket probe-')) {
      captured ??= app.requests.length;
      if (++arrived === 3) release();
      await three;
    }
    await script(agent);
  });
  const run = async (...args: string[]) =>
    outcomeOf(await qa([...args, '--json'], { cwd, env: { ...env, ...app.env } }));
  const unproven = ({ run: { tickets } }: ReturnType<typeof outcomeOf>) =>
    tickets.flatMap(({ id, criteria }) =>
      criteria
        .filter(({ verdict, proof }) => verdict !== 'pass' || proof !== 'replayed')
        .map(({ verdict, proof, reason }) => `${id} ${verdict}/${proof}: ${reason}`),
    );

  const first = await run('fanout');
  expect(unproven(first), first.stderr).toEqual([]);
  expect([first.exitCode, Object.keys(first.verdicts).sort()]).toEqual([0, ids]);
  expect(first.run.probes.map(({ id, verdict }) => `${id} ${verdict}`).sort()).toEqual(
    Object.keys(app.accounts).map((role) => `probe-${role} pass`),
  );
  expect(first.run.tickets.flatMap(({ warnings }) => warnings)).toEqual([]);
  const wrote = first.run.tickets.filter(({ attempts }) => attempts.some(({ writes }) => writes.length > 0));
  expect(wrote.map(({ id }) => id)).toEqual([writer.id]);
  expect(readFileSync(path.resolve(cwd, first.byId[writer.id]!.report), 'utf8')).toMatch(writer.write);
  const sent = app.requests
    .slice(captured)
    .map(({ method, path: route, query, body }) => `${method} ${route}${query} ${body}`);
  expect(sent.filter((line) => !/^(GET|HEAD) /.test(line) && !mayArrive.test(line))).toEqual([]);

  const spent = model.requests.length;
  const second = await run('fanout');
  expect(unproven(second), second.stderr).toEqual([]);
  expect(second.run.tickets.map(({ recording }) => recording)).toEqual(ids.map(() => 'replayed'));

  await app.setDefects([broken.defect]);
  const third = await run('replay', broken.id);
  expect([third.exitCode, third.verdicts]).toEqual([2, { [broken.id]: broken.verdicts }]);
  expect(model.requests).toHaveLength(spent);

  expect(app.requests.filter((request) => /logout|revoke/.test(request.path + request.query))).toEqual([]);
  for (const password of Object.values(app.env))
    expect(model.requests.some(({ text }) => text.includes(password))).toBe(false);
}
