/** The exit codes that scripts rely on. */
export const EXIT = { ok: 0, usage: 1, failed: 2, undecided: 3, environment: 4 } as const;

/** A fault that the user can act on. The command line prints the cause and the remedy, with no stack. */
export class QaError extends Error {
  constructor(
    readonly exitCode: number,
    message: string,
    readonly remedy?: string,
  ) {
    super(message);
  }
}

/** Wrong usage, config or ticket. */
export class UsageError extends QaError {
  constructor(message: string, remedy?: string) {
    super(EXIT.usage, message, remedy);
  }
}

/** The request clashes with a job's state, such as a turn that is still running. */
export class ConflictError extends QaError {
  constructor(message: string, remedy?: string) {
    super(EXIT.undecided, message, remedy);
  }
}

/** The browser, Codex, 1Password, a login or the machine is not as it must be. */
export class EnvironmentError extends QaError {
  constructor(message: string, remedy?: string) {
    super(EXIT.environment, message, remedy);
  }
}

/** The app does not answer, or says that it cannot serve requests now. Trying again is safe. */
export class AppUnreachable extends EnvironmentError {}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** The code of a system error, such as `ENOENT`. */
export function codeOf(error: unknown): string | undefined {
  return (error as NodeJS.ErrnoException | undefined)?.code;
}

/** Whether an error is a mistake in this program. Playwright reports a page's own as plain errors. */
export function isBug(error: unknown): error is Error {
  return [TypeError, RangeError, ReferenceError, SyntaxError].some((kind) => error instanceof kind);
}
