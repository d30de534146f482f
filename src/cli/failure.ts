import type { Command } from 'commander';
import { codeOf, EXIT, messageOf, QaError, UsageError } from '../errors.js';

const SYSTEM_REMEDIES: Record<string, string> = {
  ENOSPC: 'The disk is full. Free some space and try again; `qa clean` and `qa agent prune` remove old runs and jobs.',
  EACCES: 'Check the permissions of that path.',
  EROFS: 'That file system is read-only. Work in a folder that can be written.',
};

function systemRemedy(error: unknown): string | undefined {
  const { syscall, path } = (error ?? {}) as NodeJS.ErrnoException;
  const code = codeOf(error) ?? '';
  // Node says ENOENT when it cannot make a folder's parents.
  if (syscall === 'mkdir' && (code === 'ENOENT' || code === 'EROFS'))
    return 'That folder cannot be made. If the checkout is read-only, work in a copy, or mount a writable folder there.';
  return (
    SYSTEM_REMEDIES[code] ?? (syscall && path && code !== 'ENOENT' ? 'Check that path and its permissions.' : undefined)
  );
}

/** An error in words. Only one that nobody foresaw shows its stack. */
export function explainFailure(error: unknown): { message: string; remedy?: string; exitCode: number; text: string } {
  const known = error instanceof QaError;
  const remedy = known ? error.remedy : systemRemedy(error);
  const message = known || remedy || !(error instanceof Error) ? messageOf(error) : (error.stack ?? error.message);
  const exitCode = known ? error.exitCode : EXIT.environment;
  return { message, remedy, exitCode, text: `qa: ${message}\n${remedy ? `${remedy}\n` : ''}` };
}

/** Scripts get one JSON value from a command line that cannot be parsed, too. Call it before subcommands are added. */
export function reportUsageAsJson(command: Command): void {
  const outputError = (message: string): never => {
    throw new UsageError(message.replace(/^error: /, '').trim(), '--help shows the usage.');
  };
  if (process.argv.includes('--json')) command.configureOutput({ outputError });
}

/** Prints an error that ended a command, and gives the exit code for it. */
export function reportFailure(error: unknown): number {
  const { message, remedy, exitCode, text } = explainFailure(error);
  process.stderr.write(text);
  if (process.argv.includes('--json'))
    process.stdout.write(`${JSON.stringify({ error: message, remedy, exitCode })}\n`);
  return exitCode;
}
