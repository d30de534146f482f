// Plain text, which every tracker takes. Its steps, values, address and errors all come from one attempt.
import type { Attempt, CheckResult, CriterionResult, Finding, Run, TicketResult } from '../record/schema.js';
import { attemptOf, preconditionOf, withValues } from './cases.js';
import { decisiveCheck, leadingOpinion, stepsTo } from './evidence.js';
import { caveatsOf, decisionWords, oneLine } from './words.js';

type Line = string | false | undefined;

interface Occurrence {
  attempt: Attempt | undefined;
  steps: string[];
  check: CheckResult | undefined;
  notes: Line[];
  screenshot?: string | undefined;
}

const MOST_ERRORS = 10;

export function bugReport(run: Run, ticket: TicketResult, criterion: CriterionResult): string {
  const opinion = leadingOpinion(criterion);
  const attempt = attemptOf(ticket, opinion?.task);
  const check = opinion && decisiveCheck(opinion);
  const title = opinion?.cases?.[check?.case ?? -1]?.title;
  return [
    oneLine(withValues(`${ticket.id}: ${ticket.title}`, attempt)),
    ...section('Criterion', [withValues(criterion.text, attempt), title && `Case: ${withValues(title, attempt)}`]),
    ...occurrenceSections(run, ticket, {
      attempt,
      steps: opinion ? stepsTo(ticket, opinion) : [],
      check,
      notes: opinion ? [opinion.note, ...caveatsOf(opinion)] : [],
      screenshot: opinion?.judged?.screenshot,
    }),
    ...section(`Verdict: ${criterion.verdict} (${criterion.proof})`, [
      ...criterion.decisions.map((decision) => decisionWords(decision)),
      criterion.reason,
    ]),
  ].join('\n\n');
}

export function findingReport(run: Run, ticket: TicketResult, finding: Finding): string {
  const { title, task, steps, note, proof } = finding;
  const occurrence = { attempt: attemptOf(ticket, task), steps, check: decisiveCheck(finding), notes: [note] };
  return [
    oneLine(title),
    oneLine(`Found while testing ${ticket.id}, outside its criteria (${proof}).`),
    ...occurrenceSections(run, ticket, occurrence),
  ].join('\n\n');
}

function occurrenceSections(run: Run, { role }: TicketResult, occurrence: Occurrence): string[] {
  const { attempt, steps, check, notes, screenshot = check?.screenshot } = occurrence;
  const start = role ? `Sign in to ${run.baseUrl} as ${role}` : `Go to ${run.baseUrl}`;
  // Without a check, or in a run whose checks kept no address, only the attempt's end is known.
  const [errorsTitle, errors = []] = check?.url
    ? ['Errors on this page', check.errors]
    : ['Errors in the whole attempt', attempt && [...attempt.consoleErrors, ...attempt.networkErrors]];
  return [
    ...section('Precondition', preconditionOf(attempt)),
    ...section(
      'Steps to reproduce',
      [start, ...steps].map((step, index) => `${index + 1}. ${step}`),
    ),
    ...section('Result', [
      check && `Check: ${check.description}`,
      check && `Expected: ${check.expected}`,
      check && `Found: ${check.found}`,
      check?.url && `Address: ${check.url}`,
      ...notes,
    ]),
    ...section(errorsTitle, errors.slice(0, MOST_ERRORS)),
    ...section('Evidence', [
      `Run ${run.runId}`,
      !check?.url && attempt?.finalUrl && `The attempt ended at: ${attempt.finalUrl}`,
      screenshot && `Screenshot: ${screenshot}`,
      attempt?.trace && `Trace: ${attempt.trace}`,
    ]),
  ];
}

function section(title: string, lines: Line[]): string[] {
  const kept = lines.filter((line): line is string => Boolean(line)).map(oneLine);
  return kept.length > 0 ? [[title, ...kept].join('\n')] : [];
}
