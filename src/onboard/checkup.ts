import { EnvironmentError, EXIT, messageOf, QaError } from '../errors.js';

export interface Diagnosis {
  name: string;
  status: 'ok' | 'warning' | 'failed' | 'skipped';
  detail: string;
  remedy?: string;
  /** What this failure would make a run exit with. */
  exitCode?: number;
}

/** Something to know that does not stop a run. */
export class Warning extends EnvironmentError {}

/** Runs checks one after another. A failure is noted, and the rest still run. */
export class Checkup {
  readonly diagnoses: Diagnosis[] = [];

  constructor(
    private readonly signal: AbortSignal,
    private readonly redact: (text: string) => string,
    private readonly onDiagnosis: (diagnosis: Diagnosis) => void,
  ) {}

  /** `check` gives what it found, or throws. Says whether it passed. */
  async examine(name: string, check: () => Promise<string>): Promise<boolean> {
    this.signal.throwIfAborted();
    try {
      this.note({ name, status: 'ok', detail: await check() });
      return true;
    } catch (error) {
      this.signal.throwIfAborted();
      const { remedy, exitCode = EXIT.environment } = error instanceof QaError ? error : ({} as Partial<QaError>);
      const found = { name, detail: messageOf(error), remedy };
      this.note(error instanceof Warning ? { ...found, status: 'warning' } : { ...found, status: 'failed', exitCode });
      return false;
    }
  }

  skip(name: string, detail: string): void {
    this.note({ name, status: 'skipped', detail });
  }

  private note(diagnosis: Diagnosis): void {
    const safe = { ...diagnosis, detail: this.redact(diagnosis.detail) };
    this.diagnoses.push(safe);
    this.onDiagnosis(safe);
  }
}
