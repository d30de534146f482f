import { describeCheck } from '../proof/checks/describe.js';
import { criteriaIn } from '../proof/recording/cases.js';
import type { AgentPlan, AttemptPlan, TicketEvidence } from './evidence.js';
import { nextReplay, opinionsOn } from './replays.js';
import { surprisesOn } from './surprises.js';
import { weigh } from './weight.js';

/** An agent's thread has room for only so many, so a longer ticket is shared out. */
const CRITERIA_PER_AGENT = 15;

/** The attempt that a ticket needs now. None: it is time to rule. */
export function nextAttempt(evidence: TicketEvidence): AttemptPlan | undefined {
  const { attempts, recording, recordings, verify, notRepeated } = evidence;
  if (notRepeated) return undefined;
  const made = (kind: AttemptPlan['kind']): number => attempts.filter(({ plan }) => plan.kind === kind).length;

  const latest = attempts.findLast(({ plan }) => plan.kind !== 'replay');
  const replay = latest && nextReplay(evidence, latest);
  if (replay) return replay;

  const parts = recordings === 'ignore' ? [] : (recording?.parts ?? []);
  const entries = parts[made('recording')];
  if (recording && entries)
    return { kind: 'recording', criteria: criteriaIn(entries), entries, emulation: recording.emulation };
  if (recordings === 'only') return undefined;

  const share = (kind: AgentPlan['kind'], isNeeded: typeof needsAgent): number[] =>
    evidence.criteria
      .map((_text, index) => index + 1)
      .filter((number) => !attempts.some(({ plan }) => plan.kind === kind && plan.criteria.includes(number)))
      .filter((number) => isNeeded(evidence, number))
      .slice(0, evidence.writesOnce ? undefined : CRITERIA_PER_AGENT);
  const criteria = share('agent', needsAgent);
  const checks = parts.flat().flatMap((entry) => ('check' in entry ? entry.check : []));
  const recorded = checks
    .filter(({ criterion }) => criteria.includes(criterion))
    .map((check) => ({ criterion: check.criterion, check: describeCheck(check) }));
  if (criteria.length > 0) return { kind: 'agent', criteria, recorded };
  const doubted = verify ? share('second', needsSecondAgent) : [];
  return doubted.length > 0 ? { kind: 'second', criteria: doubted } : undefined;
}

/** Whether a criterion has no recording, or one that broke or changed its verdict. What no agent can help is neither. */
function needsAgent(evidence: TicketEvidence, number: number): boolean {
  const [replayed] = opinionsOn(evidence, number);
  if (!replayed) return true;
  const weight = weigh(replayed.opinion);
  if (weight.kind === 'blocked') return weight.cause === 'step' || weight.cause === 'data';
  return weight.kind !== 'firm' || weight.verdict !== evidence.recording?.criteria[number - 1]?.verdict;
}

function needsSecondAgent(evidence: TicketEvidence, number: number): boolean {
  const first = opinionsOn(evidence, number).find(({ opinion }) => opinion.by === 'agent')?.opinion;
  return (first?.cause ?? 'agent') === 'agent' && surprisesOn(evidence, number).length > 0;
}
