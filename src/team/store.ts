import { mkdirSync, mkdtempSync, readdirSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import type * as z from 'zod';
import { digest } from '../digest.js';
import { ConflictError, EnvironmentError } from '../errors.js';
import { isAlive, processInfo } from '../jobs/process/processes.js';
import { readIfThere, storeDir } from '../jobs/store/store.js';
import { orUndefined, parseJson } from '../or-undefined.js';
import { replaceFile } from '../replace-file.js';

export const TEAM_VERSION = 1;

function folder(...names: string[]): string {
  const dir = path.join(storeDir(), 'teams', ...names);
  mkdirSync(dir, { recursive: true, mode: 0o700 });
  return dir;
}

/** What is remembered of one task file in one folder. It lives beside the jobs, outside the checkout. */
export class TeamStore<State> {
  private readonly home: string;
  private readonly file: string;

  constructor(
    kind: 'run' | 'review',
    cwd: string,
    taskFile: string,
    private readonly schema: z.ZodType<State>,
  ) {
    this.home = folder(`${kind}-${digest([cwd, realpathSync(taskFile)], 12)}`);
    this.file = path.join(this.home, 'state.json');
  }

  /** A folder for one run's reports and copies. No later run reuses it, as it may hold the user's work. */
  newFolder(): string {
    return mkdtempSync(path.join(this.home, `${new Date().toISOString().slice(0, 10)}-`));
  }

  /** Damage must not prevent a `fresh` start. */
  read({ fresh = false } = {}): State | undefined {
    if (fresh) return orUndefined(() => this.read());
    const text = readIfThere(this.file);
    if (text === undefined) return undefined;
    const json = parseJson(text) as { version: number } | null | undefined;
    const state = this.schema.safeParse(json).data;
    if (state) return state;
    throw Number(json?.version) > TEAM_VERSION
      ? new EnvironmentError(`${this.file} was written by a newer qa-fanout.`, 'Update qa-fanout.')
      : new EnvironmentError(`${this.file} is damaged.`, 'Start again with --fresh.');
  }

  write(state: State): void {
    replaceFile(this.file, JSON.stringify(state));
  }
}

/**
 * Runs `work` as the only team in these repositories. Each team leaves its mark before it looks for others', so two
 * can never both go ahead, and a mark means nothing once its process has died.
 */
export async function alone<Result>(roots: string[], work: () => Promise<Result>): Promise<Result> {
  const own = `${process.pid}@${processInfo(process.pid)?.started}`;
  const dirs = roots.map((root) => folder('locks', digest(JSON.stringify(root), 12)));
  try {
    for (const [index, dir] of dirs.entries()) {
      writeFileSync(path.join(dir, own), '');
      for (const name of readdirSync(dir).filter((name) => name !== own)) {
        const [pid, started = ''] = name.split('@');
        if (isAlive({ pid: Number(pid), started }))
          throw new ConflictError(
            `Another team is at work in ${roots[index]} (process ${pid}).`,
            'Wait for it to end, or use another checkout.',
          );
        rmSync(path.join(dir, name), { force: true });
      }
    }
    return await work();
  } finally {
    for (const dir of dirs) rmSync(path.join(dir, own), { force: true });
  }
}
