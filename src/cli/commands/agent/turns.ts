import type { Sandbox } from '../../../codex/arguments.js';
import { checkCodex, findCodex } from '../../../codex/binary.js';
import { UsageError } from '../../../errors.js';
import { claimTurn, requireContinuable } from '../../../jobs/turn/claim.js';
import { createJob } from '../../../jobs/create.js';
import { detachTurn } from '../../../jobs/turn/detach.js';
import type { Job } from '../../../jobs/job.js';
import { readSaved } from '../../../jobs/store/store.js';
import { checkStorageState, readPrompt } from './inputs.js';
import { jobSettings, turnSettings, type JobOptions } from './job-options.js';
import { printJson } from './output.js';
import { wait } from './status.js';

const SUPERVISOR = new URL('../../../../dist/cli/commands/agent/supervisor.js', import.meta.url);

interface TurnOptions extends Partial<JobOptions> {
  promptFile?: string;
  wait?: boolean;
}

interface RunOptions extends TurnOptions {
  cd: string;
  sandbox: Sandbox;
  worktree?: boolean;
  playwrightStorageState?: string;
  allowChanges?: boolean;
}

async function start(job: Job, prompt: string, options: TurnOptions): Promise<void> {
  await detachTurn(job, prompt, SUPERVISOR);
  if (!options.wait) return printJson({ shortId: job.shortId, state: job.state });
  process.stderr.write(`${job.shortId}\n`);
  await wait(job.shortId, { json: options.json });
}

export async function run(argument: string | undefined, options: RunOptions): Promise<void> {
  const { playwrightStorageState: state, allowChanges = false } = options;
  if (allowChanges && state === undefined)
    throw new UsageError(
      '--allow-changes is about the browser, and this job has none.',
      'Add --playwright-storage-state.',
    );
  const storageState = state === undefined ? undefined : { path: checkStorageState(state), allowChanges };
  const prompt = await readPrompt(argument, options.promptFile);
  await checkCodex(findCodex());

  const { shortId } = await createJob({
    profile: 'coding',
    intent: prompt,
    sandbox: options.sandbox,
    worktree: options.worktree,
    storageState,
    ...jobSettings(options),
  });
  await start(await claimTurn(shortId), prompt, options);
}

export async function send(id: string, argument: string | undefined, options: TurnOptions): Promise<void> {
  const { codex, storageState } = readSaved(id).settings;
  const prompt = await readPrompt(argument, options.promptFile);
  if (storageState) checkStorageState(storageState.path);
  await checkCodex(findCodex(codex));
  await start(await claimTurn(id, turnSettings(options), requireContinuable), prompt, options);
}
