import { UsageError } from '../../../errors.js';
import { existingFolder, type CodingSpec } from '../../../jobs/create.js';
import { findParent } from '../../../jobs/parent.js';
import type { TurnSettings } from '../../../jobs/turn/claim.js';
import type { Format } from './output.js';

/** The options that `qa agent run` and `qa team` share. */
export interface JobOptions extends Format {
  cd: string;
  model?: string;
  effort?: string;
  idleTimeout?: number;
  timeout?: number;
  allowNetwork?: boolean;
  addDir?: string[];
  config?: string[];
  parent?: string;
}

/** Those that a later turn may change. */
export function turnSettings({ model, effort, idleTimeout, timeout }: Partial<JobOptions>): TurnSettings {
  if (idleTimeout === 0 || timeout === 0)
    throw new UsageError('A timeout of 0 would end the turn at once.', 'Give a longer one, such as 2h.');
  return { model, effort, idleTimeoutMs: idleTimeout, timeoutMs: timeout };
}

export function jobSettings(options: JobOptions): Omit<CodingSpec, 'profile' | 'intent'> {
  return {
    ...turnSettings(options),
    cwd: existingFolder(options.cd),
    allowNetwork: options.allowNetwork,
    addDirs: options.addDir?.map(existingFolder),
    config: options.config,
    codex: process.env.QA_CODEX || undefined,
    parent: options.parent ?? findParent(),
  };
}
