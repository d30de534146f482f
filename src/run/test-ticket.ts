import { fingerprint } from '../project/fingerprint.js';
import type { Ticket } from '../project/ticket.js';
import { describeCheck } from '../proof/describe.js';
import type { Recording } from '../proof/recording.js';
import type { CriterionResult, Opinion, TicketResult } from '../record/schema.js';
import { askAgent, type Testimony } from './agent-attempt.js';
import { notRepeated } from './attempt.js';
import { surprisesOf, weigh, type Background } from './decide.js';
import type { Past } from './history.js';
import { tearDown } from './hooks.js';
import { changedExpectation, playRecording, provenTestimony, recordingOf, saveRecording } from './recordings.js';
import { blockedResult, criteriaOf, pastOf, resultOf } from './result.js';
import { reverify } from './reverify.js';
import type { Rig } from './rig.js';
import { Trial } from './trial.js';

export interface TicketOptions {
  past?: Past;
  /** Awaited before the ticket's first agent starts. False: no agent may start, and the ticket gets no result. */
  admitAgent: () => Promise<boolean>;
  /** Told of each change to the ticket's slate. */
  onNote?: Trial['slate']['onNote'];
}

type Ruled = { criteria: CriterionResult[]; recording: TicketResult['recording'] };

/**
 * Takes one ticket from its recording or an agent to its verdicts. A fault that ends the run halts the rig; the ticket
 * then has no result, unless it changed data that a person must hear of.
 */
export async function testTicket(rig: Rig, ticket: Ticket, options: TicketOptions): Promise<TicketResult | undefined> {
  const trial = new Trial(rig, ticket);
  trial.slate.onNote = options.onNote;
  const { past } = options;
  try {
    const { owesTeardown } = trial.slate.notes;
    if (owesTeardown) await tearDown(trial, owesTeardown);
    if (!trial.mayRepeat) {
      return blockedResult(trial, past, {
        cause: 'stopped',
        message: `An earlier attempt was cut off. ${notRepeated(trial)}`,
      });
    }
    const ruled = await rule(trial, options);
    await Promise.all(trial.closing);
    return ruled && resultOf(trial, past, ruled.criteria, ruled.recording);
  } catch (error) {
    rig.halt(error);
    await Promise.all(trial.closing);
    if (trial.mayRepeat && !trial.teardownFailed) return undefined;
    return blockedResult(trial, past, { cause: 'stopped', message: `The run was stopped. ${notRepeated(trial)}` });
  }
}

async function rule(trial: Trial, { past, admitAgent }: TicketOptions): Promise<Ruled | undefined> {
  const { rig, ticket } = trial;
  const { recordings, recordingsRoot = rig.project.root } = rig.settings;
  const found = await recordingOf(recordingsRoot, ticket).catch((error: unknown) => {
    if (recordings !== 'ignore') throw error;
    return undefined;
  });
  const recording = found === 'outdated' ? undefined : found;
  if (recordings === 'only' && !recording) {
    const why = found ? 'The ticket was edited after it was recorded.' : 'The ticket has no recording.';
    const message = `${why} Make one with \`qa fanout ${ticket.id}\`.`;
    return {
      criteria: blockedResult(trial, undefined, { cause: 'no-recording', message }).criteria,
      recording: 'none',
    };
  }

  let replayed: Opinion[] | undefined;
  if (recording && recordings !== 'ignore') {
    replayed = await playRecording(trial, recording);
    const needsAgent = replayed.some((opinion, index) => hasMoved(opinion, recording, index));
    if (recordings === 'only' || !needsAgent || !trial.mayRepeat) {
      return { criteria: criteriaOf(trial, past, [replayed]), recording: 'replayed' };
    }
  }
  if (!(await admitAgent())) return undefined;
  return ruleByAgents(trial, past, recording, replayed);
}

/** Whether a recording's replay broke or changed its verdict. What no agent can help is neither. */
function hasMoved(opinion: Opinion, recording: Recording, index: number): boolean {
  const weight = weigh(opinion);
  if (weight.kind === 'blocked') return weight.cause === 'step';
  return weight.kind !== 'firm' || weight.verdict !== recording.criteria[index]?.verdict;
}

async function ruleByAgents(
  trial: Trial,
  past: Past | undefined,
  recording: Recording | undefined,
  replayed: Opinion[] | undefined,
): Promise<Ruled> {
  const { verify } = trial.rig.settings;
  const hear = async (testimony: Promise<Testimony>): Promise<Testimony> =>
    verify ? reverify(trial, await testimony) : testimony;
  const repairing = replayed && recording;
  const recorded = repairing?.entries.flatMap((entry) =>
    'check' in entry ? { criterion: entry.check.criterion, check: describeCheck(entry.check) } : [],
  );

  const first = await hear(askAgent(trial, 'agent', recorded));
  const surprises = first.opinions.map((opinion, index) => {
    const expectationChanged =
      repairing && changedExpectation(repairing, first.journal.entries, index + 1) !== undefined;
    const reasons = surprisesOf(opinion, { ...backgroundOf(trial, past, index), expectationChanged });
    const then = repairing?.criteria[index]?.verdict;
    const now = replayed?.[index]?.verdict;
    return now !== 'blocked' && now !== then ? [...reasons, `the recording had ${then}`] : reasons;
  });
  const wantsSecond =
    verify &&
    first.opinions.some((opinion, index) => surprises[index]?.length && (opinion.cause ?? 'agent') === 'agent');
  const testimonies = wantsSecond && trial.mayRepeat ? [first, await hear(askAgent(trial, 'second'))] : [first];

  const rounds = [...(replayed ? [replayed] : []), ...testimonies.map(({ opinions }) => opinions)];
  const criteria = criteriaOf(trial, past, rounds, surprises);
  const proven = provenTestimony(testimonies, criteria);
  for (const [index, criterion] of criteria.entries()) {
    if (verify && !trial.mayRepeat && criterion.proof === 'checked') criterion.reason += ` ${notRepeated(trial)}`;
    criterion.expectationChanged =
      recording && changedExpectation(recording, (proven ?? first).journal.entries, index + 1);
    if (criterion.expectationChanged)
      trial.warn(`The checks of criterion ${index + 1} expect something else than its recording did.`);
  }
  if (!proven) return { criteria, recording: 'none' };
  await saveRecording(trial, proven);
  return { criteria, recording: repairing ? 'repaired' : 'saved' };
}

function backgroundOf(trial: Trial, past: Past | undefined, index: number): Background {
  const { ticket } = trial;
  const before = pastOf(trial, past, index);
  const verified =
    past?.fingerprint === fingerprint(ticket) && (before?.proof === 'replayed' || before?.proof === 'human');
  return {
    previous: before && { verdict: before.verdict, verified },
    expected: Array.isArray(ticket.expect) ? ticket.expect[index] : ticket.expect,
  };
}
