import { digest } from '../../digest.js';
import { isMapping } from '../input/shape.js';
import type { Ticket } from './ticket.js';

const WORDS = ['title', 'description', 'criteria', 'changes'] as const;
const SETTINGS = ['role', 'roles', 'url', 'writes', 'setup', 'teardown', 'testsLogin', 'uploads', 'browser'] as const;

function canonical(_key: string, value: unknown): unknown {
  if (typeof value === 'string') return value.replace(/\r\n?/g, '\n');
  return isMapping(value) ? Object.fromEntries(Object.entries(value).sort(([a], [b]) => (a < b ? -1 : 1))) : value;
}

/** A hash of all that a ticket asks. Moving, tagging or saving it with other line ends leaves it the same. */
export function fingerprint(ticket: Ticket): string {
  const asked = Object.fromEntries([...WORDS, ...SETTINGS].map((key) => [key, ticket[key]]));
  return digest(JSON.stringify(asked, canonical), 32);
}
