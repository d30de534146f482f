import type { Cause, Opinion } from '../record/schema.js';

/** What one opinion is worth by itself. */
export type Weight =
  | { kind: 'firm'; verdict: 'pass' | 'fail'; proof: 'replayed' | 'checked' | 'judged' }
  | { kind: 'contradicted'; verdict: 'pass' | 'fail'; flaky: boolean }
  | { kind: 'ungrounded'; why: string }
  | { kind: 'blocked'; cause: Cause };

/** What an opinion's own checks came to, which a replay should repeat. */
export function checkedOutcome({ checks }: Opinion): 'pass' | 'fail' | undefined {
  const outcomes = checks.filter((check) => check.withdrawn === undefined).map((check) => check.outcome);
  return outcomes.includes('failed') ? 'fail' : outcomes.includes('held') ? 'pass' : undefined;
}

export function weigh(opinion: Opinion): Weight {
  const { verdict, judged } = opinion;
  if (verdict === 'blocked') return { kind: 'blocked', cause: opinion.cause ?? 'agent' };
  if (opinion.ungrounded) return { kind: 'ungrounded', why: opinion.ungrounded };

  const checked = checkedOutcome(opinion);
  if (checked !== verdict && !(judged && checked !== 'fail')) {
    return { kind: 'ungrounded', why: 'No check bears the verdict out.' };
  }
  const replayed = opinion.replays.map((replay) => replay.outcome).filter((it) => it === 'pass' || it === 'fail');
  if (checked && replayed.some((outcome) => outcome !== checked)) {
    return { kind: 'contradicted', verdict, flaky: replayed.includes(checked) || opinion.by === 'recording' };
  }
  if (opinion.scripted && (judged || replayed.length === 0)) {
    return {
      kind: 'ungrounded',
      why: 'The agent had run its own script in the page, and no replay confirms the result.',
    };
  }
  const repeated = replayed.length > 0 || opinion.by === 'recording';
  return { kind: 'firm', verdict, proof: judged ? 'judged' : repeated ? 'replayed' : 'checked' };
}
