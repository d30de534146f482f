// A criterion's evidence as plain text: for JUnit and the terminal.
import { standingDecision } from '../record/decisions.js';
import type { CheckResult, CriterionResult, Finding, Opinion, TicketResult } from '../record/schema.js';
import { attemptOf } from './cases.js';
import { doubtsOf } from './triage.js';
import {
  AUTHOR_WORDS,
  CAUSE_WORDS,
  caveatsOf,
  decisionWords,
  limitWords,
  oneLine,
  OUTCOME_WORDS,
  PROOF_WORDS,
  recheckLabel,
  replayWords,
} from './words.js';

/**
 * The opinion that every report leads with, so that all show the values of one attempt: the latest that speaks for the
 * verdict, and a second agent's only if no other does. Failing that, the first.
 */
export function leadingOpinion({ opinions, verdict }: CriterionResult): Opinion | undefined {
  const side = verdict === 'disputed' ? 'fail' : verdict;
  const speaking = opinions.filter((opinion) => opinion.verdict === side && !opinion.ungrounded);
  return speaking.findLast(({ by }) => by !== 'second') ?? speaking.at(-1) ?? opinions[0];
}

/** The check that says most about an opinion: the first that did not hold, or else the last. */
export function decisiveCheck({ checks }: Pick<Opinion, 'checks'>): CheckResult | undefined {
  const standing = checks.filter((check) => check.withdrawn === undefined);
  return standing.find((check) => check.outcome !== 'held') ?? standing.at(-1);
}

/** The steps that led to an opinion's decisive check. */
export function stepsTo(ticket: TicketResult, opinion: Opinion): string[] {
  const steps = attemptOf(ticket, opinion.task)?.steps ?? [];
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
    criterion.quarantine && `Quarantined: ${criterion.quarantine}`,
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

export function findingLines(finding: Finding): string[] {
  const details = [
    finding.note,
    ...finding.steps.map((step, index) => `${index + 1}. ${step}`),
    ...finding.checks.flatMap(checkLines),
  ];
  return [`Finding (${finding.proof}): ${finding.title}`, ...details.map((line) => `  ${line}`)].map(oneLine);
}

/** What limits a verdict even if it is a pass: the reading that was taken, and what could not be tried. */
export function limitsOf({ opinions }: CriterionResult): string[] {
  return [...new Set(opinions.flatMap(limitWords))];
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
    ...(check.where ? [`  Where:    ${check.where}`] : []),
    ...(check.url && check.outcome !== 'held' ? [`  Address:  ${check.url}`] : []),
    ...(check.screenshot ? [`  Screenshot: ${check.screenshot}`] : []),
  ];
}
