import { existsSync, mkdirSync } from 'node:fs';
import path from 'node:path';
import type { Visit } from '../auth/logins.js';
import { resolveEmulation } from '../browser/emulation.js';
import type { Emulation, Guarded, Happening } from '../browser/guarded.js';
import { codeOf, messageOf, QaError } from '../errors.js';
import { Stage } from '../proof/stage.js';
import { builtInVariables, type Variables } from '../proof/variables.js';
import type { Attempt } from '../record/schema.js';
import { NO_USAGE } from '../record/totals.js';
import { setUp, tearDown } from './hooks.js';
import type { Fault, Trial } from './trial.js';

const MAX_TRIES = 3;
const MAX_LISTED = 30;
const PASSING: Fault['cause'][] = ['login', 'browser', 'codex'];

export interface AttemptPlan {
  kind: Attempt['kind'];
  /** Names the attempt, and with that its folders. Called again for a retry. */
  name: () => string;
  emulation: Emulation;
}

/** A signed-in, guarded browser between a ticket's setup and teardown. */
export interface Scene {
  record: Attempt;
  guarded: Guarded;
  stage: Stage;
  variables: Variables;
  /** Where the context's log stood before the first step. */
  logStart: number;
  /** Aborts when the run stops or the browser is lost. */
  signal: AbortSignal;
}

export interface Played<T> {
  value: T;
  passed: boolean;
  /** The result could also be the work of a dead login or of an app that is down. */
  doubtful: boolean;
  /** A mishap that says nothing about the ticket. */
  voidedBy?: Fault;
}

export type Attempted<T> = { record: Attempt } & ({ value: T } | { fault: Fault });

/**
 * Plays something out in a fresh context. A dead login, a lost browser or a crash of Codex voids the attempt, which is
 * then made again if that is safe. Throws only when the whole run is ending.
 */
export async function attempt<T>(
  trial: Trial,
  plan: AttemptPlan,
  play: (scene: Scene) => Promise<Played<T>>,
): Promise<Attempted<T>> {
  let alone = false;
  for (let tries = 1; ; tries++) {
    const result: Attempted<T> = await trial.rig.turnstile.pass(alone, () => attemptOnce(trial, plan, play));
    if (!('fault' in result)) return result;
    trial.rig.signal.throwIfAborted();
    const { cause, message }: Fault = result.fault;
    if (!PASSING.includes(cause) || tries === MAX_TRIES) return result;
    if (!trial.mayRepeat) {
      return { record: result.record, fault: { cause, message: `${message} ${notRepeated(trial)}` } };
    }
    alone = cause === 'login';
    trial.rig.emit({ type: 'notice', text: `${trial.ticket.id}: ${message} Trying again.` });
  }
}

/** Why a ticket that has changed data gets no further attempt. */
export function notRepeated({ attempts, teardownFailed }: Trial): string {
  const writes = attempts.flatMap((made) => made.writes).map(({ method, url }) => `${method} ${url}`);
  const changed = writes.length > 0 ? `has changed data (${writes.join(', ')})` : 'may have changed data';
  return `It is not repeated: it ${changed}, and ${teardownFailed ? 'its teardown failed' : 'the ticket has no setup'}.`;
}

async function attemptOnce<T>(
  trial: Trial,
  plan: AttemptPlan,
  play: (scene: Scene) => Promise<Played<T>>,
): Promise<Attempted<T>> {
  trial.rig.signal.throwIfAborted();
  const startedAt = new Date();
  const record = blankAttempt(plan.name(), plan.kind, startedAt);
  trial.attempts.push(record);
  const { variables, failure } = await setUp(trial, builtInVariables(resolveEmulation(plan.emulation).timezone));
  try {
    const result = failure
      ? { fault: { cause: 'setup', message: failure } as const }
      : await inBrowser(trial, plan, record, variables, play);
    if ('fault' in result) record.fault = result.fault;
    return { record, ...result };
  } finally {
    await tearDown(trial, variables);
    record.seconds = (Date.now() - startedAt.getTime()) / 1000;
  }
}

