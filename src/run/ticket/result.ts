import path from 'node:path';
import { fingerprint } from '../../project/tickets/fingerprint.js';
import { quarantineOf } from '../../project/tickets/quarantine.js';
import { mayRepeat } from '../../project/tickets/ticket.js';
import type { TicketResult, Past } from '../../record/schema.js';
import { totalUsage, worstVerdict } from '../../record/totals.js';
import { redactRecord } from '../../redact/record.js';
import type { Fault, TicketEvidence } from '../../verdict/evidence.js';
import { ruleOnTicket, type TicketRuling } from '../../verdict/ticket-ruling.js';
import type { TicketRun } from './ticket-run.js';

/** Stands in for the criteria of a ticket that has none, so that every report has a place for the reason. */
const NO_CRITERIA = 'The ticket says what to check.';

/** What is known of a ticket before its first attempt. */
export function startingEvidence({ runContext, ticket }: TicketRun, past?: Past): TicketEvidence {
  const { recordings, verify } = runContext.settings;
  // The last run's criteria are matched by their words, which it stored redacted.
  const criteria = redactRecord(runContext.redactor, ticket.criteria.length > 0 ? ticket.criteria : [NO_CRITERIA]);
  return {
    id: ticket.id,
    criteria,
    fingerprint: fingerprint(ticket),
    expect: ticket.expect,
    writesOnce: ticket.changes.length > 0 && !mayRepeat(ticket),
    recordings,
    verify,
    past,
    attempts: [],
  };
}

/** A ruling as the run's record keeps it. */
export function resultOf(
  ticketRun: TicketRun,
  { criteria, findings, warnings, recording }: TicketRuling,
  past?: Past,
): TicketResult {
  const { runContext, ticket } = ticketRun;
  const attempts = ticketRun.records;
  for (const warning of warnings) ticketRun.warn(warning);
  return redactRecord(runContext.redactor, {
    id: ticket.id,
    title: ticket.title,
    description: ticket.description,
    file: ticket.file,
    // Whom its steps start as.
    role: ticket.roles && ticket.roles[0] !== ticket.role ? undefined : ticket.role,
    tags: ticket.tags,
    source: ticket.source && { tracker: ticket.source.tracker, key: ticket.source.key, url: ticket.source.url },
    fingerprint: fingerprint(ticket),
    verdict: worstVerdict(criteria),
    report: ticketRun.relative(path.join(runContext.dir, 'reports', `${ticket.id}.md`)),
    criteria: criteria.map((criterion, index) => ({ ...criterion, quarantine: quarantineOf(ticket, index + 1) })),
    findings,
    attempts,
    warnings: ticketRun.warnings,
    recording,
    previous: past && { runId: past.runId, verdict: past.verdict },
    seconds: (Date.now() - ticketRun.startedAt) / 1000,
    usage: totalUsage(attempts),
  });
}

/** The result of a ticket that could not be tested at all. */
export function blockedResult(ticketRun: TicketRun, past: Past | undefined, { cause, message }: Fault): TicketResult {
  const obstacle = { cause, message: `${message} ${ticketRun.notRepeated ?? ''}`.trim() };
  return resultOf(ticketRun, ruleOnTicket({ ...startingEvidence(ticketRun, past), obstacle }), past);
}
