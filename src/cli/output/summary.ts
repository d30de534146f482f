import path from 'node:path';
import type { CriterionResult, Run, TicketResult } from '../../record/schema.js';
import { decisiveCheck, leadingOpinion, limitsOf } from '../../report/evidence.js';
import { leftBehindIn } from '../../report/left-behind.js';
import { canAccept } from '../../report/new-values.js';
import { asidesOf, canResume, doubtsOf, entriesOf, headline, isOpen } from '../../report/triage.js';
import { duration, oneLine, shorten, tokens } from '../../report/words.js';
import { paintFor, verdictLabel, type Paint } from './paint.js';

const MOST_TICKETS = 25;

/** What needs attention, then the totals, then the next command. */
export function summaryOf(root: string, run: Run, { explained = false } = {}): string {
  const paint = paintFor(process.stdout);
  const urgent = entriesOf(run).flatMap(({ ticket, needsAttention }) => (needsAttention && ticket) || []);
  const seconds = (Date.parse(run.finishedAt ?? run.startedAt) - Date.parse(run.startedAt)) / 1000;
  const lines = [
    '',
    ...urgent.slice(0, MOST_TICKETS).flatMap((ticket) => [...ticketLines(paint, ticket), '']),
    ...(urgent.length > MOST_TICKETS ? [`… and ${urgent.length - MOST_TICKETS} more in the report.`, ''] : []),
    ...leftBehindLines(run),
    ...run.warnings.map((warning) => paint.yellow(oneLine(warning))),
    ...(run.stopReason && !explained ? [paint.yellow(`The run stopped early. ${oneLine(run.stopReason)}`)] : []),
    `${paint.bold(headline(run))} ${paint.dim(`(${duration(seconds)}, ${tokens(run.usage)})`)}`,
    ...asidesOf(run),
    `Report: ${path.relative('.', path.resolve(root, run.dir, 'report.html'))}`,
    `Next: ${paint.cyan(nextCommand(run, urgent))}`,
  ];
  return `${lines.join('\n')}\n`;
}

function leftBehindLines(run: Run): string[] {
  const all = leftBehindIn(run);
  const lines = all.slice(0, MOST_TICKETS).map((line) => `  ${shorten(oneLine(line), 400)}`);
  const more = all.length > lines.length ? [`  … and ${all.length - lines.length} more in the report.`] : [];
  return all.length > 0 ? ['Left in the app:', ...lines, ...more, ''] : [];
}

function ticketLines(paint: Paint, ticket: TicketResult): string[] {
  const shown = ticket.criteria
    .map((criterion, index) => ({ criterion, number: index + 1 }))
    .filter(({ criterion }) => criterion.verdict !== 'pass' || doubtsOf(criterion).length > 0);
  const whys = shown.map(({ criterion }) =>
    [
      why(criterion),
      criterion.quarantine && `Quarantined: ${oneLine(criterion.quarantine)}`,
      canAccept(criterion) && `If it is right: qa review ${ticket.id} --accept`,
    ]
      .filter(Boolean)
      .join(' '),
  );
  // One cause that blocks the whole ticket is told once.
  const details =
    shown.length > 1 && shown.length === ticket.criteria.length && new Set(whys).size === 1
      ? [`  ${whys[0]}`]
      : shown.flatMap(({ criterion, number }, index) => [
          `  ${number}. ${shorten(oneLine(criterion.text), 200)}`,
          `     ${whys[index]}`,
          ...limitsOf(criterion).map((limit) => `     ${shorten(oneLine(limit), 300)}`),
        ]);
  return [
    `${verdictLabel(paint, ticket.verdict)} ${paint.bold(ticket.id)}  ${oneLine(ticket.title)}`,
    ...details,
    ...(ticket.findings ?? []).map(({ title, proof }) => `  Finding: ${shorten(oneLine(title), 200)} (${proof})`),
    ...ticket.warnings.map((warning) => paint.yellow(`  ! ${oneLine(warning)}`)),
  ];
}

function why(criterion: CriterionResult): string {
  if (criterion.verdict === 'pass') return `Passed, but: ${doubtsOf(criterion).join(', ')}.`;
  const opinion = criterion.verdict === 'fail' ? leadingOpinion(criterion) : undefined;
  const failed = opinion && decisiveCheck(opinion);
  if (failed?.outcome !== 'failed') return shorten(oneLine(criterion.reason), 600);
  return `Expected ${shorten(oneLine(failed.expected), 150)}; found ${shorten(oneLine(failed.found), 150)} (${criterion.proof})`;
}

function nextCommand(run: Run, urgent: TicketResult[]): string {
  if (run.command === 'probe') return run.state === 'finished' ? 'qa fanout' : 'qa doctor';
  if (run.state === 'stopped' && canResume(run)) return `qa ${run.command} --resume ${run.runId}`;
  if (run.command === 'merge' && run.tickets.length < run.planned.length) return 'qa fanout --last-failed';
  const causes = new Set(urgent.flatMap(({ criteria }) => criteria.filter(isOpen).map(({ cause }) => cause)));
  if (run.command === 'replay' && causes.size === 1 && causes.has('no-recording')) return 'qa fanout';
  return urgent.length > 0 ? 'qa ui' : 'qa report';
}
