// Which replays an attempt gets, and which of them count.
import { keepCriteria } from '../proof/recording/cases.js';
import { prune } from '../proof/recording/prune.js';
import type { Opinion } from '../record/schema.js';
import type { AttemptResult, ReplayPlan, TicketEvidence } from './evidence.js';
import { findingsIn } from './findings.js';
import { whyIdle } from './idle-cases.js';
import { opinionOf, replayResultOf, standingEntries } from './opinions.js';
import { replayOutcome } from './replay-outcome.js';
import { whyStaged } from './simulated.js';
import { checkedOutcome } from './weight.js';

type Replay = AttemptResult & { plan: ReplayPlan };
export type Said = { attempt: AttemptResult; opinion: Opinion };

export function replaysOf({ attempts }: TicketEvidence, { task }: AttemptResult): Replay[] {
  return attempts.filter((one): one is Replay => one.plan.kind === 'replay' && one.plan.of === task);
}

/** A recording whose verdict has changed is replayed once more, to tell a change from a flip. */
function isReplayDue(evidence: TicketEvidence, attempt: AttemptResult): boolean {
  const hasFlipped = (number: number): boolean =>
    opinionOf(attempt, number).verdict ===
    (evidence.recording?.criteria[number - 1]?.verdict === 'pass' ? 'fail' : 'pass');
  return replaysOf(evidence, attempt).length === 0 && attempt.plan.criteria.some(hasFlipped);
}

function couldNotBeTaken(replay: Replay): boolean {
  return replay.plan.criteria.some((number) => /broken|fault/.test(replayOutcome(replay, number).outcome));
}

/** Once all steps were replayed the short way no longer counts, unless they could not be taken and so refute nothing. */
function countedReplays(evidence: TicketEvidence, attempt: AttemptResult): Replay[] {
  const replays = replaysOf(evidence, attempt);
  const [short, full] = replays;
  const isOutdone = short && full && full.plan.entries.length > short.plan.entries.length && !couldNotBeTaken(full);
  return isOutdone ? replays.slice(1) : replays;
}

/**
 * An agent's cases are replayed the short way first. If that disagrees it may have left out something that mattered,
 * so all steps are replayed. Two replays that count tell flaky from different.
 */
export function nextReplay(evidence: TicketEvidence, attempt: AttemptResult): ReplayPlan | undefined {
  const { plan, task, emulation } = attempt;
  if (!evidence.verify || plan.kind === 'replay') return undefined;
  if (plan.kind === 'recording')
    return isReplayDue(evidence, attempt) ? { ...plan, kind: 'replay', of: task } : undefined;

  const wanted = (number: number): string | undefined => {
    const opinion = opinionOf(attempt, number);
    return opinion.verdict === 'blocked' ? undefined : checkedOutcome(opinion);
  };
  const criteria = plan.criteria.filter(wanted);
  const withFindings = [...criteria, ...findingsIn(attempt).map(({ number }) => number)];
  if (withFindings.length === 0) return undefined;
  const all = keepCriteria(standingEntries(attempt), withFindings);
  const [only, another] = countedReplays(evidence, attempt);
  const replay: ReplayPlan = { kind: 'replay', of: task, criteria: withFindings, entries: all, emulation };
  if (!only) return { ...replay, entries: prune(all) };
  const differs = criteria.some((number) => ![wanted(number), 'fault'].includes(replayOutcome(only, number).outcome));
  return differs && !another ? replay : undefined;
}

/** What each attempt says of a criterion, with its replays. The recording's comes first. */
export function opinionsOn(evidence: TicketEvidence, number: number): Said[] {
  const covers = ({ plan }: AttemptResult): boolean => plan.criteria.includes(number);
  return evidence.attempts
    .filter((attempt) => attempt.plan.kind !== 'replay' && covers(attempt))
    .map((attempt) => {
      const opinion = opinionOf(attempt, number);
      const replays = countedReplays(evidence, attempt).filter(covers);
      opinion.replays = replays.map((replay) => replayResultOf(replay, number));
      if (opinion.by === 'recording') {
        const { notLiteral, reading } = evidence.recording?.criteria[number - 1] ?? {};
        Object.assign(opinion, { notLiteral, reading });
        const own = attempt.checks.filter(({ check }) => check.criterion === number);
        const staged = whyStaged(attempt.entries, own, evidence.criteria[number - 1] ?? '', opinion.verdict);
        if (staged && opinion.verdict !== 'blocked') opinion.ungrounded = staged;
      } else if (opinion.verdict === 'pass' && !opinion.judged && !opinion.unchanged && replays[0]) {
        // A replay knows the checks beforehand, so it can tell more surely than the live attempt that they held all along.
        opinion.ungrounded ??= whyIdle(replays[0], number);
      }
      return { attempt, opinion };
    });
}
