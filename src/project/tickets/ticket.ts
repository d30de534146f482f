import type { Settings } from './settings.js';

/** Its front matter, with what its file says besides. `browser` has taken in the keys that may stand beside it. */
export interface Ticket extends Omit<Settings, keyof Settings['browser']> {
  id: string;
  title: string;
  description: string;
  /** Empty while the ticket waits for some. */
  criteria: string[];
  /** A model drafted the criteria, and nobody has reviewed them. */
  unreviewed?: boolean;
  /** From the project's root. */
  file: string;
  line: number;
  /** The first of its users that signs in. Absent on a site without roles, and for a signed-out visitor. */
  role?: string;
  /** Its users, where there are several or one is signed out. It starts as the first. */
  roles?: string[];
  /** What the agent may change, in words. Empty: the ticket is read-only. */
  changes: string[];
}

/** Whether a ticket's changes may be made more than once: by a replay, a second agent or a spec. */
export function mayRepeat({ setup, repeatable }: Pick<Ticket, 'setup' | 'repeatable'>): boolean {
  return setup !== undefined || repeatable === true;
}

export function whoWrites(tickets: Ticket[]): string {
  const writers = tickets.filter(({ changes }) => changes.length > 0).map(({ id }) => id);
  return writers.length > 0 ? `May change data: ${writers.join(', ')}` : 'Every ticket is read-only.';
}
