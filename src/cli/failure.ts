import { codeOf, EXIT, messageOf, QaError } from '../errors.js';

const SYSTEM_REMEDIES: Record<string, string> = {
  ENOSPC: 'The disk is full. Free some space and try again; `qa clean` and `qa agent prune` remove old runs and jobs.',
  EACCES: 'Check the permissions of that path.',
  EROFS: 'That file system is read-only. Work in a folder that can be written.',
};

/** Prints an error that ended a command, and gives the exit code for it. */
export function reportFailure(error: unknown): number {
  const known = error instanceof QaError;
  const remedy = known ? error.remedy : SYSTEM_REMEDIES[codeOf(error) ?? ''];
  const message = known || remedy || !(error instanceof Error) ? messageOf(error) : (error.stack ?? error.message);
  const exitCode = known ? error.exitCode : EXIT.environment;
  process.stderr.write(`qa: ${message}\n${remedy ? `${remedy}\n` : ''}`);
  if (process.argv.includes('--json'))
    process.stdout.write(`${JSON.stringify({ error: message, remedy, exitCode })}\n`);
  return exitCode;
}
