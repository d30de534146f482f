// Runs one op-js call. op-js would block until `op` ends, trim what it prints, throw on a mere warning and ignore the
// exit code. So it only says what to run, in a process of its own where `spawnSync` can be taken from it.
import childProcess, { type SpawnOptionsWithoutStdio } from 'node:child_process';
import { once } from 'node:events';
import { text } from 'node:stream/consumers';
import op from '@1password/op-js';
import { codeOf, messageOf } from '../../errors.js';
import type { OpAnswer } from './one-password.js';

type Call = [command: string, args: string[], options: SpawnOptionsWithoutStdio];

function callFor(reference: string | undefined): Call {
  let asked: Call | undefined;
  const note = (...call: Call): object => {
    asked = call;
    return { status: 0, stdout: Buffer.alloc(0), stderr: Buffer.alloc(0) };
  };
  Object.assign(childProcess, { spawnSync: note });
  if (reference === undefined) op.version();
  else op.read.parse(reference);
  return asked!;
}

async function run([command, args, { env }]: Call): Promise<OpAnswer> {
  const child = childProcess.spawn(command, args, { env, stdio: ['ignore', 'pipe', 'pipe'] });
  // The input closes when qa gives up, and when qa dies.
  process.stdin.resume().on('end', () => {
    child.kill('SIGKILL');
    child.once('exit', () => process.exit(1));
    if (child.exitCode !== null) process.exit(1);
  });
  try {
    const [stdout, stderr] = await Promise.all([text(child.stdout), text(child.stderr), once(child, 'close')]);
    return { status: child.exitCode, stdout, stderr };
  } catch (error) {
    return { status: null, stdout: '', stderr: messageOf(error), code: codeOf(error) };
  }
}

process.stdout.write(JSON.stringify(await run(callFor(process.argv[2]))), () => process.exit());
