/** Input past these is refused. docs/tickets.md and docs/config.md state them. */
export const LIMITS = {
  yamlBytes: 1_000_000,
  ticketFileBytes: 50_000_000,
  ticketCharacters: 100_000,
  ticketLines: 5_000,
  criteria: 200,
  tickets: 10_000,
  idCharacters: 80,
} as const;

export const TOO_MANY_TICKETS = {
  cause: `There are more than ${LIMITS.tickets.toLocaleString('en')} tickets.`,
  remedy: 'Export or name fewer at a time.',
};
