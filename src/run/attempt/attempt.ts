import { existsSync } from 'node:fs';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { timeAsleep } from '../../awake-clock.js';
import type { Policy } from '../../browser/guarded.js';
import { codeOf, isBug, messageOf, QaError } from '../../errors.js';
import { mayRepeat } from '../../project/tickets/ticket.js';
import { builtInVariables, type Variables } from '../../proof/text/variables.js';
import type { ActorResult, AttemptPlan, AttemptResult } from '../../verdict/evidence.js';
import {
  type Circumstances,
  faultOf,
  isCleanPass,
  isWorthRetrying,
  metOutage,
  needsLoginCheck,
} from '../../verdict/faults.js';
import type { TicketRun } from '../ticket/ticket-run.js';
import type { Actor } from './actor.js';
import { AttemptBrowsers } from './browsers.js';
import { setUp, tearDown } from './hooks.js';
import { keepAttempt, type FinishedAttempt } from './keep.js';
import { simulationOf } from '../../proof/simulation/simulation.js';
import { beginMail } from './mail.js';
import { visitAsUsers } from './users.js';
import type { Mailbox } from '../../mail/mailbox.js';

const NOTHING_DONE: ActorResult = {
  entries: [],
  steps: [],
  checks: [],
  setbacks: [],
  screenshots: [],
  scripted: false,
};

/**
 * Has an actor carry out a plan in a fresh context, and gives the evidence. A dead login, a lost browser or a crash of
 * Codex voids the attempt, which is then made again if that is safe. Throws only when the whole run is ending.
 */
export async function runAttempt(ticketRun: TicketRun, plan: AttemptPlan, actor: Actor): Promise<AttemptResult> {
  const { runContext, ticket } = ticketRun;
  runContext.emit({ type: 'stage', id: ticket.id, stage: plan.kind === 'second' ? 'second agent' : plan.kind });
  let alone = false;
  for (let tries = 1; ; tries++) {
    const result: AttemptResult = await runContext.attemptLock.run(alone, () => tryOnce(ticketRun, plan, actor));
    const { fault } = result;
    if (await isBackAfterOutage(ticketRun, result, tries)) {
      const why = fault?.message ?? 'The app could not serve a request.';
      runContext.tell(`${ticket.id}: ${why} Trying again.`);
      continue;
    }
    if (!fault) return result;
    runContext.signal.throwIfAborted();
    if (!isWorthRetrying(fault, tries)) return result;
    const { notRepeated } = ticketRun;
    if (notRepeated) return { ...result, fault: { ...fault, message: `${fault.message} ${notRepeated}` } };
    alone = fault.cause === 'login';
    runContext.tell(`${ticket.id}: ${fault.message} Trying again.`);
  }
}

/** If an outage spoilt an attempt that is safe to repeat, waits for it to pass. */
async function isBackAfterOutage(ticketRun: TicketRun, result: AttemptResult, tries: number): Promise<boolean> {
  const { runContext, ticket } = ticketRun;
  if (ticketRun.notRepeated) return false;
  if (result.fault?.cause === 'setup') return tries === 1 && runContext.waitForApp(ticket.role);
  if (!metOutage(result, tries)) return false;
  // Only a part of the app may be down, which no look at one page would show. So the second pause is a long one.
  const share = tries === 1 ? 1 / 30 : 1 / 4;
  await sleep(runContext.project.config.timeouts.outage * 1000 * share, undefined, { signal: runContext.signal });
  // A role's next attempt begins with that wait.
  if (!ticket.role) await runContext.waitForApp(undefined);
  return true;
}

