import { symlinkSync } from 'node:fs';
import path from 'node:path';
import fc from 'fast-check';
import picomatch from 'picomatch';
import { expect, test } from 'vitest';
import { stringify } from 'yaml';
import { planWaves } from '../../src/team/waves/plan.js';
import { covers, overlap, scopesOf } from '../../src/team/waves/scope.js';
import { readTaskFile } from '../../src/team/waves/task-file.js';
import { qa } from '../support/cli.js';
import { scratch } from '../support/scratch.js';

const CWD = '/no-such-checkout';
const taskOf = (name: string, files: string[], after: string[] = []) => {
  return { name, prompt: name, after, addDirs: [], scopes: files.flatMap((file) => scopesOf(file, CWD)) };
};
const plan = (tasks: ReturnType<typeof taskOf>[]) => planWaves({ file: 'tasks.yaml', tasks, verifyTimeoutMs: 1 });
const names = (...tasks: ReturnType<typeof taskOf>[]) =>
  plan(tasks).waves.map((jobs) => jobs.map((job) => job.tasks.map(({ name }) => name).join('+')));

const FOLDERS = ['', 'src/', 'lib/', 'src/lib/', 'src/ui/'];
const FILES = FOLDERS.flatMap((folder) => ['a.ts', 'b.ts', 'ab.ts', 'a.css'].map((name) => folder + name));
const entry = fc
  .tuple(
    fc.constantFrom('', './', 'x/../'),
    fc.constantFrom(...FOLDERS, ...FOLDERS, '*/', '**/', 'src/**/', '{src,lib}/'),
    fc.constantFrom('a.ts', 'b.ts', 'ab.ts', 'a.css', '', '*.ts', 'a.*', '?.ts', '*b.ts', '[ab].ts', 'a.{ts,css}'),
  )
  .map((parts) => parts.join('') || 'src/');
// picomatch is the oracle: the planner does not use it.
const filesOf = (entries: string[]) => {
  const matches = picomatch(entries.map((one) => path.join(one, one.endsWith('/') ? '**' : '')));
  return FILES.filter((file) => matches(file));
};

test('no wave ever holds two jobs that share a file, and every task runs once, after those that it needs', () => {
  const drafts = fc.array(
    fc.record({
      files: fc.array(entry, { minLength: 1, maxLength: 2 }),
      rank: fc.nat(9),
      after: fc.array(fc.nat(), { maxLength: 1 }),
    }),
    { minLength: 1, maxLength: 16, size: 'max' },
  );
  fc.assert(
    fc.property(drafts, (given) => {
      const tasks = given.map(({ files, rank, after }, index) => {
        const needed = after.map((n) => n % given.length).filter((n) => given[n]!.rank < rank);
        return taskOf(String(index), files, needed.map(String));
      });
      const { waves } = plan(tasks);
      const places = new Map<string, { wave: number; job: number; turn: number }>();
      for (const [wave, jobs] of waves.entries()) {
        expect(jobs.length).toBeLessThanOrEqual(6);
        const claimed = jobs.flatMap((job) => filesOf(job.tasks.flatMap(({ name }) => given[Number(name)]!.files)));
        expect(claimed).toEqual([...new Set(claimed)]);
        for (const [job, { tasks: own }] of jobs.entries())
          for (const [turn, { name }] of own.entries()) places.set(name, { wave, job, turn });
      }
      expect(waves.flat().flatMap((job) => job.tasks)).toHaveLength(tasks.length);
      for (const { name, after, scopes } of tasks) {
        const own = places.get(name)!;
        for (const other of after.map((needed) => places.get(needed)!))
          expect(
            other.wave < own.wave || (other.wave === own.wave && other.job === own.job && other.turn < own.turn),
          ).toBe(true);
        expect(filesOf(given[Number(name)]!.files).filter((file) => !covers(scopes, `${CWD}/${file}`))).toEqual([]);
      }
    }),
    { seed: 8, numRuns: 200 },
  );
});

test.each([
  ['src/a.ts', '.\\src\\A.ts', true],
  ['v1.2', 'v1.2/*.ts', true],
  ['packages/*', 'packages/ui/a.ts', true],
  ['src/a*.ts', 'src/*b.ts', true],
  ['app/[post-id]/page.tsx', 'app/*/page.tsx', true],
  ['src/**/*.ts', 'src/**/*.css', false],
  ['src/new.ts', '**/*.css', false],
  ['src/a', 'src/ab', false],
  ['app/[id]/page.tsx', 'app/[slug]/page.tsx', false],
])('%s and %s overlap: %s', (a, b, expected) => {
  expect(overlap(scopesOf(a, CWD)[0]!, scopesOf(b, CWD)[0]!)).toBe(expected);
});

test('same files merge, overlaps keep the order given, and a wave takes six', () => {
  expect(
    names(taskOf('a', ['x', 'y']), taskOf('b', ['y', 'z']), taskOf('c', ['./y', 'x/']), taskOf('d', ['z'])),
  ).toEqual([['a+c'], ['b'], ['d']]);
  expect(names(taskOf('a', ['x']), taskOf('b', ['y'], ['a']), taskOf('c', ['x'], ['b']))).toEqual([
    ['a'],
    ['b'],
    ['c'],
  ]);
  expect(names(taskOf('a', ['w'], ['c']), taskOf('b', ['x']), taskOf('c', ['x', 'y']))).toEqual([['b'], ['c'], ['a']]);
  expect(names(...Array.from('abcdefg', (name) => taskOf(name, [name])))).toEqual([Array.from('abcdef'), ['g']]);
});

test('plan says why each task is where it is, sees through links, and advises on a long chain', async () => {
  const files = [['real/a.ts'], ['link/a.ts'], ['real'], ['real/a.ts', 'b.ts'], ['real/a.ts', 'c.ts']];
  const tasks = files.map((own, n) => ({ name: `t${n}`, prompt: 'Do it', files: own }));
  const cwd = scratch({ 'real/a.ts': '', 'tasks.yaml': stringify({ tasks }) });
  symlinkSync('real', path.join(cwd, 'link'));
  const { waves, advice } = JSON.parse((await qa(['team', 'plan', 'tasks.yaml', '--json'], { cwd })).stdout);
  expect(waves.slice(0, 2)).toEqual([
    [{ tasks: ['t0', 't1'], files: ['real/a.ts'], why: ['one job, as they name the same files'] }],
    [{ tasks: ['t2'], files: ['real'], why: ['real overlaps real/a.ts of "t0"'] }],
  ]);
  expect(advice).toMatch(/^4 waves.*real\/a\.ts/);
});

test.each([
  [{ name: '../up' }, /tasks.yaml:\d+: .*can't be a task's name/],
  [{ name: 'FIRST' }, /has the name of an earlier one/],
  [{ after: 'frist' }, /comes after "frist", which is no task/],
  [{ after: 'second' }, /wait for each other: "second" after "second"/],
  [{ files: ['../elsewhere.ts'] }, /which is outside/],
  [{ files: 'a.ts, b.ts' }, /names several files/],
  [{ addDirs: ['nowhere'] }, /is not a folder/],
  [{ timeout: 30 }, /is not a time/],
])('a task with %j is refused', (fields, message) => {
  const first = { name: 'first', prompt: 'Do it', files: ['a.ts'] };
  const cwd = scratch({ 'tasks.yaml': stringify({ tasks: [first, { ...first, name: 'second', ...fields }] }) });
  expect(() => planWaves(readTaskFile(path.join(cwd, 'tasks.yaml'), cwd))).toThrow(message);
});
