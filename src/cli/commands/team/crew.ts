import { realpathSync, statSync } from 'node:fs';
import { checkCodex, findCodex } from '../../../codex/binary.js';
import { UsageError } from '../../../errors.js';
import { findParent } from '../../../jobs/parent.js';
import { findRoot, loadProject } from '../../../project/load.js';
import type { Crew } from '../../../team/crew.js';
import { type Format, inert } from '../agent/output.js';

export interface CrewOptions extends Format {
  cd: string;
  fresh?: boolean;
  model: string;
  effort: string;
  allowNetwork?: boolean;
  addDir?: string[];
  config?: string[];
  timeout?: number;
  idleTimeout?: number;
  parent?: string;
}

export function folderAt(dir: string): string {
  if (statSync(dir, { throwIfNoEntry: false })?.isDirectory()) return realpathSync(dir);
  throw new UsageError(`${dir} is not a folder.`, 'Name a folder that exists.');
}

function projectRoot(cwd: string): string {
  try {
    return findRoot(cwd);
  } catch {
    return cwd;
  }
}

export async function crewOf(options: CrewOptions, signal: AbortSignal): Promise<Crew> {
  const { model, effort, allowNetwork, config, timeout, idleTimeout } = options;
  if (timeout === 0 || idleTimeout === 0)
    throw new UsageError('A timeout of 0 would end each turn at once.', 'Give a longer one, such as 2h.');
  const cwd = folderAt(options.cd);
  await checkCodex(findCodex());
  // A team needs no project. Where there is one, its config names the variables that hold logins.
  const project = await loadProject(cwd).catch(() => undefined);
  return {
    settings: {
      cwd,
      model,
      effort,
      allowNetwork,
      config,
      addDirs: options.addDir?.map(folderAt),
      timeoutMs: timeout,
      idleTimeoutMs: idleTimeout,
      codex: process.env.QA_CODEX || undefined,
      parent: options.parent ?? findParent(),
    },
    templates: projectRoot(cwd),
    withhold: JSON.stringify(project?.config ?? {}).match(/(?<="env:)\w+/g) ?? [],
    signal,
    say: (line) => process.stderr.write(`${inert(line)}\n`),
  };
}
