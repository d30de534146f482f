import type { CriterionResult, Finding, Opinion, TicketResult } from '../record/schema.js';
import type { Fault, TicketEvidence } from './evidence.js';
import { findingsOf } from './findings.js';
import { blockedOpinion, casesTried } from './opinions.js';
import { casesToRecord, changedExpectation, proverOf, type RecordedCases } from './recording.js';
import { opinionsOn } from './replays.js';
import { decide } from './ruling.js';
import { simulatedFor } from './simulated.js';
import { pastOf, surprisesOn } from './surprises.js';

export interface TicketRuling {
  criteria: CriterionResult[];
  findings?: Finding[];
  warnings: string[];
  recording: TicketResult['recording'];
  /** What to save as the ticket's recording. */
  toRecord?: RecordedCases;
}

/** The last word on a ticket. Only a person's decision changes it. */
export function ruleOnTicket(evidence: TicketEvidence): TicketRuling {
  const criteria = evidence.criteria.map((text, index) => ruleOnCriterion(evidence, text, index + 1));
  const provers = criteria.map(({ verdict }, index) => proverOf(evidence, index + 1, verdict));
  const toRecord = casesToRecord(evidence, provers);
  const kinds = new Set(evidence.attempts.map(({ plan }) => plan.kind));
  const wasRepaired = criteria.some(({ opinions }, index) => opinions[0]?.by === 'recording' && provers[index]);
  const unchanged = kinds.has('recording') && !kinds.has('agent') ? 'replayed' : 'none';
  const recording = toRecord ? (wasRepaired ? 'repaired' : 'saved') : unchanged;
  const findings = findingsOf(evidence);
  return {
    criteria,
    findings: findings.length > 0 ? findings : undefined,
    warnings: [...criteria.flatMap(warningsOn), ...coverWarnings(evidence)],
    recording,
    toRecord,
  };
}

/** For a probe without an agent, once the product has seen for itself what the criterion says. */
export function ruleOnOwnCheck(text: string): TicketRuling {
  const reason = 'The product checked this itself, with no model.';
  const ruling = { verdict: 'pass', proof: 'checked', reason, flaky: false } as const;
  const criterion = { text, ...ruling, surprises: [], opinions: [], decisions: [], rechecks: [] };
  return { criteria: [criterion], warnings: [], recording: 'none' };
}

function ruleOnCriterion(evidence: TicketEvidence, text: string, number: number): CriterionResult {
  const said = opinionsOn(evidence, number);
  const opinions: Opinion[] = said.map(({ attempt, opinion }) =>
    opinion.checks.length > 0 ? { ...opinion, cases: casesTried(attempt, number) } : opinion,
  );
  if (opinions.length === 0) {
    opinions.push(
      blockedOpinion(evidence.id, evidence.recordings === 'only' ? 'recording' : 'agent', whyUntested(evidence)),
    );
  }
  const surprises = surprisesOn(evidence, number);
  const ruling = decide(opinions, surprises.length > 0, evidence);
  const agent = proverOf(evidence, number, ruling.verdict) ?? said.find(({ opinion }) => opinion.by === 'agent');
  const before = pastOf(evidence, number);
  const shown = ruling.proof === 'none' ? undefined : said.find(({ opinion }) => opinion.verdict === ruling.verdict);
  const own = shown?.attempt.checks.filter((made) => made.check.criterion === number && made.withdrawn === undefined);
  const simulated = shown && own && simulatedFor(shown.attempt.entries, own, ruling.verdict);
  return {
    text,
    ...ruling,
    ...(simulated && { reason: `${ruling.reason} ${simulated}` }),
    surprises,
    opinions,
    decisions: [],
    rechecks: [],
    previous: before && { verdict: before.verdict, decision: before.decision },
    expectationChanged: agent && changedExpectation(evidence, agent.attempt, number),
  };
}

function whyUntested({ id, obstacle, notRepeated, recordings }: TicketEvidence): Fault {
  if (obstacle) return obstacle;
  if (notRepeated || recordings !== 'only') return { cause: 'stopped', message: notRepeated ?? 'Nothing tested it.' };
  return { cause: 'no-recording', message: `It is not in the recording. Test it with \`qa fanout ${id}\`.` };
}

function coverWarnings({ attempts }: TicketEvidence): string[] {
  return [...new Set(attempts.flatMap(({ closedCovers = [] }) => closedCovers))].map(
    (words) => `Something new covered the page, and the replay closed it: ${words}`,
  );
}

function warningsOn({ verdict, previous, expectationChanged }: CriterionResult, index: number): string[] {
  const overturn = previous?.decision?.action === 'overturn' && previous.verdict !== verdict && previous.decision;
  return [
    expectationChanged && `The checks of criterion ${index + 1} expect something else than its recording did.`,
    overturn &&
      `Criterion ${index + 1} is ${verdict}, but in the last run ${overturn.by} decided on ${overturn.verdict}: ${overturn.reason}`,
  ].filter((warning) => typeof warning === 'string');
}
