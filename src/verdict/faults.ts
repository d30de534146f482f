import type { AttemptResult, Fault } from './evidence.js';
import { outageIn } from './interference.js';
import { opinionOf } from './opinions.js';

const MAX_TRIES = 3;

/** What was seen around an attempt, apart from its steps and checks. */
export interface Circumstances {
  stopped?: boolean;
  browserLost?: boolean;
  /** The machine slept, and the attempt did not simply pass. */
  slept?: boolean;
  setupFailure?: string;
  /** What was thrown. It has a stack if it is our own and not the browser's. */
  error?: { message: string; stack?: string };
  /** Why the agent gave no verdict. */
  agentFault?: Fault;
  /** How the app answered afterwards, if it was asked. */
  login?: 'alive' | 'dead' | 'unreachable';
  /** The ticket ends its login on purpose. */
  testsLogin?: boolean;
}

/** Why nothing in an attempt counts, if that is so. */
export function faultOf({
  stopped,
  browserLost,
  slept,
  setupFailure,
  error,
  agentFault,
  login,
  testsLogin,
}: Circumstances): Fault | undefined {
  if (stopped) return { cause: 'stopped', message: 'The run was stopped.' };
  if (setupFailure) return { cause: 'setup', message: setupFailure };
  if (browserLost) return { cause: 'browser', message: 'The browser crashed.' };
  if (slept) return { cause: 'browser', message: 'The machine slept during the attempt, which cut its waits short.' };
  if (error?.stack) return { cause: 'internal', message: `qa-fanout has a bug: ${error.message}`, stack: error.stack };
  if (error) return { cause: 'browser', message: `The browser failed: ${error.message}` };
  if (agentFault?.cause === 'codex') return agentFault;
  if (login === 'unreachable') return { cause: 'app', message: 'The app stopped answering during the attempt.' };
  if (login === 'dead' && !testsLogin) return { cause: 'login', message: 'The login ended during the attempt.' };
  return agentFault;
}

/** Whether another try may fare better. */
export function isWorthRetrying({ cause }: Fault, tries: number): boolean {
  return tries < MAX_TRIES && (cause === 'login' || cause === 'browser' || cause === 'codex');
}

/** Whether the app's being down or busy cost a criterion its verdict, so that a later try may get one. */
export function metOutage(attempt: AttemptResult, tries: number): boolean {
  if (tries >= MAX_TRIES) return false;
  if (attempt.fault) return attempt.fault.cause === 'app';
  if (!attempt.events.some(outageIn)) return false;
  return attempt.plan.criteria.some((number) => {
    const { verdict, cause = 'agent' } = opinionOf(attempt, number);
    return verdict === 'blocked' && (cause === 'app' || cause === 'agent');
  });
}

/** Whether every criterion passed, so that nobody will want the trace. */
export function isCleanPass(attempt: AttemptResult): boolean {
  return attempt.plan.criteria.every((number) => {
    const { verdict, ungrounded } = opinionOf(attempt, number);
    return verdict === 'pass' && !ungrounded;
  });
}

/** Whether the result could also be the work of a dead login, or of an app that is down. */
export function needsLoginCheck(attempt: AttemptResult): boolean {
  if (attempt.fault?.cause === 'codex') return false;
  const isSoft =
    attempt.checks.some(({ result }) => result.absence) || attempt.conclusion?.claims.some(({ judged }) => judged);
  return isSoft === true || !isCleanPass(attempt);
}
