import pLimit from 'p-limit';
import type { Ticket } from '../project/ticket.js';
import { readHistory } from './history.js';
import type { Ledger } from './ledger.js';
import { OwnersLine, owning } from './owns.js';
import { Probes } from './probe.js';
import { recordingOf } from './recordings.js';
import type { Rig } from './rig.js';
import { testTicket } from './test-ticket.js';

export interface PoolOptions {
  concurrency: number;
  maxTokens?: number;
}

/** Signs in, probes, and tests the tickets as a rolling pool. Gives the reason if it left some untested by choice. */
export async function fanOut(
  rig: Rig,
  ledger: Ledger,
  tickets: Ticket[],
  { concurrency, maxTokens = Infinity }: PoolOptions,
): Promise<string | undefined> {
  const { root } = rig.project;
  const history = readHistory(
    root,
    tickets.map(({ id }) => id),
    rig.runId,
  );
  const probes = new Probes(rig, (result) => ledger.addProbe(result));
  const pool = pLimit(concurrency);
  await prepare(rig, tickets, (role) => pool(() => probes.passed(role)));

  let overBudget = false;
  async function test(ticket: Ticket): Promise<void> {
    const admitAgent = async (): Promise<boolean> => {
      if (rig.tokens < maxTokens) await probes.passed(ticket.role);
      overBudget ||= rig.tokens >= maxTokens;
      return !overBudget;
    };
    const onWait = (entry: string): void => rig.emit({ type: 'stage', id: ticket.id, stage: `waiting for ${entry}` });
    try {
      rig.signal.throwIfAborted();
      const result = await owning(root, ticket.owns, { signal: rig.signal, onWait }, () =>
        testTicket(rig, ticket, { past: history.get(ticket.id), admitAgent }),
      );
      if (result) ledger.add(result);
      rig.emit({ type: 'done', id: ticket.id, result });
    } catch (error) {
      rig.halt(error);
    }
  }
  const line = new OwnersLine();
  await Promise.all(tickets.map((ticket) => line.join(ticket.owns, () => pool(() => test(ticket)))));
  rig.signal.throwIfAborted();
  return overBudget ? `The budget of ${maxTokens} tokens was spent (${rig.tokens} used).` : undefined;
}

/** No ticket starts before every role has signed in, and every role that surely needs an agent has passed its probe. */
async function prepare(rig: Rig, tickets: Ticket[], probe: (role: string | undefined) => Promise<void>): Promise<void> {
  const { recordings } = rig.settings;
  const roles = new Map<string | undefined, 'probe' | 'sign in'>();
  for (const ticket of tickets) {
    const recorded = recordings !== 'ignore' && typeof (await recordingOf(rig.project.root, ticket)) === 'object';
    if (recorded) roles.set(ticket.role, roles.get(ticket.role) ?? 'sign in');
    else if (recordings !== 'only') roles.set(ticket.role, 'probe');
  }
  const together = (work: Promise<void>[]): Promise<unknown> =>
    Promise.all(work.map((each) => each.catch((error: unknown) => rig.halt(error)))).then(() =>
      rig.signal.throwIfAborted(),
    );
  await together([...roles.keys()].map((role) => rig.signIn(role)));
  await together([...roles].filter(([, need]) => need === 'probe').map(([role]) => probe(role)));
}
