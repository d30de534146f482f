import { setFlagsFromString } from 'node:v8';
import pLimit from 'p-limit';
import { prepareCodex } from '../../agents/codex.js';
import type { Ticket } from '../../project/tickets/ticket.js';
import { whyUnready } from '../../project/tickets/unready.js';
import { readHistory } from '../ticket/history.js';
import type { RunWriter } from '../run-writer.js';
import { OwnersLine, owning } from './owns.js';
import { SparePlaces } from './spare-places.js';
import { Probes } from '../ticket/probe.js';
import { recordedShare } from '../ticket/recordings.js';
import type { RunContext } from '../run-context.js';
import { testTicket } from '../ticket/test-ticket.js';
import { usersOf } from '../../project/tickets/roles.js';

/** Saves 20 MB in a run that waits for a model, in which no code is hot enough to repay a larger heap or inlining. */
const LEAN_V8 = '--semi-space-growth-factor=1 --no-turbo-inlining';

export interface PoolOptions {
  concurrency: number;
  /** How many pages may be at work, where that is more than one for each ticket at a time. */
  places?: number;
  maxTokens?: number;
  /** Awaited before each ticket. False: the ticket is left untested. */
  mayStart?: () => Promise<boolean>;
}

/** Signs in, probes, and tests the tickets as a rolling pool. Gives the reason if it left some untested by choice. */
export async function fanOut(
  runContext: RunContext,
  writer: RunWriter,
  tickets: Ticket[],
  { concurrency, places = concurrency, maxTokens = Infinity, mayStart }: PoolOptions,
): Promise<string | undefined> {
  const ids = tickets.map(({ id }) => id);
  const history = readHistory(runContext.project.root, ids, runContext.runId);
  const probes = new Probes(runContext, (result) => writer.addProbe(result));
  const pool = pLimit(concurrency);
  runContext.sparePlaces = new SparePlaces(() => places - pool.activeCount);
  await prepare(runContext, tickets, (role) => pool(() => probes.passed(role)));

  let overBudget = false;
  async function test(ticket: Ticket): Promise<void> {
    const admitAgent = async (): Promise<boolean> => {
      if (runContext.tokens < maxTokens) await probes.passed(ticket.role);
      overBudget ||= runContext.tokens >= maxTokens;
      return !overBudget;
    };
    try {
      // A ticket that no agent will see must not use up a client's request for one.
      if (mayStart && !whyUnready(ticket) && !(await mayStart())) return;
      runContext.signal.throwIfAborted();
      const result = await owning(runContext, ticket, () =>
        testTicket(runContext, ticket, { past: history.get(ticket.id), admitAgent }),
      );
      if (result) writer.add(result);
      runContext.emit({ type: 'done', id: ticket.id, result });
    } catch (error) {
      runContext.halt(error);
    }
  }
  const line = new OwnersLine();
  await Promise.all(tickets.map((ticket) => line.join(ticket.owns, () => pool(() => test(ticket)))));
  runContext.signal.throwIfAborted();
  return overBudget ? `The budget of ${maxTokens} tokens was spent (${runContext.tokens} used).` : undefined;
}

/** No ticket starts before every role has signed in, and every role that surely needs an agent has passed its probe. */
async function prepare(
  runContext: RunContext,
  tickets: Ticket[],
  probe: (role: string | undefined) => Promise<void>,
): Promise<void> {
  const { recordings } = runContext.settings;
  const roles = new Map<string | undefined, 'probe' | 'sign in'>();
  for (const ticket of tickets.filter((one) => !whyUnready(one))) {
    const share = recordings === 'ignore' ? 'none' : await recordedShare(runContext.project.root, ticket);
    if (share !== 'all' && recordings !== 'only') roles.set(ticket.role, 'probe');
    else if (share !== 'none') roles.set(ticket.role, roles.get(ticket.role) ?? 'sign in');
    const others = roles.has(ticket.role) ? usersOf(ticket, runContext.project.config) : [];
    for (const { login } of others) if (login && !roles.has(login)) roles.set(login, 'sign in');
  }
  if ([...roles.values()].includes('probe')) {
    setFlagsFromString(LEAN_V8);
    if (!runContext.settings.client) void prepareCodex(runContext.project);
  }
  const together = (work: Promise<void>[]): Promise<unknown> =>
    Promise.all(work.map((each) => each.catch((error: unknown) => runContext.halt(error)))).then(() =>
      runContext.signal.throwIfAborted(),
    );
  await together([...roles.keys()].map((role) => runContext.signIn(role)));
  await together([...roles].filter(([, need]) => need === 'probe').map(([role]) => probe(role)));
}
