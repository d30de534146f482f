// What a run has left in the app. Shared with the page's script.
import type { Attempt, Run } from '../record/schema.js';

export function leftBehindWords({ leftBehind, writes }: Attempt): string | undefined {
  const made = leftBehind?.steps.length ? leftBehind.steps : writes.map(({ method, url }) => `${method} ${url}`);
  return leftBehind && `${made.join('; ')}. ${leftBehind.why}`;
}

/** A line for each attempt whose changes nothing is known to have undone. */
export function leftBehindIn({ tickets }: Pick<Run, 'tickets'>): string[] {
  const attempts = tickets.flatMap((ticket) => ticket.attempts).filter((attempt) => attempt.leftBehind);
  return attempts.map((attempt) => `${attempt.task}: ${leftBehindWords(attempt)}`);
}
