// Builders of evidence, for tests of verdict/ that need no browser.
import type { Entry } from '../../src/proof/recording/entry.js';
import type { AttemptPlan, AttemptResult, TicketEvidence } from '../../src/verdict/evidence.js';
import { nextAttempt } from '../../src/verdict/next.js';
import { ruleOnTicket } from '../../src/verdict/ticket-ruling.js';

export const EMULATION = { viewport: { width: 800, height: 600 }, locale: 'en', timezone: 'UTC' };

export const goto = (url: string): Entry => ({ step: { action: 'goto', url } });
export const click = (name: string, notes = {}): Entry => ({
  step: { action: 'click', target: [{ role: 'button', name }] },
  ...notes,
});
export const shows = (criterion: number, expected: string): Entry => ({ check: { criterion, kind: 'text', expected } });
export const opens = (criterion: number, title?: string): Entry => ({ case: { criterion, title } });

/** An attempt on a page that shows `words`. An agent gives the verdicts that its checks bear out. */
export function attemptOf(plan: AttemptPlan, entries: readonly Entry[], words: string[], more = {}): AttemptResult {
  const marks = { start: 0, page: 0, step: 0, now: Infinity };
  const checks = entries.flatMap((entry, at) => {
    if (!('check' in entry)) return [];
    const outcome = words.includes(String(entry.check.expected)) ? ('held' as const) : ('failed' as const);
    const afterSteps = entries.slice(0, at).filter((one) => 'step' in one).length;
    return { at, check: entry.check, result: { description: '', expected: '', found: '', outcome }, afterSteps, marks };
  });
  const claims = plan.criteria.map((criterion) => {
    const outcomes = checks.filter(({ check }) => check.criterion === criterion).map(({ result }) => result.outcome);
    const verdict = outcomes.includes('failed') ? 'fail' : outcomes.length > 0 ? 'pass' : 'blocked';
    return { criterion, verdict, note: '' } as const;
  });
  return {
    plan,
    task: 'of' in plan && plan.of ? `${plan.of}/replay` : plan.kind,
    emulation: EMULATION,
    entries,
    steps: entries.flatMap((entry, at) => ('step' in entry ? { at, text: entry.step.action } : [])),
    checks,
    setbacks: [],
    screenshots: [],
    scripted: false,
    events: [],
    conclusion: 'entries' in plan ? undefined : { summary: '', claims },
    ...more,
  };
}

/** Makes the attempts that `nextAttempt` asks for, and rules. */
export function follow(
  count: number,
  make: (plan: AttemptPlan) => AttemptResult,
  known: Partial<TicketEvidence> = {},
  after = {},
) {
  const criteria = Array.from({ length: count }, (_, index) => `Criterion ${index + 1}`);
  let evidence: TicketEvidence = {
    id: 'T',
    criteria,
    fingerprint: 'f',
    recordings: 'prefer',
    verify: true,
    attempts: [],
    ...known,
  };
  for (let plan = nextAttempt(evidence); plan; plan = nextAttempt(evidence))
    evidence = { ...evidence, attempts: [...evidence.attempts, make(plan)], ...after };
  const ruling = ruleOnTicket(evidence);
  return {
    ...ruling,
    plans: evidence.attempts.map(({ plan }) => `${plan.kind} ${plan.criteria.join()}`),
    verdicts: ruling.criteria.map(({ verdict }) => verdict),
    saved: ruling.toRecord && { version: 2 as const, ticket: 'T', title: '', fingerprint: 'f', ...ruling.toRecord },
  };
}

/** Agents take these entries, and every attempt finds these words. */
export const app = (entries: Entry[], words: string[]) => (plan: AttemptPlan) =>
  attemptOf(plan, 'entries' in plan ? plan.entries : entries, words);
