// What in a run needs a person, and in which order. Shared with the page's script.
import type { CriterionResult, Run, TicketResult } from '../record/schema.js';
import { count, doubtedChecks, STATUS_WORDS, type Status } from './words.js';

export const STATUS_ORDER: readonly Status[] = ['fail', 'disputed', 'blocked', 'not-run', 'pass'];

/** A planned ticket or a probe, with its result if it has one. */
export interface TicketRow {
  id: string;
  title: string;
  status: Status;
  probe: boolean;
  ticket?: TicketResult;
  needsAttention: boolean;
}

/** Why a verdict, even a pass, deserves a look. */
export function doubtsOf(criterion: CriterionResult): string[] {
  const { verdict, proof } = criterion.machine ?? criterion;
  const earlier = criterion.previous?.decision;
  return [
    proof === 'judged' && 'judged by eye',
    criterion.opinions.some(({ reading }) => reading) && 'has two readings',
    verdict === 'pass' && criterion.opinions.some((one) => doubtedChecks(one).length > 0) && 'a check is in doubt',
    criterion.flaky && 'flaky',
    criterion.quarantine !== undefined && verdict === 'pass' && 'it passes now, and is still quarantined',
    criterion.expectationChanged && 'expectation changed',
    earlier?.action === 'overturn' && earlier.verdict !== verdict && 'overturned last time',
    failedRecheck(criterion) && 're-check failed',
  ].filter((doubt) => typeof doubt === 'string');
}

/** The latest re-check that measured anything, if it goes against the machine's pass. */
function failedRecheck(criterion: CriterionResult): CriterionResult['rechecks'][number] | undefined {
  const latest = criterion.rechecks.findLast(({ outcome }) => outcome === 'pass' || outcome === 'fail');
  return (criterion.machine ?? criterion).verdict === 'pass' && latest?.outcome === 'fail' ? latest : undefined;
}

/** An open verdict waits for a person's decision. A re-check that fails opens a confirmed pass again. */
export function isOpen(criterion: CriterionResult): boolean {
  const decision = criterion.decisions.at(-1);
  if (decision) return criterion.verdict === 'pass' && (failedRecheck(criterion)?.at ?? '') > decision.at;
  if (criterion.quarantine !== undefined && criterion.verdict !== 'pass') return false;
  return criterion.verdict !== 'pass' || doubtsOf(criterion).length > 0;
}

export const countOpen = ({ tickets }: Run): number =>
  tickets.flatMap(({ criteria }) => criteria).filter(isOpen).length;

/** Whether all that keeps a ticket from passing is quarantined. */
function isQuarantined(ticket: TicketResult | undefined): boolean {
  const others = ticket?.criteria.filter(({ verdict }) => verdict !== 'pass') ?? [];
  return others.length > 0 && others.every(({ quarantine }) => quarantine !== undefined);
}

export function hasChanged(ticket: TicketResult): boolean {
  if (ticket.previous && ticket.previous.verdict !== ticket.verdict) return true;
  return ticket.criteria.some(
    ({ previous, verdict, expectationChanged }) => expectationChanged ?? (previous && previous.verdict !== verdict),
  );
}

export function hasDecisions(ticket: TicketResult): boolean {
  return ticket.criteria.some((criterion) => criterion.decisions.length > 0);
}

/** Every planned ticket, most urgent first. A probe is listed if it did not pass, or is all that the run is about. */
export function entriesOf(run: Run): TicketRow[] {
  const ticketIds = new Set(run.tickets.map(({ id }) => id));
  const probes = run.probes.filter((probe) => run.command !== 'probe' || !ticketIds.has(probe.id));
  const shown = probes.filter((probe) => probe.verdict !== 'pass' || run.command === 'probe');
  const missing = run.planned.filter(({ id }) => !ticketIds.has(id) && !shown.some((probe) => probe.id === id));
  const entries: TicketRow[] = [
    ...shown.map((probe) => entryOf(probe, true)),
    ...run.tickets.map((ticket) => entryOf(ticket, false)),
    ...missing.map(({ id, title }): TicketRow => ({
      id,
      title,
      status: 'not-run',
      probe: false,
      needsAttention: false,
    })),
  ];
  const byId = new Intl.Collator('en', { numeric: true });
  return entries.sort((a, b) => rank(a) - rank(b) || byId.compare(a.id, b.id));
}

