import path from 'node:path';
import { execa } from 'execa';
import { writeCodexHome } from '../../fixtures/model/codex-home.js';
import type { Model } from '../../fixtures/model/server.js';
import type { ProcessInfo } from '../../src/jobs/process/processes.js';
import type { Family } from './family.js';

export const ROOT = path.resolve(import.meta.dirname, '../..');
/** A command that takes longer has hung. */
const HUNG_MS = 240_000;

export interface Victim {
  name: string;
  among(processes: ProcessInfo[], commandPid: number): ProcessInfo[];
  /** By default its process gets SIGKILL. */
  kill?(pid: number): void;
}

export interface Ended {
  exitCode?: number;
  stdout: string;
  stderr: string;
}

export type Command = Promise<Ended> & { pid?: number };

/** One command under way, in a world of its own. */
export interface Round {
  command: Command;
  model: Model;
  /** Called once every process has ended. Throws if a promise was broken, and else says how things turned out. */
  judge(kill: Kill | undefined): Promise<string>;
  close(): Promise<unknown>;
}

export interface Kill {
  victim: string;
  /** How many requests the model had had. */
  requests: number;
}

export interface Scenario {
  name: string;
  victims: Victim[];
  start(dir: string, family: Family): Promise<Round>;
}

/** The built `qa` in `dir/project`, with a store and a Codex home in `dir`. Each command leads a group, as in a shell. */
export function qaIn(dir: string, model: Model, family: Family, more: object = {}): (...args: string[]) => Command {
  const env = { ...more, CODEX_HOME: writeCodexHome(path.join(dir, 'codex'), model), QA_HOME: path.join(dir, 'store') };
  return (...args) => {
    const command = execa(process.execPath, [path.join(ROOT, 'dist/cli/main.js'), ...args, '--json'], {
      cwd: path.join(dir, 'project'),
      env,
      stdin: 'ignore',
      detached: true,
      reject: false,
      timeout: HUNG_MS,
      killSignal: 'SIGKILL',
    });
    family.adopt(command.pid);
    return command;
  };
}
