import type { CriterionResult, Opinion } from '../record/schema.js';
import type { TicketEvidence } from './evidence.js';
import { weigh, type Weight } from './weight.js';

export type Ruling = Pick<CriterionResult, 'verdict' | 'proof' | 'reason' | 'cause' | 'flaky'>;

const WHO = { agent: 'the agent', second: 'the second agent', recording: 'the recording' } as const;
const PROOF_ORDER = ['replayed', 'checked', 'judged'] as const;

/**
 * The verdict on one criterion, from all the evidence. The order of the opinions does not matter.
 *
 * @param surprising whether the first agent's opinion needs the second's support.
 */
export function decide(
  opinions: readonly Opinion[],
  surprising: boolean,
  { verify, notRepeated }: Pick<TicketEvidence, 'verify' | 'notRepeated'> = { verify: true },
): Ruling {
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
  // Nothing backs a recording whose result has changed, nor a second agent where the first had no result.
  if ((surprising || secondAsked) && unsupported.some(({ opinion }) => opinion.by === 'agent')) return disputed;

  const lacksSecond =
    surprising && !secondAsked && (verify || agents.some(({ opinion }) => tradedCheckForPicture(opinion)));
  if (lacksSecond && first.verdict === 'pass') {
    return { ...disputed, reason: `${sides} That needs a second opinion, and has none. ${notRepeated ?? ''}`.trim() };
  }

  const proof = PROOF_ORDER.find((candidate) => firm.some((weight) => weight.proof === candidate)) ?? first.proof;
  const [result, was] = first.verdict === 'pass' ? ['The checks held', 'were'] : ['A check failed', 'was'];
  let reason = `${result} live, and ${proof === 'replayed' ? 'again in a replay with no model' : `${was} not replayed`}.`;
  if (proof === 'judged') reason = 'This is an opinion on a screenshot; no check proves it.';
  else if (agents.length === unsupported.length) reason = `${result} in a replay of the recording.`;
  const seconded = secondAsked && unsupported.length === 0 ? ' A blind second agent agrees.' : '';
  const unrepeated = verify && notRepeated && proof === 'checked' ? ` ${notRepeated}` : '';
  return { verdict: first.verdict, proof, flaky, reason: reason + seconded + unrepeated };
}

/** Not even `--no-verify` takes a screenshot in place of a check that failed. */
function tradedCheckForPicture({ judged, checks }: Opinion): boolean {
  return (
    judged !== undefined && checks.some(({ outcome, withdrawn }) => outcome === 'failed' && withdrawn !== undefined)
  );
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
      if (opinion.by === 'second' && /^(model|codex)$/.test(weight.cause))
        return `a second opinion is needed and none could be had (${opinion.note.replace(/\.$/, '')})`;
      return `${who} was blocked (${opinion.note.replace(/\.$/, '') || weight.cause})`;
  }
}

function sentence(text: string): string {
  return text && `${text.charAt(0).toUpperCase()}${text.slice(1)}.`;
}
