import { UsageError } from '../../errors.js';
import type { Ticket } from '../../project/tickets/ticket.js';
import { whyUnready } from '../../project/tickets/unready.js';
import type { TicketResult, Past } from '../../record/schema.js';
import type { AttemptPlan, TicketEvidence } from '../../verdict/evidence.js';
import { nextAttempt } from '../../verdict/next.js';
import { ruleOnTicket, type TicketRuling } from '../../verdict/ticket-ruling.js';
import type { Actor } from '../attempt/actor.js';
import { agentActor } from '../attempt/agent-actor.js';
import { runAttempt } from '../attempt/attempt.js';
import { tearDown } from '../attempt/hooks.js';
import { recordingActor } from '../attempt/recording-actor.js';
import type { RunContext } from '../run-context.js';
import { endAwaiting, takeUpAwaiting, whileAwaiting } from './awaiting.js';
import { recordingOf, saveRecording, unreadable } from './recordings.js';
import { blockedResult, resultOf, startingEvidence } from './result.js';
import { TicketRun } from './ticket-run.js';

export interface TicketOptions {
  past?: Past;
  /** Awaited before the ticket's first agent starts. False: no agent may start, and the ticket gets no result. */
  admitAgent: () => Promise<boolean>;
  /** Told of each change to the ticket's checkpoint. */
  onNote?: TicketRun['checkpoint']['onNote'];
}

/**
 * Takes one ticket from its recording or an agent to its verdicts. A fault that ends the run halts it; the ticket then
 * has no result, unless it changed data that a person must hear of.
 */
export async function testTicket(
  runContext: RunContext,
  ticket: Ticket,
  options: TicketOptions,
): Promise<TicketResult | undefined> {
  const ticketRun = new TicketRun(runContext, ticket);
  ticketRun.checkpoint.onNote = options.onNote;
  const { past } = options;
  try {
    const { owesTeardown } = ticketRun.checkpoint.notes;
    if (owesTeardown) await tearDown(ticketRun, owesTeardown);
    const unready = whyUnready(ticket);
    if (unready) return blockedResult(ticketRun, past, { cause: 'no-criteria', message: unready });
    if (ticketRun.notRepeated)
      return blockedResult(ticketRun, past, { cause: 'stopped', message: 'An earlier attempt was cut off.' });
    const ruling = await attemptAndRule(ticketRun, options);
    await Promise.all(ticketRun.closing);
    return ruling && resultOf(ticketRun, ruling, past);
  } catch (error) {
    runContext.halt(error);
    await Promise.all(ticketRun.closing);
    if (!ticketRun.notRepeated && !ticketRun.teardownFailed) return undefined;
    return blockedResult(ticketRun, past, { cause: 'stopped', message: 'The run was stopped.' });
  }
}

async function attemptAndRule(
  ticketRun: TicketRun,
  { past, admitAgent }: TicketOptions,
): Promise<TicketRuling | undefined> {
  let evidence = { ...startingEvidence(ticketRun, past), ...(await recordingEvidence(ticketRun)) };
  evidence = { ...evidence, attempts: takeUpAwaiting(ticketRun), notRepeated: ticketRun.notRepeated };
  ticketRun.recordingLeavesData = evidence.recording?.leavesData ?? false;
  for (let plan = nextAttempt(evidence); plan; plan = nextAttempt(evidence)) {
    if (plan.kind === 'agent' && !(await admitAgent())) return undefined;
    const attempt = await whileAwaiting(ticketRun, evidence, () =>
      runAttempt(ticketRun, plan, actorFor(ticketRun, plan)),
    );
    evidence = { ...evidence, attempts: [...evidence.attempts, attempt], notRepeated: ticketRun.notRepeated };
  }
  const ruling = ruleOnTicket(evidence);
  if (ruling.toRecord) await saveRecording(ticketRun, ruling.toRecord);
  else if (evidence.verify && evidence.notRepeated && !ticketRun.teardownFailed)
    ticketRun.warn(
      'It changed data, so it was not replayed or recorded. If it may do that again, add `repeatable: true`.',
    );
  endAwaiting(ticketRun, evidence);
  return ruling;
}

function actorFor(ticketRun: TicketRun, plan: AttemptPlan): Actor {
  if (!('entries' in plan)) return agentActor(ticketRun, plan);
  // Each case is pictured once: by the recording's attempt, or by the replay of the agent's.
  const isPictured = ticketRun.attempts.some(({ task, kind }) => task === plan.of && kind === 'recording');
  const isRepeat = ticketRun.attempts.some(({ task }) => task.startsWith(`${plan.of}/`));
  return recordingActor(ticketRun, plan.entries, {
    screenshots: isPictured ? 'failed' : 'steps',
    baseline: plan.kind === 'replay',
    // A replay that is to settle a difference gets the plainest conditions.
    sideBySide: !isPictured && !isRepeat && !ticketRun.runContext.settings.headed,
  });
}

async function recordingEvidence({
  runContext,
  ticket,
}: TicketRun): Promise<Partial<Pick<TicketEvidence, 'recording' | 'obstacle' | 'recordings'>>> {
  const { recordings, recordingsRoot = runContext.project.root } = runContext.settings;
  const found = await recordingOf(recordingsRoot, ticket).catch((error: unknown) => {
    return recordings === 'ignore' ? undefined : unreadable(error);
  });
  // No agent is asked either: its recording would replace a file that somebody has still to merge.
  if (found instanceof UsageError)
    return { recordings: 'only', obstacle: { cause: 'no-recording', message: `${found.message} ${found.remedy}` } };
  if (typeof found === 'object') return { recording: found };
  if (recordings !== 'only') return {};
  const why = found ? 'The ticket was edited after it was recorded.' : 'The ticket has no recording.';
  return { obstacle: { cause: 'no-recording', message: `${why} Make one with \`qa fanout ${ticket.id}\`.` } };
}
