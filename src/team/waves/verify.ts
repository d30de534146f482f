import { once } from 'node:events';
import path from 'node:path';
import { awakeTimeout } from '../../awake-clock.js';
import { startCommand } from '../command.js';
import type { WaveRun } from './state.js';

/** Runs the task file's `verify` command if a wave still needs it, and says whether the run may go on. */
export async function verify({ crew, state, taskFile, save }: WaveRun): Promise<boolean> {
  const { verify: command, verifyTimeoutMs } = taskFile;
  const wave = state.unverified;
  if (wave === undefined) return true;
  state.verifications = state.verifications.filter((earlier) => earlier.passed && earlier.wave !== wave);
  if (command) {
    crew.say(`  verify: ${command}`);
    const log = path.join(state.dir, `verify-${wave}.log`);
    const started = startCommand(command, crew.settings.cwd, log);
    const late = once(awakeTimeout(verifyTimeoutMs), 'abort', { signal: crew.signal }).then(() => 'late' as const);
    const code = await Promise.race([started.exitCode, late.catch(() => undefined)]);
    const output = await started.end();
    if (crew.signal.aborted) return false;
    const ending =
      code === 'late' ? 'did not end within verifyTimeout' : code === undefined ? 'was killed' : `exited with ${code}`;
    state.verifications.push({ wave, command, passed: code === 0, ending, output, log });
    crew.say(`  verify: ${code === 0 ? 'passed' : ending}`);
    if (code !== 0) return false;
  }
  state.unverified = undefined;
  save();
  return true;
}
