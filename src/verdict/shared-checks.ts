// One defect can make several criteria false, or turn out to be a finding. The check that showed it then counts, and is replayed, for each.
import type { CaseOpening, Entry } from '../proof/recording/entry.js';
import type { Transcript } from '../proof/recording/transcript.js';

import type { Finish } from './claims.js';

type Shown = Pick<Transcript, 'entries' | 'steps' | 'checks'>;

/** As if the agent had made that check again at once in another case, which by default has the same title. */
function share({ entries, steps, checks }: Shown, made: Shown['checks'][number], other: CaseOpening): Shown {
  const check = { ...made.check, criterion: other.criterion };
  const opening = entries.slice(0, made.at).findLast((entry) => 'case' in entry)?.case;
  const own = opening?.criterion === made.check.criterion ? opening : undefined;
  const next = entries.findIndex((entry, at) => at > made.at && !('check' in entry));
  const place = next < 0 ? entries.length : next;
  const goesOn = own && next >= 0 && 'step' in entries[next]!;
  const added: Entry[] = [
    { case: { title: own?.title, ...other } },
    { check },
    ...(goesOn ? [{ case: { ...own, finding: undefined } }] : []),
  ];
  const moved = <One extends { at: number }>(one: One): One =>
    one.at < place ? one : { ...one, at: one.at + added.length };
  return {
    entries: entries.toSpliced(place, 0, ...added),
    steps: steps.map(moved),
    checks: [...checks.map(moved), { ...made, at: place + 1, check, withdrawn: undefined }],
  };
}

/** A finding is tried under the next number beyond the ticket's criteria. */
export function nextFindingNumber(entries: readonly Entry[], criteriaCount: number): number {
  return Math.max(criteriaCount, ...entries.map((entry) => ('case' in entry ? entry.case.criterion : 0))) + 1;
}

/** The evidence with each check that a verdict names in `shownBy`, or that is withdrawn as a finding. Or why one cannot serve. */
export function shareFailedChecks(
  { entries, steps, checks }: Shown,
  { criteria: verdicts, withdraw = [] }: Finish,
  criteriaCount: number,
): Shown | string {
  let shown: Shown = { entries, steps, checks };
  for (const { criterion, verdict, shownBy } of verdicts) {
    if (shownBy === undefined || verdict !== 'fail' || criterion < 1 || criterion > criteriaCount) continue;
    const made = shown.checks[shownBy - 1];
    const isWithdrawn = made?.withdrawn !== undefined || withdraw.some(({ check }) => check === shownBy);
    if (shownBy > checks.length || made?.result.outcome !== 'failed' || isWithdrawn)
      return `Criterion ${criterion} cannot be shown by check ${shownBy}, which has not failed or is withdrawn.`;
    if (made.check.criterion !== criterion) shown = share(shown, made, { criterion });
  }
  const numbers = new Map<string, number>();
  for (const { check, reason, finding: title } of withdraw) {
    if (title === undefined) continue;
    const made = shown.checks[check - 1];
    if (check > checks.length || made?.result.outcome !== 'failed')
      return `Check ${check} has not failed, so it shows no finding.`;
    const known = numbers.get(title);
    const criterion = known ?? nextFindingNumber(shown.entries, criteriaCount);
    numbers.set(title, criterion);
    shown = share(shown, made, { criterion, title, finding: known ? undefined : reason });
  }
  return shown;
}
