/** Input past these is refused. docs/tickets.md and docs/config.md state them. */
export const LIMITS = {
  yamlBytes: 1_000_000,
  ticketFileBytes: 50_000_000,
  ticketCharacters: 100_000,
  criteria: 200,
  tickets: 10_000,
  idCharacters: 80,
} as const;
