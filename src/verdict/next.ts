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

  const entries = recordings === 'ignore' ? undefined : recording?.parts[made('recording')];
  if (recording && entries)
    return { kind: 'recording', criteria: criteriaIn(entries), entries, emulation: recording.emulation };
  if (recordings === 'only') return undefined;

  const share = (kind: AgentPlan['kind'], isNeeded: typeof needsAgent): number[] =>
    evidence.criteria
      .map((_text, index) => index + 1)
      .filter((number) => !attempts.some(({ plan }) => plan.kind === kind && plan.criteria.includes(number)))
      .filter((number) => isNeeded(evidence, number))
      .slice(0, evidence.writesOnce ? undefined : CRITERIA_PER_AGENT);
  const first = firstAgent(evidence, share('agent', needsAgent));
  const doubted = verify && !first ? share('second', needsSecondAgent) : [];
  return doubted.length > 0 ? { kind: 'second', criteria: doubted } : first;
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

function firstAgent({ recording, recordings }: TicketEvidence, criteria: number[]): AgentPlan | undefined {
  const recorded = (recordings === 'ignore' ? [] : (recording?.parts.flat() ?? [])).flatMap((entry) =>
    'check' in entry && criteria.includes(entry.check.criterion)
      ? { criterion: entry.check.criterion, check: describeCheck(entry.check) }
      : [],
  );
  return criteria.length > 0 ? { kind: 'agent', criteria, recorded } : undefined;
}
