// What of a ticket is recorded for later runs.
import { isDeepStrictEqual } from 'node:util';
import { describeExpectation } from '../proof/checks/describe.js';
import { criteriaIn, isStep, keepCriteria } from '../proof/recording/cases.js';
import type { Entry } from '../proof/recording/entry.js';
import type { Recording } from '../proof/recording/file.js';
import { outlastsPage, prune } from '../proof/recording/prune.js';
import type { CriterionResult, Verdict } from '../record/schema.js';
import type { AttemptResult, TicketEvidence } from './evidence.js';
import { standingEntries } from './opinions.js';
import { opinionsOn, replaysOf, type Said } from './replays.js';
import { weigh } from './weight.js';

export type RecordedCases = Pick<Recording, 'emulation' | 'criteria' | 'parts'>;

/** How what a criterion's checks expect differs between the recording and an agent's attempt, if it does. */
export function changedExpectation(
  { recording }: TicketEvidence,
  attempt: AttemptResult,
  number: number,
): CriterionResult['expectationChanged'] {
  const expectations = (entries: Entry[]): string[] => {
    const checks = entries.flatMap((entry) =>
      'check' in entry && entry.check.criterion === number ? entry.check : [],
    );
    return [...new Set(checks.map(describeExpectation))].sort();
  };
  const [before, after] = [expectations(recording?.parts.flat() ?? []), expectations(standingEntries(attempt))];
  const isSame = before.length === 0 || after.length === 0 || JSON.stringify(before) === JSON.stringify(after);
  return isSame ? undefined : { before, after };
}

/** The first agent whose cases prove this verdict by replay. */
export function proverOf(evidence: TicketEvidence, number: number, verdict: Verdict): Said | undefined {
  return opinionsOn(evidence, number).find(({ opinion }) => {
    const weight = weigh(opinion);
    return (
      opinion.by !== 'recording' && weight.kind === 'firm' && weight.proof === 'replayed' && weight.verdict === verdict
    );
  });
}

/** Entries that lose no case stay exactly as they were replayed. */
export function casesFor(entries: readonly Entry[], isWanted: (number: number) => boolean): Entry[] {
  const criteria = criteriaIn(entries);
  return criteria.every(isWanted) ? [...entries] : prune(keepCriteria(entries, criteria.filter(isWanted)));
}

/** A part that leaves nothing behind can share its browser with the next. */
function joined(parts: Entry[][]): Entry[][] {
  const leavesTraces = (entry: Entry): boolean =>
    isStep(entry) && (outlastsPage(entry) || Boolean(entry.refused ?? entry.learns) || entry.step.action === 'tab');
  const opensPage = (part: Entry[]): boolean => {
    const step = part.find(isStep)?.step;
    return step?.action === 'goto' && !step.url.includes('#');
  };
  const all: Entry[][] = [];
  for (const part of parts.filter(({ length }) => length > 0)) {
    const last = all.at(-1);
    if (last && !last.some(leavesTraces) && opensPage(part)) last.push(...part);
    else all.push([...part]);
  }
  return all;
}

/** The criteria that agents have just proven, beside those that the recording already had. None: nothing is new. */
export function casesToRecord(evidence: TicketEvidence, provers: (Said | undefined)[]): RecordedCases | undefined {
  const attempts = [...new Set(provers.flatMap((prover) => prover?.attempt ?? []))];
  if (!attempts[0]) return undefined;
  const { emulation } = attempts[0];
  // Cases that were proven in another window or language say nothing of this one.
  const old = isDeepStrictEqual(withoutGaps(evidence.recording?.emulation), withoutGaps(emulation))
    ? evidence.recording
    : undefined;
  const kept = (old?.parts ?? []).map((part) => casesFor(part, (number) => !provers[number - 1]));
  const added = attempts.map((attempt) =>
    casesFor(replaysOf(evidence, attempt).at(-1)!.plan.entries, (number) => provers[number - 1]?.attempt === attempt),
  );
  const criteria = evidence.criteria.map((text, index): Recording['criteria'][number] => {
    const opinion = provers[index]?.opinion;
    if (!opinion) return { ...old?.criteria[index], text };
    return {
      text,
      verdict: opinion.verdict === 'pass' ? 'pass' : 'fail',
      notLiteral: opinion.notLiteral,
      reading: opinion.reading,
    };
  });
  return { emulation, criteria, parts: joined([...kept, ...added]) };
}

function withoutGaps(value: object = {}): object {
  return Object.fromEntries(Object.entries(value).filter(([, item]) => item !== undefined));
}