/** The entries that the totals count: a probe only where the run is nothing else. */
export function countedEntries(run: Run, entries = entriesOf(run)): TicketRow[] {
  return entries.filter((entry) => !entry.probe || run.command === 'probe');
}

export function tally(entries: readonly TicketRow[]): Record<Status, number> {
  const counts = { fail: 0, disputed: 0, blocked: 0, 'not-run': 0, pass: 0 };
  for (const { status } of entries) counts[status] += 1;
  return counts;
}

/** Such as "2 failed, 1 blocked, 9 passed". */
export function headline(run: Run): string {
  const entries = countedEntries(run);
  const counts = tally(entries);
  if (entries.length === 0) return 'No tickets';
  if (counts.pass === entries.length)
    return `${count(counts.pass, run.command === 'probe' ? 'probe' : 'ticket')} passed`;
  const word = (status: Status): string =>
    status === 'not-run' && run.state === 'running' ? 'to go' : STATUS_WORDS[status].toLowerCase();
  const excused = (status: Status): string => {
    const { length } = entries.filter((entry) => entry.status === status && isQuarantined(entry.ticket));
    return length > 0 ? ` (${length} quarantined)` : '';
  };
  return STATUS_ORDER.filter((status) => counts[status] > 0)
    .map((status) => `${counts[status].toLocaleString('en')} ${word(status)}${excused(status)}`)
    .join(', ');
}

export function isPartlyTried({ opinions }: CriterionResult): boolean {
  return opinions.some(({ untried }) => untried);
}

/** What the headline's verdicts do not tell. */
export function asidesOf({ tickets }: Run): string[] {
  const findings = tickets.flatMap((ticket) => ticket.findings ?? []).length;
  const partly = tickets.flatMap(({ criteria }) => criteria).filter(isPartlyTried).length;
  return [
    findings > 0 && `${count(findings, 'finding')} outside the criteria.`,
    partly > 0 && `${count(partly, 'criterion was', 'criteria were')} only partly tried.`,
  ].filter((aside) => typeof aside === 'string');
}

/** Why the run is not whole, if it is not. */
export function troublesOf(run: Run): string[] {
  const probes = run.probes.filter((probe) => probe.verdict !== 'pass');
  return [
    ...(run.state === 'stopped' ? [`The run stopped early${run.stopReason ? `: ${run.stopReason}` : '.'}`] : []),
    ...probes.map(({ id, role, criteria }) => {
      const reason = criteria.find(({ verdict }) => verdict !== 'pass')?.reason ?? '';
      return `The probe did not confirm the login of ${role ?? id}. ${reason}`.trim();
    }),
  ];
}

/** A file's path inside the run's folder, or nothing for one that lies elsewhere. */
export function pathInRun(run: Pick<Run, 'dir'>, file: string): string | undefined {
  const inner = file.startsWith(`${run.dir}/`) ? file.slice(run.dir.length + 1) : '';
  return inner.split('/').some((part) => part === '' || part === '..') ? undefined : inner;
}

export function encodePath(file: string): string {
  const encode = (part: string): string => encodeURIComponent(part).replaceAll('(', '%28').replaceAll(')', '%29');
  return file.split('/').map(encode).join('/');
}

function entryOf(ticket: TicketResult, probe: boolean): TicketRow {
  const needsAttention =
    ticket.verdict !== 'pass' ||
    ticket.warnings.length > 0 ||
    Boolean(ticket.findings?.length) ||
    ticket.criteria.some(isOpen) ||
    ticket.attempts.some((attempt) => attempt.writes.length > 0 && attempt.undone === false);
  return { id: ticket.id, title: ticket.title, status: ticket.verdict, probe, ticket, needsAttention };
}

function rank({ probe, status, needsAttention }: TicketRow): number {
  if (probe && needsAttention) return -1;
  return (needsAttention ? 0 : STATUS_ORDER.length) + STATUS_ORDER.indexOf(status);
}

/** Whether the command that made a run takes `--resume`. */
export function canResume({ command }: Pick<Run, 'command'>): boolean {
  return command === 'fanout' || command === 'mcp';
}
