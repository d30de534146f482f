import pLimit from 'p-limit';
import { codeOf, EnvironmentError, QaError } from '../errors.js';
import type { Ticket } from '../project/tickets/ticket.js';
import type { RunWriter } from '../run/run-writer.js';
import { OwnersLine } from '../run/scheduling/owns.js';
import { recordingOf, unreadable } from '../run/ticket/recordings.js';
import { testTicket } from '../run/ticket/test-ticket.js';
import type { RunContext } from '../run/run-context.js';
import type { RedisAddress } from './address.js';
import { RedisChannel } from './redis-channel.js';
import type { Notice } from './messages.js';
import { Registry } from './registry.js';
import { Roster } from './roster.js';
import { Submission } from './submission.js';
import { termsOf } from './terms.js';
import { BEAT_MS, briefly, keepBeating, LEASE_MS, orAbort } from './timing.js';

export interface QueueOptions {
  address: RedisAddress;
  /** How long to go on without Redis, or without a worker. */
  patienceMs: number;
  /** Tickets at a time in the whole pool. */
  concurrency?: number;
  maxTokens?: number;
}

/** Gives the tickets whose recordings can be sent to a worker. The others are blocked here, with no attempt. */
async function blockUnreadable(runContext: RunContext, writer: RunWriter, tickets: Ticket[]): Promise<Ticket[]> {
  if (runContext.settings.recordings === 'ignore') return tickets;
  const readable: Ticket[] = [];
  for (const ticket of tickets) {
    if (!((await recordingOf(runContext.project.root, ticket).catch(unreadable)) instanceof QaError)) {
      readable.push(ticket);
      continue;
    }
    const result = await testTicket(runContext, ticket, { admitAgent: () => Promise.resolve(false) });
    if (result) writer.add(result);
    runContext.emit({ type: 'done', id: ticket.id, result });
  }
  return readable;
}

/** Has workers test the tickets. Like `fanOut`, it gives the reason if it left some untested by choice. */
export async function fanOutToQueue(
  runContext: RunContext,
  writer: RunWriter,
  all: Ticket[],
  { address, patienceMs, concurrency = Infinity, maxTokens = Infinity }: QueueOptions,
): Promise<string | undefined> {
  const { config } = runContext.project;
  const { recordings, verify, probe } = runContext.settings;
  const tickets = await blockUnreadable(runContext, writer, all);
  const registry = new Registry(runContext, writer, tickets, maxTokens);
  const { tell } = runContext;
  const roster = new Roster({ place: `${config.baseUrl} at ${address.label}`, patienceMs, tell });

  const channel = await RedisChannel.open(address, config.baseUrl);
  const submission = new Submission(channel, runContext, registry, roster);
  const over = new AbortController();
  const ending = AbortSignal.any([over.signal, runContext.signal]);
  const watch = watchRedis(address, patienceMs, ending, tell);
  const closed = new AbortController();
  const notice: Notice = { runId: runContext.runId, terms: termsOf(config), settings: { recordings, verify, probe } };
  const beat = (): Promise<unknown> => (ending.aborted ? channel.redis.ping() : channel.post(submission.id, notice));
  void keepBeating(() => beat().then(watch.heard), closed.signal);

  const [line, pool] = [new OwnersLine(), pLimit(concurrency)];
  const submitted = tickets.map((ticket) => line.join(ticket.owns, () => pool(() => submission.submit(ticket))));
  void Promise.all(submitted).then(() => over.abort());
  try {
    await orAbort(submission.tend(ending), watch.lost);
  } catch (error) {
    if (error instanceof QaError || codeOf(error)) throw error;
    throw new EnvironmentError(`The queue at ${address.label} failed: ${address.explain(error)}`, "See Redis's log.");
  } finally {
    over.abort();
    // Long enough for workers to run their teardowns, and to say what the stopped tickets had changed.
    await briefly(orAbort(submission.cancel(), watch.lost), 2 * LEASE_MS);
    closed.abort();
    watch.close();
    channel.close();
  }
  runContext.signal.throwIfAborted();
  return registry.overBudget ? `The budget of ${maxTokens} tokens was spent (${registry.spent} used).` : undefined;
}

/** `lost` aborts when Redis is silent for too long, or while the run is ending. It counts beats, as laptops sleep. */
function watchRedis(
  { label }: RedisAddress,
  patienceMs: number,
  ending: AbortSignal,
  tell: (text: string) => void,
): { lost: AbortSignal; heard: () => void; close: () => void } {
  const NOTICED_AT = 3;
  const lost = new AbortController();
  let missed = 0;
  const timer = setInterval(() => {
    if (++missed === NOTICED_AT && !ending.aborted)
      tell(`Redis at ${label} does not answer. Waiting ${patienceMs / 1000} s for it.`);
    if ((missed - NOTICED_AT) * BEAT_MS < (ending.aborted ? BEAT_MS : patienceMs)) return;
    lost.abort(new EnvironmentError(`Redis at ${label} has stopped answering.`, 'Start it, and resume the run.'));
  }, BEAT_MS);
  function heard(): void {
    if (missed >= NOTICED_AT) tell('Redis answers again.');
    missed = 0;
  }
  return { lost: lost.signal, heard, close: () => clearInterval(timer) };
}
