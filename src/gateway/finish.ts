import { conclude, type Finish } from '../verdict/claims.js';
import type { Fault } from '../verdict/evidence.js';
import { shareFailedChecks } from '../verdict/shared-checks.js';
import type { ToolContext } from './tool-context.js';
import type { Reply } from './tool.js';

const refusal = (objections: string[]): Reply => ({ text: `Refused:\n- ${objections.join('\n- ')}`, isError: true });

/** Takes an agent's verdicts, with those that it gave earlier, or says why not. */
export function finish(context: ToolContext, input: Finish, cutOff?: Fault): Reply {
  const { assignment, evidence, guarded, budget, recorder, unfinished } = context;
  const earlier = evidence.finished?.criteria.filter(
    (one) => !input.criteria.some(({ criterion }) => criterion === one.criterion),
  );
  const withdrawals = [...(evidence.finished?.withdraw ?? []), ...(input.withdraw ?? [])];
  const withdraw = [...new Map(withdrawals.map((one) => [one.check, one])).values()];
  const all = { ...input, criteria: [...(earlier ?? []), ...input.criteria], withdraw };
  const shown = shareFailedChecks(evidence, all, assignment.criteria.length);
  if (typeof shown === 'string') return refusal([shown]);
  const outcome = conclude(all, assignment, {
    ...evidence,
    ...shown,
    events: guarded.log,
    labels: recorder.baseline.labels,
    warned: evidence.warned || cutOff !== undefined,
    cutOff: cutOff ?? (budget.spent ? { cause: 'timeout', message: budget.spent } : undefined),
  });
  const early = cutOff || budget.spent ? [] : unfinished.objectionsTo(input);
  if ('objections' in outcome) {
    evidence.warned ||= outcome.ungrounded;
    return refusal([...outcome.objections, ...early]);
  }
  if (early.length > 0) return refusal(early);
  if (input.more) {
    evidence.checks = outcome.checks.slice(0, evidence.checks.length);
    evidence.finished = all;
    return { text: 'These verdicts are kept. Go on with the rest.' };
  }
  Object.assign(evidence, shown, outcome);
  const changed = outcome.conclusion.claims.flatMap(({ criterion, interference }) =>
    interference ? [`Criterion ${criterion} is recorded as blocked. ${interference.message}`] : [],
  );
  return { text: ['Accepted.', ...changed].join('\n') };
}
