import { cpSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { loadLogin } from '../../src/auth/state/state-file.js';
import { readRecording } from '../../src/proof/recording/file.js';
import { readRunFile } from '../../src/record/store.js';
import { readJournal } from '../../src/run/attempt/journal-file.js';
import { TicketCheckpoint } from '../../src/run/ticket/checkpoint.js';
import { reviewStateSchema } from '../../src/team/review/state.js';
import { runStateSchema } from '../../src/team/waves/state.js';
import { qa } from '../support/cli.js';
import { shopProject } from '../support/project.js';
import { scratch } from '../support/scratch.js';

const SAMPLES = path.join(import.meta.dirname, '0.1.0');
const [FINISHED, STOPPED] = readdirSync(path.join(SAMPLES, 'project/runs')).sort() as [string, string];
const sample = (file: string) => path.join(SAMPLES, file);
const stored = (file: string) => JSON.parse(readFileSync(sample(file), 'utf8'));
const withoutVersion = (file: string) => {
  const { version: _, ...rest } = stored(file);
  return rest;
};

test('runs, decisions, journals, checkpoints, recordings, logins and team state of 0.1.0 lose nothing', async () => {
  for (const run of [FINISHED, STOPPED].map((id) => `project/runs/${id}/run.json`))
    expect(readRunFile(sample(run))).toMatchObject(withoutVersion(run));
  const journal = `project/runs/${FINISHED}/journals/SHOP-7.json`;
  expect(readJournal(sample(journal))).toMatchObject(withoutVersion(journal));
  const { notes } = new TicketCheckpoint(sample(`project/runs/${STOPPED}`), 'SHOP-8');
  expect(notes).toMatchObject(withoutVersion(`project/runs/${STOPPED}/progress/SHOP-8.json`));

  const { entries, ...head } = withoutVersion('project/recordings/SHOP-7.json');
  expect(await readRecording(sample('project/recordings/SHOP-7.json'))).toMatchObject({ ...head, parts: [entries] });
  const login = 'project/auth/admin.storageState.json';
  expect((await loadLogin(sample(login)))?.state.cookies).toEqual(stored(login).cookies);

  for (const team of readdirSync(sample('store/teams'))) {
    const state = stored(`store/teams/${team}/state.json`);
    // A task's report was stored with two lists that no version reads back.
    for (const { report } of Object.values<any>(state.tasks ?? {})) {
      delete report.commits;
      delete report.filesChanged;
    }
    expect((team.startsWith('run') ? runStateSchema : reviewStateSchema).parse(state)).toMatchObject(state);
  }
});

test('jobs of 0.1.0 are listed, with their reports and logs', async () => {
  const env = { QA_HOME: scratch() };
  cpSync(sample('store'), env.QA_HOME, { recursive: true });
  const json = async (...args: string[]) => JSON.parse((await qa(['agent', ...args, '--json'], { env })).stdout);
  const ids = (await json('list')).map(({ shortId }) => shortId);
  expect(ids.sort()).toEqual(readdirSync(sample('store/jobs')).sort());
  expect(await json('status', 'ca61a4ac')).toMatchObject({ state: 'done', report: { summary: 'Done.' } });
  expect((await qa(['agent', 'logs', '473629e4'], { env })).stdout).toContain('qa_finish');
});

test('a project of 0.1.0 replays its recordings, and its run can still be reviewed', async () => {
  const project = await shopProject({ tickets: {}, playbook: {}, shop: { defects: ['item-count'] } });
  cpSync(sample('project'), path.join(project.root, '.qa'), { recursive: true });
  const config = project.read('.qa/config.yaml').replace(/http:\S+/, project.shop.url);
  writeFileSync(path.join(project.root, '.qa/config.yaml'), config);

  const { verdicts, byId } = await project.run('replay', 'SHOP-4', 'SHOP-7');
  expect(verdicts).toEqual({
    'SHOP-4': 'fail/replayed pass/replayed pass/replayed',
    'SHOP-7': 'pass/replayed pass/replayed pass/replayed',
  });
  expect(byId['SHOP-4']!.criteria[0]!.previous?.decision).toMatchObject({ reason: 'The count is wrong.' });

  const decided = await project.start('review', 'SHOP-4', '--run', FINISHED, '--criterion', '2', '--confirm', '--json');
  expect(JSON.parse(decided.stdout).criteria.map(({ decisions }) => decisions.length)).toEqual([1, 1, 0]);
  expect(project.read(`.qa/runs/${FINISHED}/reports/SHOP-4.md`)).toContain('The count is wrong.');
});
