import type { Sandbox } from '../../../codex/arguments.js';
import { checkCodex, findCodex } from '../../../codex/binary.js';
import { UsageError } from '../../../errors.js';
import { claimTurn } from '../../../jobs/turn/claim.js';
import { requireContinuable } from '../../../jobs/turn/continuable.js';
import { createJob } from '../../../jobs/create.js';
import { detachTurn } from '../../../jobs/turn/detach.js';
import type { Job } from '../../../jobs/job.js';
import { findParent } from '../../../jobs/parent.js';
import { readSaved } from '../../../jobs/store/store.js';
import { checkStorageState, readPrompt } from './inputs.js';
import { type Format, printJson } from './output.js';
import { wait } from './status.js';

const SUPERVISOR = new URL('../../../../dist/cli/commands/agent/supervisor.js', import.meta.url);

interface TurnOptions extends Format {
  promptFile?: string;
  wait?: boolean;
  model?: string;
  effort?: string;
  idleTimeout?: number;
  timeout?: number;
}

interface RunOptions extends TurnOptions {
  cd: string;
  sandbox: Sandbox;
  worktree?: boolean;
  allowNetwork?: boolean;
  addDir?: string[];
  config?: string[];
  playwrightStorageState?: string;
  allowChanges?: boolean;
  parent?: string;
}

function turnSettings({ model, effort, idleTimeout, timeout }: TurnOptions) {
  if (idleTimeout === 0 || timeout === 0)
    throw new UsageError('A timeout of 0 would end the turn at once.', 'Give a longer one, such as 2h.');
  return { model, effort, idleTimeoutMs: idleTimeout, timeoutMs: timeout };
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
  const codex = process.env.QA_CODEX || undefined;
  await checkCodex(findCodex());

  const { shortId } = await createJob({
    profile: 'coding',
    intent: prompt,
    cwd: options.cd,
    sandbox: options.sandbox,
    worktree: options.worktree,
    allowNetwork: options.allowNetwork,
    addDirs: options.addDir,
    config: options.config,
    parent: options.parent ?? findParent(),
    storageState,
    codex,
    ...turnSettings(options),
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
