import type { Ticket } from '../../project/tickets/ticket.js';
import type { Transcript } from '../../proof/recording/transcript.js';
import type { Variables } from '../../proof/text/variables.js';
import { hasWords } from '../../proof/text/words.js';
import type { Attempt } from '../../record/schema.js';

const LONGEST_VALUE = 500;
const BUILT_IN = new Set(['unique', 'today']);

/**
 * What an attempt began with, for its record. A setup may print a token that nothing recognises, so a value is kept only
 * if the ticket's text names it and the attempt's redacted steps or checks show it anyway.
 */
export function startOf(
  ticket: Pick<Ticket, 'title' | 'description' | 'criteria' | 'setup'>,
  variables: Variables,
  { steps, checks }: Pick<Transcript, 'steps' | 'checks'>,
): Pick<Attempt, 'setup' | 'variables'> {
  const wording = [ticket.title, ticket.description, ...ticket.criteria].join('\n');
  const shown = [
    ...steps.map(({ text }) => text),
    ...checks.flatMap(({ result }) => [result.description, result.expected, result.found]),
  ].join('\n');
  const kept = Object.entries(variables)
    .filter(([name, value]) => wording.includes(`{{${name}}}`) && value.length <= LONGEST_VALUE)
    .filter(([name, value]) => !ticket.setup || BUILT_IN.has(name) || hasWords(shown, value))
    .map(([name, value]) => ({ name, value }));
  return { setup: ticket.setup ? true : undefined, variables: kept.length > 0 ? kept : undefined };
}
