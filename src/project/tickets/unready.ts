import type { Ticket } from './ticket.js';

/** Why a ticket can't be tested until a person has seen to its criteria. */
export function whyUnready({ id, file, criteria, unreviewed }: Ticket): string | undefined {
  if (criteria.length === 0)
    return `The ticket needs criteria. Add them to ${file}, or have some proposed with \`qa tickets --draft ${id}\`.`;
  if (unreviewed)
    return `The ticket's criteria are a model's draft. Review them in ${file}, and delete the line that says so.`;
  return undefined;
}
