// What a decision or a re-check has just done, for the terminal and the page.
import type { CriterionResult, TicketResult } from '../record/schema.js';
import { count } from './words.js';

export function recordingNews(before: CriterionResult, after: CriterionResult): string | undefined {
  if (Boolean(before.retired) === Boolean(after.retired)) return undefined;
  return after.retired
    ? 'Its recording is retired for this criterion, so the next run asks an agent about it.'
    : "This criterion's cases are back in the recording.";
}

export function recheckNews(before: TicketResult, after: TicketResult): string {
  const added = after.criteria.flatMap(({ rechecks }, index) =>
    rechecks.slice(before.criteria[index]?.rechecks.length),
  );
  const ended = (...outcomes: string[]): typeof added => added.filter(({ outcome }) => outcomes.includes(outcome));
  const [held, failed, unmeasured] = [ended('pass'), ended('fail'), ended('broken', 'fault')];
  if (held.length + failed.length === 0) return `${after.id} could not be re-checked. ${added[0]?.detail ?? ''}`.trim();
  const parts = [
    failed.length > 0 && `${count(failed.length, 'criterion', 'criteria')} failed`,
    held.length > 0 && `${count(held.length, 'criterion', 'criteria')} held`,
    unmeasured.length > 0 && `${unmeasured.length} could not run`,
  ];
  return `Re-checked ${after.id}: ${parts.filter(Boolean).join(', ')}.`;
}
