import { spawnSync } from 'node:child_process';
import { EnvironmentError, EXIT } from '../../../errors.js';
import { handBack, takeOver } from '../../../jobs/takeover.js';
import { viewOf } from '../../../jobs/view.js';
import { type Format, print } from './output.js';

export async function takeover(id: string, options: Format & { release?: boolean }): Promise<void> {
  if (options.release) {
    const job = await handBack(id);
    return print(options, viewOf(job), () => `Job ${id} is ${job.state}, and takes \`qa agent send\` again.`);
  }
  const { job, command, env } = await takeOver(id);
  if (options.json || !process.stdin.isTTY || !process.stdout.isTTY)
    return print(
      options,
      { ...viewOf(job), command },
      () =>
        `Job ${id} is taken over. In a terminal, \`qa agent takeover ${id}\` opens its thread, ${job.codexThreadID}.`,
    );

  const [binary, ...args] = command;
  const { error, status } = spawnSync(binary, args, { cwd: job.cwd, env, stdio: 'inherit' });
  if (error) throw new EnvironmentError(`Codex could not be opened: ${error.message}`);
  process.stderr.write(`Job ${id} stays yours. \`qa agent takeover ${id} --release\` lets \`send\` use it again.\n`);
  process.exitCode = status === 0 ? EXIT.ok : EXIT.environment;
}
