import { isStep } from '../../proof/recording/cases.js';
import type { Attempt } from '../../record/schema.js';
import type { AttemptResult } from '../../verdict/evidence.js';
import type { TicketRun } from '../ticket/ticket-run.js';

const MAX_STEPS = 20;

function whyNotUndone(
  ticketRun: TicketRun,
  { plan, conclusion, entries, steps, setbacks, fault }: AttemptResult,
): string | undefined {
  if (ticketRun.teardownFailed) return 'The teardown failed.';
  if (ticketRun.ticket.teardown) return undefined;
  if (!('entries' in plan)) {
    if (conclusion?.undone) return undefined;
    return conclusion?.undone === false ? 'The agent did not undo it.' : 'The agent did not say that it undid it.';
  }
  const taken = new Set(steps.filter(({ text }) => !text.endsWith('(could not be taken)')).map(({ at }) => at));
  const lastWrite = plan.entries.findLastIndex((entry) => isStep(entry) && entry.wrote);
  const isCut = entries.length === 0 ? Boolean(fault) || setbacks.length > 0 : lastWrite >= 0 && !taken.has(lastWrite);
  if (isCut) return 'The replay did not get to its last change.';
  const source = ticketRun.attempts.find(({ task }) => task === plan.of);
  const leavesData = source && source.kind !== 'recording' ? !source.undone : ticketRun.recordingLeavesData;
  return leavesData ? 'Its steps do not undo it.' : undefined;
}

/** What an attempt that wrote has left in the app, as far as is known: the steps that made it and what they named it. */
export function leftBehind(ticketRun: TicketRun, result: AttemptResult): Attempt['leftBehind'] {
  const why = whyNotUndone(ticketRun, result);
  const telling = result.steps.filter(({ at, text }) => {
    const entry = result.entries[at];
    if (!entry || !isStep(entry) || text.endsWith('(could not be taken)')) return false;
    return entry.wrote === true || (entry.step.action === 'type' && entry.step.text.includes('{{unique}}'));
  });
  return why ? { why, steps: telling.slice(0, MAX_STEPS).map(({ text }) => text) } : undefined;
}
