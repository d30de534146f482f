import { digest } from '../../digest.js';
import { isMapping } from '../input/shape.js';
import type { Ticket } from './ticket.js';

function canonical(_key: string, value: unknown): unknown {
  if (typeof value === 'string') return value.replace(/\r\n?/g, '\n');
  return isMapping(value) ? Object.fromEntries(Object.entries(value).sort(([a], [b]) => (a < b ? -1 : 1))) : value;
}

/** A hash of all that a ticket asks. Moving, tagging or saving it with other line ends leaves it the same. */
export function fingerprint(ticket: Ticket): string {
  const { title, description, criteria, role, url, changes, writes, setup, teardown, testsLogin, uploads, browser } =
    ticket;
  const asked = {
    title,
    description,
    criteria,
    role,
    roles: ticket.roles,
    url,
    changes,
    writes,
    setup,
    teardown,
    testsLogin,
    uploads,
    browser,
  };
  return digest(JSON.stringify(asked, canonical), 32);
}