async function inBrowser<T>(
  trial: Trial,
  plan: AttemptPlan,
  record: Attempt,
  variables: Variables,
  play: (scene: Scene) => Promise<Played<T>>,
): Promise<{ value: T } | { fault: Fault }> {
  const { rig, ticket } = trial;
  const { allow, drop, logout } = rig.project.config.guard;
  // Without a setup, a replay never writes: it would be doing a second time what may be done once.
  const mayWrite = ticket.changes.length > 0 && (plan.kind === 'agent' || plan.kind === 'second' || ticket.setup);
  const policy = {
    writes: mayWrite ? (ticket.writes ?? 'any') : 'none',
    testsLogin: ticket.testsLogin,
    allow,
    drop,
    logout,
  } as const;

  let visit: Visit | undefined;
  let logStart = 0;
  let passed = false;
  try {
    visit = await rig.logins.open(ticket.role, { emulation: plan.emulation, policy, trace: true });
    const { guarded, page } = visit;
    logStart = guarded.log.length;
    guarded.onWrite(() => trial.noteWrite());
    const screenshotPath = screenshotPaths(path.join(rig.dir, 'screenshots', record.task));
    const stage = await Stage.open(guarded, page, {
      checkMs: rig.timeouts.checkMs,
      variables,
      redactor: rig.redactor,
      screenshotPath,
    });
    const signal = AbortSignal.any([rig.signal, guarded.lost]);

    const played = await play({ record, guarded, stage, variables, logStart, signal });
    record.finalUrl = rig.redactor.redact(stage.page.url());
    signal.throwIfAborted();
    const fault = played.voidedBy ?? (played.doubtful ? await environmentFault(trial, visit) : undefined);
    signal.throwIfAborted();
    passed = played.passed && !fault;
    return fault ? { fault } : { value: played.value };
  } catch (error) {
    if (rig.signal.aborted) return { fault: { cause: 'stopped', message: 'The run was stopped.' } };
    if (visit?.guarded.lost.aborted) return { fault: { cause: 'browser', message: 'The browser crashed.' } };
    // No login, no browser or no disk: the next ticket would fare no better.
    if (error instanceof QaError || codeOf(error) === 'ENOSPC') throw error;
    return {
      fault: {
        cause: 'browser',
        message: `The browser failed: ${rig.redactor.redact(messageOf(error)).split('\n')[0]}`,
      },
    };
  } finally {
    if (visit) await leave(trial, visit, record, { logStart, passed });
  }
}

async function environmentFault({ ticket }: Trial, visit: Visit): Promise<Fault | undefined> {
  const state = await visit.check();
  if (state === 'unreachable') return { cause: 'app', message: 'The app stopped answering during the attempt.' };
  // A ticket that tests login ends its own on purpose.
  if (state === 'dead' && !ticket.testsLogin) return { cause: 'login', message: 'The login ended during the attempt.' };
  return undefined;
}

async function leave(
  trial: Trial,
  visit: Visit,
  record: Attempt,
  end: { logStart: number; passed: boolean },
): Promise<void> {
  const trace = end.passed ? undefined : path.join(trial.rig.dir, 'traces', record.task, 'trace.zip');
  await visit.close(trace);
  if (trace && existsSync(trace)) record.trace = trial.relative(trace);
  Object.assign(record, trafficOf(visit.guarded.log.slice(end.logStart)));
}

function trafficOf(
  log: readonly Happening[],
): Pick<Attempt, 'consoleErrors' | 'networkErrors' | 'writes' | 'refusals'> {
  const listed = (lines: string[]): string[] => [...new Set(lines)].slice(0, MAX_LISTED);
  const refusals = log.filter((event) => event.type === 'refusal').map(({ type: _type, ...refusal }) => refusal);
  return {
    consoleErrors: listed(log.filter((event) => event.type === 'consoleError').map(({ text }) => text)),
    networkErrors: listed(
      log.flatMap((event) => {
        if (event.type === 'requestFailed') return `${event.method} ${event.url}: ${event.error}`;
        return event.type === 'response' && event.status >= 400 ? `${event.method} ${event.url}: ${event.status}` : [];
      }),
    ),
    writes: log.filter((event) => event.type === 'write').map(({ method, url }) => ({ method, url })),
    refusals: [...new Map(refusals.map((refusal) => [`${refusal.reason} ${refusal.rule}`, refusal])).values()],
  };
}

function screenshotPaths(dir: string): () => string {
  let count = 0;
  return () => {
    mkdirSync(dir, { recursive: true });
    return path.join(dir, `${String(++count).padStart(2, '0')}.jpg`);
  };
}

function blankAttempt(task: string, kind: Attempt['kind'], startedAt: Date): Attempt {
  const empty = { steps: [], screenshots: [], consoleErrors: [], networkErrors: [], writes: [], refusals: [] };
  return { task, kind, startedAt: startedAt.toISOString(), seconds: 0, usage: NO_USAGE, summary: '', ...empty };
}
