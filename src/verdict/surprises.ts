import type { Opinion, Verdict, Past } from '../record/schema.js';
import type { TicketEvidence } from './evidence.js';
import { changedExpectation } from './recording.js';
import { opinionsOn } from './replays.js';
import { weigh } from './weight.js';

/** What is known about a criterion from outside this run's attempts. */
export interface Background {
  /** Its verdict in the last run that tested it, and whether that was verified on the same ticket text. */
  previous?: { verdict: Verdict; verified: boolean };
  expected?: 'pass' | 'fail';
  /** The agent expects something else than the recording did. */
  expectationChanged?: boolean;
}

/** Why an agent's opinion should not stand without a second one. Empty: it may. */
export function surprisesOf(opinion: Opinion, { previous, expected, expectationChanged }: Background): string[] {
  const weight = weigh(opinion);
  if (weight.kind === 'blocked') return weight.cause === 'agent' ? ['the agent found it blocked'] : [];

  const { verdict } = opinion;
  const replayed = weight.kind === 'firm' && weight.proof === 'replayed';
  const knownFail = verdict === 'fail' && replayed && previous?.verdict === 'fail' && previous.verified;
  const broken = weight.kind === 'firm' && !replayed && opinion.replays.some(({ outcome }) => outcome === 'broken');
  const surprises = [
    verdict === 'fail' && !knownFail && 'it is a fail',
    // Blocked and disputed say nothing that this verdict could contradict.
    previous?.verdict === (verdict === 'pass' ? 'fail' : 'pass') && `the last run had ${previous.verdict}`,
    expected && expected !== verdict && !knownFail && `the ticket expects ${expected}`,
    opinion.judged && 'it is only judged',
    weight.kind === 'ungrounded' && 'it is ungrounded',
    opinion.checks.some((check) => check.withdrawn !== undefined && !check.replaced) && 'a check was withdrawn',
    verdict === 'pass' &&
      opinion.checks.some((check) => check.despite !== undefined && check.withdrawn === undefined) &&
      'the agent stood by a check that was in doubt',
    opinion.notLiteral !== undefined && 'quoted text was not taken literally',
    (weight.kind === 'contradicted' || broken) && 'it did not replay',
    expectationChanged && 'its checks expect something else than the recording did',
  ];
  return surprises.filter((surprise) => typeof surprise === 'string');
}

/** The criterion as the last run had it, matched by its words. */
export function pastOf({ past, criteria }: TicketEvidence, number: number): Past['criteria'][number] | undefined {
  const candidates = [past?.criteria[number - 1], ...(past?.criteria ?? [])];
  return candidates.find((one) => one?.text === criteria[number - 1]);
}

/** Why the first agent's verdict on a criterion needs a second opinion. */
export function surprisesOn(evidence: TicketEvidence, number: number): string[] {
  const said = opinionsOn(evidence, number);
  const first = said.find(({ opinion }) => opinion.by === 'agent');
  if (!first) return [];
  const replayed = said.find(({ opinion }) => opinion.by === 'recording')?.opinion.verdict;
  const before = pastOf(evidence, number);
  const isSameText = evidence.past?.fingerprint === evidence.fingerprint;
  const surprises = surprisesOf(first.opinion, {
    previous: before && { verdict: before.verdict, verified: isSameText && /replayed|human/.test(before.proof) },
    expected: Array.isArray(evidence.expect) ? evidence.expect[number - 1] : evidence.expect,
    expectationChanged: replayed && changedExpectation(evidence, first.attempt, number) !== undefined,
  });
  const recorded = evidence.recording?.criteria[number - 1]?.verdict;
  const hasFlipped = replayed !== undefined && replayed !== 'blocked' && replayed !== recorded;
  return hasFlipped ? [...surprises, `the recording had ${recorded}`] : surprises;
}