async function tryOnce(ticketRun: TicketRun, plan: AttemptPlan, actor: Actor): Promise<AttemptResult> {
  ticketRun.runContext.signal.throwIfAborted();
  const startedAt = new Date();
  const emulation = 'emulation' in plan ? plan.emulation : ticketRun.emulation;
  const task = ticketRun.nextTask('of' in plan ? plan.of : undefined);
  const blank: AttemptResult = { ...NOTHING_DONE, plan, task, emulation, events: [] };
  const builtIn = builtInVariables(emulation.timezone);
  const mail = await beginMail(ticketRun, builtIn.unique);
  const { variables, failure } = await setUp(ticketRun, { ...builtIn, ...mail.variables });
  let finished: FinishedAttempt;
  try {
    finished = failure
      ? { result: { ...blank, fault: faultOf({ setupFailure: failure }) } }
      : await inBrowser(ticketRun, blank, variables, actor, mail.open(variables));
  } finally {
    await tearDown(ticketRun, variables);
  }
  const kept = keepAttempt(ticketRun, { ...finished, variables }, startedAt);
  if (finished.fatal) throw finished.fatal;
  return kept;
}

async function inBrowser(
  ticketRun: TicketRun,
  blank: AttemptResult,
  variables: Variables,
  actor: Actor,
  mailbox: Mailbox | undefined,
): Promise<FinishedAttempt> {
  const { runContext, ticket } = ticketRun;
  const { plan, task, emulation } = blank;
  const { redactor, dir } = runContext;
  const seen: Circumstances = { testsLogin: ticket.testsLogin };
  const asleep = timeAsleep();
  let result = blank;
  const { checkMs } = runContext.timeouts;
  const options = { checkMs, variables, redactor, mailbox, signal: runContext.signal };
  const browsers = new AttemptBrowsers(path.join(dir, 'screenshots', task), options);
  let firstEvent: number | undefined;
  let fatal: Error | undefined;
  try {
    const visitPlan = { emulation, policy: policyFor(ticketRun, plan), trace: true };
    const { visit, session } = await browsers.add(
      await runContext.despiteOutage(() => visitAsUsers(ticketRun, visitPlan)),
    );
    const { guarded } = visit;
    firstEvent = session.marks.start;
    const signal = AbortSignal.any([runContext.signal, guarded.lost]);
    const done = await actor({ task, guarded, session, browsers, variables, signal });
    result = { ...blank, ...done, events: browsers.joinLogs().events };
    if (!signal.aborted && !browsers.isLost && needsLoginCheck(result)) {
      await simulationOf(browsers.last!.session).end({ drop: true });
      seen.login = await browsers.last!.visit.check();
    }
  } catch (error) {
    const isCutOff = runContext.signal.aborted || browsers.isLost;
    // No login, no browser or no disk: the next ticket would fare no better.
    if (!isCutOff && (error instanceof QaError || codeOf(error) === 'ENOSPC')) fatal = error as Error;
    seen.error = {
      message: messageOf(error).split('\n')[0]!,
      stack: isFromBrowser(error) ? undefined : (error as Error).stack,
    };
  }
  const ending = {
    stopped: runContext.signal.aborted || Boolean(fatal),
    browserLost: browsers.isLost,
    slept: timeAsleep() > asleep && !isCleanPass(result),
    agentFault: result.fault,
  };
  result = { ...result, fault: faultOf({ ...seen, ...ending }) };
  if (!browsers.last) return { result, fatal };

  const finalUrl = browsers.last.session.page.url();
  const trace = isCleanPass(result) ? undefined : path.join(dir, 'traces', task, 'trace.zip');
  await browsers.close(trace);
  return {
    result: { ...result, events: browsers.joinLogs().events },
    firstEvent,
    finalUrl,
    trace: trace && existsSync(trace) ? trace : undefined,
    fatal,
  };
}

/** Playwright names the call that failed, as in "page.goto: …", and a session says that it is the page that failed. */
function isFromBrowser(error: unknown): boolean {
  return !isBug(error) && /^\w+\.\w+: |\b(page|browser|target|context)\b/i.test(messageOf(error));
}

function policyFor({ runContext, ticket }: TicketRun, { kind }: AttemptPlan): Omit<Policy, 'loginOrigins'> {
  const { allow, drop, logout } = runContext.project.config.guard;
  // Unless the ticket may be repeated, a replay never writes: it would be doing a second time what may be done once.
  const mayWrite = ticket.changes.length > 0 && (kind === 'agent' || kind === 'second' || mayRepeat(ticket));
  return { writes: mayWrite ? (ticket.writes ?? 'any') : 'none', testsLogin: ticket.testsLogin, allow, drop, logout };
}
