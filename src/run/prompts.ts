import { renderTemplate } from '../project/templates.js';
import type { Ticket } from '../project/ticket.js';
import type { Variables } from '../proof/variables.js';

export interface PromptParts {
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

export function ticketPrompt(root: string, ticket: Ticket, { variables, page, recorded = [] }: PromptParts): string {
  const wording = [ticket.description, ...ticket.criteria, ...ticket.changes].join('\n');
  const relevant = Object.entries(variables).filter(
    ([name]) => name !== 'unique' || ticket.changes.length > 0 || wording.includes('{{unique}}'),
  );
  return renderTemplate(root, 'ticket', {
    ticket,
    criteria: ticket.criteria.map((text, index) => ({ number: index + 1, text })),
    variables: relevant.map(([name, value]) => ({ placeholder: `{{${name}}}`, value: JSON.stringify(value) })),
    recorded,
    page,
  });
}

export function followUpPrompt(root: string, ticket: Ticket): string {
  return renderTemplate(root, 'follow-up', { ticket, count: ticket.criteria.length });
}
