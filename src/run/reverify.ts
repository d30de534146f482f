import { prune } from '../proof/replay.js';
import type { Opinion } from '../record/schema.js';
import type { Testimony } from './agent-attempt.js';
import type { Journal } from './journal-file.js';
import { replayJournal, type Replayed } from './replay-attempt.js';
import type { Trial } from './trial.js';

/** What an opinion's own checks came to, which a replay should repeat. */
function checkedOutcome({ verdict, checks }: Opinion): 'pass' | 'fail' | undefined {
  const outcomes = checks.filter((check) => check.withdrawn === undefined).map((check) => check.outcome);
  if (verdict === 'blocked') return undefined;
  return outcomes.includes('failed') ? 'fail' : outcomes.includes('held') ? 'pass' : undefined;
}

/**
 * Replays an agent's checks and adds the results to its opinions. The short way comes first. If that disagrees it may
 * have left out something that mattered, so only full replays count then; two of them tell flaky from different.
 */
export async function reverify(trial: Trial, testimony: Testimony): Promise<Testimony> {
  const { task, opinions } = testimony;
  const wanted = opinions.map(checkedOutcome);
  const entries = testimony.journal.entries.filter((entry) => !('check' in entry) || wanted[entry.check.criterion - 1]);
  if (!wanted.some(Boolean) || !trial.mayRepeat) return testimony;

  let count = 0;
  const run = async (journal: Journal): Promise<Map<number, Replayed>> =>
    (
      await replayJournal(trial, journal, {
        kind: 'replay',
        name: () => `${task}/replay-${++count}`,
        screenshots: 'failed',
      })
    ).results;
  const differs = (results: Map<number, Replayed>): boolean =>
    wanted.some(
      (outcome, index) => outcome && ![outcome, 'fault'].includes(results.get(index + 1)?.outcome ?? 'broken'),
    );

  const full = { ...testimony.journal, entries };
  let journal = { ...full, entries: prune(entries) };
  let rounds = [await run(journal)];
  if (rounds.some(differs) && journal.entries.length < entries.length && trial.mayRepeat) {
    const short = rounds;
    journal = full;
    rounds = [await run(journal)];
    // A full replay that could not be taken refutes nothing.
    if ([...(rounds[0]?.values() ?? [])].some(({ outcome }) => outcome === 'broken' || outcome === 'fault'))
      rounds.unshift(...short);
  }
  if (rounds.length === 1 && rounds.some(differs) && trial.mayRepeat) rounds.push(await run(journal));

  const replaysOf = (number: number): Opinion['replays'] =>
    rounds
      .flatMap((results) => results.get(number) ?? [])
      .map(({ outcome, detail, checks }) => ({ outcome, detail, checks }));
  return { task, journal, opinions: opinions.map((opinion, index) => ({ ...opinion, replays: replaysOf(index + 1) })) };
}
