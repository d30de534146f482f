// A criterion's evidence as plain text: for JUnit, the terminal and the page's bug report.
import { standingDecision } from '../record/decisions.js';
import type { CheckResult, CriterionResult, Opinion, Run, TicketResult } from '../record/schema.js';
import { doubtsOf } from './triage.js';
import {
  AUTHOR_WORDS,
  CAUSE_WORDS,
  caveatsOf,
  decisionWords,
  oneLine,
  OUTCOME_WORDS,
  PROOF_WORDS,
  recheckLabel,
  replayWords,
} from './words.js';

/** The latest opinion that speaks for the verdict; failing that, the first. */
export function leadingOpinion({ opinions, verdict }: CriterionResult): Opinion | undefined {
  const side = verdict === 'disputed' ? 'fail' : verdict;
  return opinions.findLast((opinion) => opinion.verdict === side && !opinion.ungrounded) ?? opinions[0];
}

/** The check that says most about an opinion: the first that did not hold, or else the last. */
export function decisiveCheck({ checks }: Pick<Opinion, 'checks'>): CheckResult | undefined {
  const standing = checks.filter((check) => check.withdrawn === undefined);
  return standing.find((check) => check.outcome !== 'held') ?? standing.at(-1);
}

/** The steps that led to an opinion's decisive check. */
export function stepsTo(ticket: TicketResult, opinion: Opinion): string[] {
  const steps = ticket.attempts.find((attempt) => attempt.task === opinion.task)?.steps ?? [];
  const { afterSteps = steps.length, case: tried = -1 } = decisiveCheck(opinion) ?? {};
  const needed = opinion.cases?.[tried]?.steps;
  return steps.filter((_step, at) => at < afterSteps && (needed?.includes(at) ?? true));
}

/** The title of the case that a check opens, if it is that case's first and the agent named it. */
export function titleBefore(
  { cases, checks }: Pick<Opinion, 'cases' | 'checks'>,
  check: CheckResult,
): string | undefined {
  return checks.find((one) => one.case === check.case) === check ? cases?.[check.case ?? -1]?.title : undefined;
}

/** One line on why a criterion has its verdict. */
export function gist(criterion: CriterionResult): string {
  const decision = standingDecision(criterion);
  if (decision?.action === 'overturn') return `${decision.by}: ${decision.reason}`;
  const opinion = leadingOpinion(criterion);
  const check = opinion && decisiveCheck(opinion);
  if (criterion.verdict === 'fail' && check?.outcome === 'failed')
    return `Expected ${check.expected}, found ${check.found}`;
  return criterion.reason;
}

export function evidenceLines(criterion: CriterionResult): string[] {
  const { cause, machine, previous, expectationChanged: changed } = criterion;
  const doubts = doubtsOf(criterion);
  return [
    ...criterion.decisions.map((decision) => `Decision: ${decisionWords(decision)}`),
    machine && `The machine's verdict: ${machine.verdict} (${machine.proof})`,
    cause && `${CAUSE_WORDS[cause]}.`,
    criterion.reason,
    `Proof: ${criterion.proof}. ${PROOF_WORDS[criterion.proof]}`,
    doubts.length > 0 && `Worth a look: ${doubts.join(', ')}`,
    changed && `The recording expected: ${changed.before.join('; ')}`,
    changed && `This run expects: ${changed.after.join('; ')}`,
    previous?.decision && `In an earlier run: ${decisionWords(previous.decision)}`,
    ...criterion.opinions.flatMap(opinionLines),
    ...criterion.rechecks.map((recheck) => `${recheckLabel(recheck)}: ${replayWords(recheck)}`),
  ]
    .filter((line): line is string => Boolean(line))
    .map(oneLine);
}

/** Plain text, which every tracker takes. */
export function bugReport(run: Run, ticket: TicketResult, criterion: CriterionResult): string {
  const opinion = leadingOpinion(criterion);
  const attempt = ticket.attempts.find(({ task }) => task === opinion?.task);
  const check = opinion && decisiveCheck(opinion);
  const screenshot = check?.screenshot ?? opinion?.judged?.screenshot;
  const section = (title: string, lines: (string | false | undefined)[]): string[] => {
    const kept = lines.filter((line): line is string => Boolean(line)).map(oneLine);
    return kept.length > 0 ? [[title, ...kept].join('\n')] : [];
  };
  const steps = opinion ? stepsTo(ticket, opinion) : [];
  return [
    oneLine(`${ticket.id}: ${ticket.title}`),
    ...section('Criterion', [criterion.text]),
    ...section(
      'Steps to reproduce',
      [ticket.role ? `Sign in to ${run.baseUrl} as ${ticket.role}` : `Go to ${run.baseUrl}`, ...steps].map(
        (step, index) => `${index + 1}. ${step}`,
      ),
    ),
    ...section('Result', [
      check && `Check: ${check.description}`,
      check && `Expected: ${check.expected}`,
      check && `Found: ${check.found}`,
      opinion?.note,
    ]),
    ...section(`Verdict: ${criterion.verdict} (${criterion.proof})`, [
      ...criterion.decisions.map((decision) => decisionWords(decision)),
      criterion.reason,
    ]),
    ...section('Errors', [...(attempt?.consoleErrors ?? []), ...(attempt?.networkErrors ?? [])].slice(0, 10)),
    ...section('Evidence', [
      `Run ${run.runId}`,
      attempt?.finalUrl && `Final URL: ${attempt.finalUrl}`,
      screenshot && `Screenshot: ${screenshot}`,
      attempt?.trace && `Trace: ${attempt.trace}`,
    ]),
  ].join('\n\n');
}

function opinionLines(opinion: Opinion): string[] {
  const details = [
    ...caveatsOf(opinion),
    ...opinion.checks.flatMap((check) => {
      const title = titleBefore(opinion, check);
      return [...(title ? [`Case: ${title}`] : []), ...checkLines(check)];
    }),
    ...(opinion.judged ? [`Screenshot: ${opinion.judged.screenshot}`] : []),
    ...opinion.replays.map((replay) => `Replay: ${replayWords(replay)}`),
  ];
  const says = `${AUTHOR_WORDS[opinion.by]} (${opinion.task}): ${opinion.verdict}. ${opinion.note}`;
  return [says.trim(), ...details.map((line) => `  ${line}`)];
}

function checkLines(check: CheckResult): string[] {
  const state = check.withdrawn === undefined ? OUTCOME_WORDS[check.outcome] : `Withdrawn (${check.withdrawn})`;
  return [
    `${state}: ${check.description}`,
    `  Expected: ${check.expected}`,
    `  Found:    ${check.found}`,
    ...(check.screenshot ? [`  Screenshot: ${check.screenshot}`] : []),
  ];
}
