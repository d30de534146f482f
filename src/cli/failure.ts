import { codeOf, EXIT, messageOf, QaError } from '../errors.js';

const SYSTEM_REMEDIES: Record<string, string> = {
  ENOSPC: 'The disk is full. Free some space and try again; `qa clean` and `qa agent prune` remove old runs and jobs.',
  EACCES: 'Check the permissions of that path.',
  EROFS: 'That file system is read-only. Work in a folder that can be written.',
};

/** An error in words. Only one that nobody foresaw shows its stack. */
export function explainFailure(error: unknown): { message: string; remedy?: string; exitCode: number; text: string } {
  const known = error instanceof QaError;
  const remedy = known ? error.remedy : SYSTEM_REMEDIES[codeOf(error) ?? ''];
  const message = known || remedy || !(error instanceof Error) ? messageOf(error) : (error.stack ?? error.message);
  const exitCode = known ? error.exitCode : EXIT.environment;
  return { message, remedy, exitCode, text: `qa: ${message}\n${remedy ? `${remedy}\n` : ''}` };
}

/** Prints an error that ended a command, and gives the exit code for it. */
export function reportFailure(error: unknown): number {
  const { message, remedy, exitCode, text } = explainFailure(error);
  process.stderr.write(text);
  if (process.argv.includes('--json'))
    process.stdout.write(`${JSON.stringify({ error: message, remedy, exitCode })}\n`);
  return exitCode;
}
