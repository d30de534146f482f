import { homedir } from 'node:os';
import { execFile } from 'node:child_process';
import { readdirSync } from 'node:fs';
import { createRequire } from 'node:module';
import path from 'node:path';
import { cachedUnlessFailed } from '../cached.js';
import { EnvironmentError } from '../errors.js';
import { codexOwn } from './environment.js';

/** Codex's flags drift, and older versions refuse some of those that jobs pass. */
export const OLDEST_CODEX = '0.177.0';

const REINSTALL = 'Reinstall qa-fanout with its optional dependencies, or name a Codex executable in QA_CODEX.';

/** The executable to run: QA_CODEX, the setting, or the pinned package's native binary, without its Node wrapper. */
export function findCodex(setting?: string): string {
  const named = process.env.QA_CODEX || setting;
  if (named) return named.includes(path.sep) ? path.resolve(named) : named;
  try {
    const wrapper = createRequire(import.meta.url).resolve('@openai/codex/package.json');
    const native = createRequire(wrapper).resolve(`@openai/codex-${process.platform}-${process.arch}/package.json`);
    const vendor = path.join(path.dirname(native), 'vendor');
    return path.join(vendor, readdirSync(vendor)[0]!, 'bin', 'codex');
  } catch {
    throw new EnvironmentError(`Codex is not installed for ${process.platform}-${process.arch}.`, REINSTALL);
  }
}

export interface Answer {
  ok: boolean;
  stdout: string;
  /** Stderr, or why the command could not run. */
  stderr: string;
}

/** Runs one of Codex's short commands. One that something else killed says nothing about Codex, and is run again. */
export function askCodex(
  binary: string,
  args: string[],
  options: { cwd?: string; env?: NodeJS.ProcessEnv } = {},
  isRetry = false,
): Promise<Answer> {
  return new Promise((resolve) => {
    const limits = { timeout: 30_000, killSignal: 'SIGKILL', maxBuffer: 64 << 20 } as const;
    execFile(binary, args, { env: codexOwn(process.env), ...options, ...limits }, (error, stdout, stderr) => {
      if (error?.signal && !error.killed && !isRetry) resolve(askCodex(binary, args, options, true));
      else resolve({ ok: !error, stdout, stderr: stderr.trim() || (error?.message ?? '') });
    }).stdin?.end();
  });
}

const versions = new Map<string, Promise<string>>();

/** Gives Codex's version, and throws if it is missing or too old. One that will do is asked once a process. */
export function checkCodex(binary: string = findCodex()): Promise<string> {
  return cachedUnlessFailed(versions, binary, () => versionOf(binary));
}

async function versionOf(binary: string): Promise<string> {
  const answer = await askCodex(binary, ['--version']);
  if (!answer.ok) throw new EnvironmentError(`Codex could not be run as ${binary}: ${answer.stderr.trim()}`, REINSTALL);
  const version = /codex\S* (\d+\.\d+\.\d+)/.exec(answer.stdout)?.[1];
  if (!version) throw new EnvironmentError(`${binary} is not the Codex CLI.`, REINSTALL);
  if (version.localeCompare(OLDEST_CODEX, 'en', { numeric: true }) < 0)
    throw new EnvironmentError(
      `Codex ${version} at ${binary} is too old; ${OLDEST_CODEX} or later is needed.`,
      'Update it, or stop naming it, so that the version that comes with qa-fanout is used.',
    );

  return version;
}

/** Where Codex keeps the user's login, config and threads. */
export function codexHome(): string {
  return path.resolve(process.env.CODEX_HOME || path.join(homedir(), '.codex'));
}
