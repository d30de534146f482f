import type { Cause, CriterionResult, Opinion, Verdict } from '../record/schema.js';

export type Ruling = Pick<CriterionResult, 'verdict' | 'proof' | 'reason' | 'cause' | 'flaky'>;

/** What is known about a criterion from outside this run's attempts. */
export interface Background {
  /** Its verdict in the last run that tested it, and whether that was verified on the same ticket text. */
  previous?: { verdict: Verdict; verified: boolean };
  expected?: 'pass' | 'fail';
  /** The agent expects something else than the recording did. */
  expectationChanged?: boolean;
}

/** What one opinion is worth by itself. */
type Weight =
  | { kind: 'firm'; verdict: 'pass' | 'fail'; proof: 'replayed' | 'checked' | 'judged' }
  | { kind: 'contradicted'; verdict: 'pass' | 'fail'; flaky: boolean }
  | { kind: 'ungrounded'; why: string }
  | { kind: 'blocked'; cause: Cause };

const WHO = { agent: 'the agent', second: 'the second agent', recording: 'the recording' } as const;
const PROOF_ORDER = ['replayed', 'checked', 'judged'] as const;
const HOW = {
  replayed: 'and again in a replay with no model',
  checked: 'and were not replayed',
} as const;

export function weigh(opinion: Opinion): Weight {
  const { verdict, judged } = opinion;
  if (verdict === 'blocked') return { kind: 'blocked', cause: opinion.cause ?? 'agent' };
  if (opinion.ungrounded) return { kind: 'ungrounded', why: opinion.ungrounded };

  const outcomes = opinion.checks.filter((check) => check.withdrawn === undefined).map((check) => check.outcome);
  const checked = outcomes.includes('failed') ? 'fail' : outcomes.includes('held') ? 'pass' : undefined;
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
    previous &&
      previous.verdict !== 'blocked' &&
      previous.verdict !== verdict &&
      `the last run had ${previous.verdict}`,
    expected && expected !== verdict && !knownFail && `the ticket expects ${expected}`,
    opinion.judged && 'it is only judged',
    weight.kind === 'ungrounded' && 'it is ungrounded',
    opinion.checks.some((check) => check.withdrawn !== undefined) && 'a check was withdrawn',
    opinion.notLiteral !== undefined && 'quoted text was not taken literally',
    (weight.kind === 'contradicted' || broken) && 'it did not replay',
    expectationChanged && 'its checks expect something else than the recording did',
  ];
  return surprises.filter((surprise) => typeof surprise === 'string');
}

/**
 * The verdict on one criterion, from all the evidence. The order of the opinions does not matter.
 *
 * @param surprising whether the first agent's opinion needs the second's support. A second agent tests the whole
 * ticket, so it also speaks on criteria that did not call for it; there it matters only if it has a verdict.
 */
export function decide(opinions: readonly Opinion[], surprising: boolean): Ruling {
  const weighed = opinions.map((opinion) => ({ opinion, weight: weigh(opinion) }));
  const firm = weighed.flatMap(({ weight }) => (weight.kind === 'firm' ? [weight] : []));
  const agents = weighed.filter(({ opinion }) => opinion.by !== 'recording');
  const flaky = weighed.some(({ weight }) => weight.kind === 'contradicted' && weight.flaky);
  const sides = sentence(weighed.map(({ opinion, weight }) => account(opinion, weight)).join('; '));
  const disputed: Ruling = { verdict: 'disputed', proof: 'none', flaky, reason: sides };

  if (weighed.some(({ weight }) => weight.kind === 'contradicted')) return disputed;
  const [first] = firm;
  if (!first) {
    if (agents.length > 1 && weighed.some(({ weight }) => weight.kind === 'ungrounded')) return disputed;
    const lead = weighed.find(({ opinion }) => opinion.by === 'agent') ?? weighed[0];
    const cause = !lead ? 'no-verdict' : lead.weight.kind === 'blocked' ? lead.weight.cause : 'ungrounded';
    const reason = lead?.weight.kind === 'blocked' ? lead.opinion.note : sides;
    return { verdict: 'blocked', proof: 'none', flaky, cause, reason: reason || 'Nothing tested it.' };
  }
  if (firm.some(({ verdict }) => verdict !== first.verdict)) return disputed;

  const unsupported = agents.filter(({ weight }) => weight.kind !== 'firm');
  const secondAsked = agents.some(({ opinion }) => opinion.by === 'second');
  if (surprising && secondAsked && unsupported.length > 0) return disputed;
  if (unsupported.some(({ opinion }) => opinion.by === 'agent')) {
    // Nothing backs a recording whose result has changed, nor a second agent where the first had no result.
    if (surprising || secondAsked) return disputed;
  }

  const proof = PROOF_ORDER.find((candidate) => firm.some((weight) => weight.proof === candidate)) ?? first.proof;
  const result = first.verdict === 'pass' ? 'The checks held' : 'A check failed';
  const reason =
    proof === 'judged'
      ? 'This is an opinion on a screenshot; no check proves it.'
      : agents.length === unsupported.length
        ? `${result} in a replay of the recording.`
        : `${result} live, ${first.verdict === 'fail' && proof === 'checked' ? 'and was not replayed' : HOW[proof]}.`;
  const seconded = secondAsked && unsupported.length === 0 ? ' A blind second agent agrees.' : '';
  return { verdict: first.verdict, proof, flaky, reason: reason + seconded };
}

function account(opinion: Opinion, weight: Weight): string {
  const who = WHO[opinion.by];
  switch (weight.kind) {
    case 'firm':
      return `${who} found ${weight.verdict} (${weight.proof})`;
    case 'contradicted':
      return `${who} found ${weight.verdict}, but ${weight.flaky ? 'the result flips between replays' : 'replays give the opposite'}`;
    case 'ungrounded':
      return `${who} said ${opinion.verdict}, which is ungrounded (${weight.why.replace(/\.$/, '')})`;
    case 'blocked':
      return `${who} was blocked (${opinion.note.replace(/\.$/, '') || weight.cause})`;
  }
}

function sentence(text: string): string {
  return text && `${text.charAt(0).toUpperCase()}${text.slice(1)}.`;
}
