import type { Limits } from '../gateway/budget.js';
import { renderTemplate } from '../project/templates.js';
import type { Ticket } from '../project/tickets/ticket.js';
import type { Variables } from '../proof/text/variables.js';

export interface PromptParts {
  /** The numbers of the criteria to test. Default: all. */
  asked?: number[];
  limits?: Limits;
  variables: Variables;
  /** The first page, as the gateway shows it. */
  page: string;
  /** The checks of a recording that needs repair. */
  recorded?: { criterion: number; check: string }[];
}

/** The same for every job, so that a provider can cache it. Codex calls tools from scripts; other clients may not. */
export function instructions(root: string, codex = true): string {
  return renderTemplate(root, 'instructions', { codex });
}

const LONGEST_VALUE = 500;
const ROOM_FOR_VARIABLES = 4000;

/** All that the ticket names, then others while there is room. A long value is not cut, as half a secret is not recognised. */
function listed(variables: [string, string][], wording: string): { placeholder: string; value: string }[] {
  let room = ROOM_FOR_VARIABLES;
  return variables
    .map(([name, value]) => ({
      placeholder: `{{${name}}}`,
      value: value.length > LONGEST_VALUE ? `(${value.length} characters)` : JSON.stringify(value),
    }))
    .filter(
      ({ placeholder, value }) => wording.includes(placeholder) || (room -= placeholder.length + value.length + 5) >= 0,
    );
}

export function ticketPrompt(
  root: string,
  ticket: Ticket,
  { asked, limits, variables, page, recorded = [] }: PromptParts,
): string {
  const wording = [ticket.description, ...ticket.criteria, ...ticket.changes].join('\n');
  const relevant = Object.entries(variables).filter(
    ([name]) => name !== 'unique' || ticket.changes.length > 0 || wording.includes('{{unique}}'),
  );
  const all = ticket.criteria.map((text, index) => ({ number: index + 1, text }));
  const criteria = all.filter(({ number }) => asked?.includes(number) ?? true);
  // In a flow that changes data, the criteria that come before tell the way.
  const earlier =
    ticket.changes.length > 0 ? all.slice(0, criteria.at(-1)?.number).filter((one) => !criteria.includes(one)) : [];
  return renderTemplate(root, 'ticket', {
    ticket,
    criteria,
    earlier,
    calls: limits?.calls,
    minutes: Number.isFinite(limits?.seconds) && Math.ceil(limits!.seconds / 60),
    variables: listed(relevant, wording),
    recorded,
    page,
  });
}

export function followUpPrompt(root: string, ticket: Ticket, asked: number[]): string {
  return renderTemplate(root, 'follow-up', { ticket, count: asked.length });
}
