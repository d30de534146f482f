import { UsageError } from '../../errors.js';

export interface Place {
  file: string;
  line?: number;
}

/** Something in a user's file that stops a run. */
export interface Problem extends Place {
  cause: string;
  remedy: string;
}

const MAX_SHOWN = 200;

/** Text that is safe on a terminal: control characters and direction overrides are spelled out. */
export function escapeControls(text: string): string {
  return text.replace(/[^\P{Cc}\n\t]|[\u202a-\u202e\u2066-\u2069]/gu, (character) => {
    return `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`;
  });
}

export function formatPlace({ file, line }: Place): string {
  return line === undefined ? file : `${file}:${line}`;
}

export function quote(text: string): string {
  const oneLine = text.replace(/\s+/g, ' ');
  return `"${oneLine.length > 60 ? `${oneLine.slice(0, 59)}…` : oneLine}"`;
}

/** One error for all problems, file by file and top to bottom. */
export function problemsError(problems: Problem[]): UsageError {
  const [only] = problems;
  if (only && problems.length === 1) {
    return new UsageError(escapeControls(`${formatPlace(only)}: ${only.cause}`), escapeControls(only.remedy));
  }
  const order = new Map([...new Set(problems.map(({ file }) => file))].map((file, index) => [file, index]));
  const entries = problems
    .toSorted((a, b) => order.get(a.file)! - order.get(b.file)! || (a.line ?? 0) - (b.line ?? 0))
    .slice(0, MAX_SHOWN)
    .map((problem) => `${formatPlace(problem)}: ${problem.cause}\n    ${problem.remedy}`);
  if (problems.length > MAX_SHOWN) entries.push(`… and ${problems.length - MAX_SHOWN} more.`);
  return new UsageError(
    escapeControls(`${problems.length} problems\n\n${entries.join('\n')}\n`),
    'Mend them and try again.',
  );
}
