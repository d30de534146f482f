import { cpSync, existsSync, readdirSync, readFileSync, renameSync, rmSync, symlinkSync } from 'node:fs';
import path from 'node:path';
import { globSync } from 'tinyglobby';
import { expect, test } from 'vitest';
import { check as checkMove } from '../../fixtures/model/qa/tester.js';
import type { Run, TicketResult } from '../../src/record/schema.js';
import { attempt, DIR, run, simple } from '../report/sample.js';
import { qa } from '../support/cli.js';
import { outcomeOf, shopProject, ticket } from '../support/project.js';
import { scratch, writeFiles } from '../support/scratch.js';

test('shards, one of them empty, are merged from a download with their evidence and recordings', async () => {
  const greets = ticket(['The page says "Welcome back".']);
  const plan = { moves: [checkMove(1, 'text', { expected: 'Welcome back' })] };
  const project = await shopProject({ tickets: { A: greets, B: greets }, playbook: { A: plan, B: plan } });
  const checkout = scratch();
  cpSync(project.root, checkout, { recursive: true });

  const [dry, ...shards] = await Promise.all([
    project.start('fanout', '--shard', '2/3', '--dry-run', '--json'),
    ...[1, 2, 3].map((index) => project.run('fanout', '--shard', `${index}/3`, '--probe', 'quick')),
  ]);
  expect(JSON.parse(dry.stdout).tickets).toMatchObject([{ id: 'B' }]);
  expect(shards.map(({ exitCode, byId }) => [exitCode, ...Object.keys(byId)])).toEqual([[0, 'A'], [0, 'B'], [0]]);
  const again = await project.start('fanout', '--shard', '1/3', '--last-failed');
  expect(again).toMatchObject({ exitCode: 1, stderr: expect.stringContaining('--last-failed cannot be split') });

  const download = scratch();
  renameSync(path.join(project.root, '.qa/runs'), path.join(download, '.artifact'));
  const merged = outcomeOf(await qa(['merge', download, '--json'], { cwd: checkout }));
  rmSync(download, { recursive: true });

  expect(merged).toMatchObject({ exitCode: 0, verdicts: { A: 'pass/replayed', B: 'pass/replayed' } });
  expect(merged.run.probes.map(({ id }) => id).sort()).toEqual(['probe-admin@shard-1', 'probe-admin@shard-2']);
  expect(merged.run.tickets.flatMap(({ warnings }) => warnings)).toEqual([]);
  expect(merged.run.usage.input).toBe(shards.reduce((sum, shard) => sum + shard.run.usage.input, 0));
  const files = JSON.stringify(merged.run).match(/\.qa\/runs\/[^"]+/g)!;
  expect(files.filter((file) => !existsSync(path.join(checkout, file)))).toEqual([]);
  expect(new Set(files.map((file) => path.extname(file)))).toEqual(new Set(['', '.md', '.jpg', '.json']));
  expect(readFileSync(path.join(checkout, merged.run.dir, 'junit.xml'), 'utf8')).toContain('tests="2"');
  expect(readFileSync(path.join(checkout, '.qa/recordings/B.json'), 'utf8')).toBe(
    project.read('.qa/recordings/B.json'),
  );
  const review = await qa(['review', 'A', '--confirm', '--reason', 'Seen.'], { cwd: checkout });
  expect(review.exitCode, review.stderr).toBe(0);
});

const selection = ['A', 'B', 'C'].map((id) => ({ id, title: id, file: `${id}.md` }));
const shard = (index: number, tickets: TicketResult[], more: Partial<Run> = {}, split = {}) =>
  run(tickets, { shard: { index, count: 3, of: 'hash', selection, ...split }, ...more });
const [first, second] = [shard(1, [simple('A', 'pass')]), shard(2, [simple('B', 'pass')])];

/** A project with these runs in the folders 0, 1 and so on. */
function downloaded(...runs: Run[]) {
  const root = scratch({ '.qa/.gitignore': '' });
  writeFiles(root, Object.fromEntries(runs.map((record, index) => [`${index}/run.json`, JSON.stringify(record)])));
  return { root, merge: (...flags: string[]) => qa(['merge', ...runs.keys(), ...flags].map(String), { cwd: root }) };
}

test('a missing or unfinished shard is named, and its tickets count as not run', async () => {
  const { exitCode, stdout } = await downloaded(first, shard(3, [], { state: 'running' })).merge();
  expect(stdout).toContain('Shard 2/3 is missing. Shard 3/3 did not finish.');
  expect(stdout).toContain('2 not run, 1 passed');
  expect(exitCode).toBe(3);
});

test.each([
  ['Shard 1/3 is repeated: in 0 and in 1.', first],
  ['different numbers of shards', shard(2, [], {}, { count: 4 })],
  ['different apps, https://shop.test and https://other.test', shard(2, [], { baseUrl: 'https://other.test' })],
  ['only one has A', shard(2, [], {}, { of: 'other', selection: selection.slice(1) })],
  ['different versions of the tickets', shard(2, [], {}, { of: 'other' })],
  ['is not a shard', run([])],
  ['The result for A in shard 2/3 (1) is a second one', shard(2, [simple('A', 'fail')])],
  ['is not an attempt at B', shard(2, [simple('B', 'pass', { attempts: [attempt('../../../x')] })])],
  ["is not a ticket's id", shard(2, [], { probes: [simple('../../../x', 'pass')] })],
])('merge refuses and writes no run: %s', async (words, other) => {
  const { root, merge } = downloaded(first, other);
  expect(await merge()).toMatchObject({ exitCode: 1, stderr: expect.stringContaining(words) });
  expect(globSync('**', { cwd: path.join(root, '.qa') })).toEqual([]);
});

test("no path or link in a shard leads out of its folder, or onto another ticket's files", async () => {
  const screenshots = [
    `${DIR}/screenshots/C/01.jpg`,
    `${DIR}/screenshots/C/link.jpg`,
    `${DIR}/screenshots/C.2/secret.jpg`,
    `${DIR}/screenshots/C/../../../private/secret.jpg`,
    `${DIR}/screenshots/A/01.jpg`,
    `${DIR}/run.json`,
    'private/secret.jpg',
  ];
  const odd = simple('C', 'fail', { attempts: [attempt('C', { screenshots })], report: 'x.md', verdict: 'pass' });
  const { root, merge } = downloaded(first, second, shard(3, [odd]));
  writeFiles(root, { 'private/secret.jpg': 'secret', '2/screenshots/C/01.jpg': 'C', '2/screenshots/A/01.jpg': 'A' });
  symlinkSync(path.join(root, 'private/secret.jpg'), path.join(root, '2/screenshots/C/link.jpg'));
  symlinkSync(path.join(root, 'private'), path.join(root, '2/screenshots/C.2'));

  const { exitCode, run: merged, byId } = outcomeOf(await merge('--json'));
  expect(exitCode).toBe(2);
  expect(globSync('**/*.jpg', { cwd: path.join(root, merged.dir) })).toEqual(['screenshots/C/01.jpg']);
  expect(byId.C).toMatchObject({
    report: `${merged.dir}/reports/C.md`,
    attempts: [{ screenshots: [`${merged.dir}/screenshots/C/01.jpg`] }],
    warnings: ['Of its 7 files of evidence, 6 did not come with it.'],
  });
  expect(readdirSync(root).sort()).toEqual(['.qa', '0', '1', '2', 'private']);
});
