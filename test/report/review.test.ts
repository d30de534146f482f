import { cpSync, existsSync, readFileSync, rmSync } from 'node:fs';
import path from 'node:path';
import { PassThrough } from 'node:stream';
import { expect, test } from 'vitest';
import { lockRun } from '../../src/record/lock.js';
import { readRun, recordingPath } from '../../src/record/store.js';
import { saveDecisions, type DecisionInput } from '../../src/review/decisions.js';
import { askForRulings } from '../../src/review/terminal.js';
import { qa } from '../support/cli.js';
import { scratch } from '../support/scratch.js';
import { check, criterion, HOSTILE, mixedRun, opinion, run, runSaying, save, simple, ticket } from './sample.js';

test('an overturn keeps who, when, why and the evidence, and updates every output', async () => {
  const cwd = scratch();
  const record = save(cwd, mixedRun());
  save(cwd, run([simple('OTHER-1', 'pass')]));
  const read = (name: string) => readFileSync(path.join(cwd, record.dir, name), 'utf8');
  const flags = ['--overturn', 'pass', '--reason', 'It counts units', '--by', 'lead', '--json'];
  const { stdout, exitCode } = await qa(['review', 'T-3', ...flags], { cwd });

  const saved = readRun(cwd, record.runId).tickets[2]!;
  expect([exitCode, JSON.parse(stdout)]).toEqual([0, saved]);
  expect(saved.verdict).toBe('pass');
  expect(saved.criteria[1]).toEqual({
    ...record.tickets[2]!.criteria[1],
    verdict: 'pass',
    proof: 'human',
    machine: { verdict: 'fail', proof: 'replayed' },
    decisions: [
      {
        action: 'overturn',
        verdict: 'pass',
        by: 'lead',
        reason: 'It counts units',
        at: expect.stringMatching(/^\d{4}-/),
      },
    ],
  });
  expect(read('reports/T-3.md')).toMatch(/Verdict: pass.*It counts units.*The machine's verdict was fail/s);
  expect(read('report.html')).toContain('It counts units');
  expect(read('junit.xml')).not.toContain('<failure');

  const back = await saveDecisions(cwd, record.runId, 'T-3', 'other', [
    { criterion: 2, seen: 'pass', verdict: 'blocked', reason: 'No' },
  ]);
  expect(back.criteria[1]).toMatchObject({ machine: { verdict: 'fail', proof: 'replayed' }, decisions: [{}, {}] });
});

test('decisions from several processes at once are all kept, and a confirm keeps the recording', async () => {
  const cwd = scratch({ '.qa/recordings/A.json': '{}' });
  const ids = ['A', 'B', 'C'];
  save(cwd, run(ids.map((id) => simple(id, 'fail'))));
  await Promise.all(ids.map((id) => qa(['review', id, '--confirm'], { cwd })));
  expect(readRun(cwd).tickets.map(({ criteria }) => criteria[0]!.proof)).toEqual(['human', 'human', 'human']);
  expect(existsSync(recordingPath(cwd, 'A'))).toBe(true);
});

test('an unclear decision is refused, and changes nothing', async () => {
  const cwd = scratch();
  const record = save(cwd, run([ticket('T-1', [criterion('fail'), criterion('disputed')])]));
  const refusals: [string[], string][] = [
    [['T-9', '--confirm'], 'no result for ticket "T-9"'],
    [['T-1', '--confirm'], 'is disputed'],
    [['T-1', '--overturn', 'pass', '--reason', 'x'], 'Which criterion'],
    [['T-1', '--criterion', '1', '--overturn', 'pass'], 'needs a reason'],
  ];
  for (const [args, message] of refusals) {
    expect(await qa(['review', ...args], { cwd })).toMatchObject({
      exitCode: 1,
      stderr: expect.stringContaining(message),
    });
  }
  const rule = (ruling: Partial<DecisionInput>) =>
    saveDecisions(cwd, record.runId, 'T-1', 'lead', [
      { criterion: 1, seen: 'fail', verdict: 'pass', reason: 'x', ...ruling },
    ]);
  await expect(rule({ criterion: 3 })).rejects.toThrow('no criterion 3');
  await expect(rule({ seen: 'pass' })).rejects.toThrow('changed to fail in the meantime');
  await expect(rule({ reason: ' ' })).rejects.toThrow('needs a reason');
  expect(readRun(cwd)).toEqual(record);
});

test('a decision waits for the run to end', async () => {
  const cwd = scratch();
  const { runId } = save(cwd, run([simple('T-1', 'fail')], { state: 'running' }));
  const release = await lockRun(cwd, runId);
  const refused = await qa(['review', 'T-1', '--confirm'], { cwd });
  await release();
  expect(refused).toMatchObject({ exitCode: 3, stderr: expect.stringContaining('still being written') });
  expect((await qa(['review', 'T-1', '--confirm'], { cwd })).exitCode).toBe(0);
});

test('with no decision and no terminal it shows the evidence, with no control character', async () => {
  const cwd = scratch();
  const record = save(cwd, runSaying(HOSTILE));
  const { stdout, exitCode } = await qa(['review', 'H-1'], { cwd });
  expect(exitCode).toBe(0);
  expect(stdout).toMatch(/^FAIL H-1.*Expected: <\/script>/s);
  expect(stdout).not.toMatch(/(?!\n)\p{Cc}/u);
  expect(readRun(cwd)).toEqual(record);
});

test('the prompts insist on a reason, allow a skip, and keep earlier answers when input ends', async () => {
  const [input, output] = [new PassThrough(), new PassThrough()];
  const answers = ['c', '', 'c', 'f', '', 'I saw it', ''];
  output.on('data', (text: Buffer) => {
    if (!text.toString().endsWith(' ')) return;
    setImmediate(() => (answers.length > 0 ? input.write(`${answers.shift()}\n`) : input.end()));
  });
  const rulings: DecisionInput[] = [];
  const asked = ticket('T-1', [criterion('fail'), criterion('disputed'), criterion('blocked'), criterion('fail')]);
  await askForRulings(asked, [1, 2, 3, 4], async (ruling) => void rulings.push(ruling), { input, output });
  expect(rulings).toEqual([
    { criterion: 1, seen: 'fail', verdict: 'fail', reason: '' },
    { criterion: 2, seen: 'disputed', verdict: 'fail', reason: 'I saw it' },
  ]);
});

test('the prompt offers a new value, and Enter leads on to the other choices', async () => {
  const [input, output] = [new PassThrough(), new PassThrough()];
  const answers = ['y', '', 'f', 'It is wrong'];
  let shown = '';
  output.on('data', (text: Buffer) => {
    shown += text.toString();
    if (shown.endsWith(' ')) setImmediate(() => input.write(`${answers.shift()}\n`));
  });
  const checks = [check({ outcome: 'failed', moved: { at: 1, was: '3 items', expected: '13 items' } })];
  const opinions = [opinion('T-1', 'blocked', { by: 'recording', cause: 'data', checks })];
  const moved = criterion('blocked', { cause: 'data', opinions });
  const rulings: DecisionInput[] = [];
  await askForRulings(ticket('T-1', [moved, moved]), [1, 2], async (one) => void rulings.push(one), { input, output });
  expect(shown).toContain('Accept the text of #item-count: "13 items" in place of "3 items"?');
  expect(rulings).toEqual([
    { criterion: 1, seen: 'blocked', verdict: 'pass', reason: '', accept: true },
    { criterion: 2, seen: 'blocked', verdict: 'fail', reason: 'It is wrong' },
  ]);
});

test('qa report prints the path where no browser opens, also of a downloaded run', async () => {
  const cwd = scratch();
  const record = save(cwd, mixedRun());
  const latest = await qa(['report'], { cwd, env: { CI: 'true' } });
  expect(latest).toMatchObject({ exitCode: 0, stdout: path.join(cwd, record.dir, 'report.html') });
  expect(latest.stderr).toContain('No browser can open here');

  const downloads = scratch();
  cpSync(path.join(cwd, record.dir), path.join(downloads, 'artifact'), { recursive: true });
  rmSync(path.join(downloads, 'artifact/report.html'));
  const { stdout } = await qa(['report', 'artifact', '--json'], { cwd: downloads });
  expect(JSON.parse(stdout)).toEqual({ runId: record.runId, report: path.join(downloads, 'artifact/report.html') });
  expect(readFileSync(JSON.parse(stdout).report, 'utf8')).toContain('Title of T-3');
});

test('qa report --compare prints what changed since another run', async () => {
  const cwd = scratch();
  const { runId } = save(cwd, run([simple('A', 'pass'), simple('B', 'pass')]));
  save(cwd, run([simple('A', 'fail'), simple('B', 'pass')]));
  const { stdout } = await qa(['report', '--compare', runId], { cwd });
  expect(stdout).toMatch(
    /Newly failing \(1\)\n {2}A, 1\. .*\n {4}pass → fail: Expected 3 items, found 13 items\n\n1 other/,
  );
});
