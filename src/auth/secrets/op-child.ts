// Runs one op-js call. op-js blocks its process until `op` ends, so it gets a process that can be killed.
import childProcess, { type SpawnSyncReturns } from 'node:child_process';
import op from '@1password/op-js';
import { codeOf, messageOf } from '../../errors.js';
import type { OpAnswer } from './one-password.js';

// op-js trims what `op` prints, throws on a mere warning and ignores the exit code. So the answer is taken from
// the process that it ran, and not from what it made of it.
let ran: SpawnSyncReturns<Buffer> | undefined;
const { spawnSync } = childProcess;
childProcess.spawnSync = ((...args: Parameters<typeof spawnSync>) =>
  (ran = spawnSync(...args) as SpawnSyncReturns<Buffer>)) as typeof spawnSync;

function ask(reference: string | undefined): OpAnswer {
  try {
    if (reference === undefined) op.version();
    else op.read.parse(reference);
  } catch (error) {
    if (!ran || ran.error) return { status: null, stdout: '', stderr: messageOf(error), code: codeOf(ran?.error) };
  }
  return { status: ran?.status ?? null, stdout: String(ran?.stdout ?? ''), stderr: String(ran?.stderr ?? '') };
}

process.stdout.write(JSON.stringify(ask(process.argv[2])));
