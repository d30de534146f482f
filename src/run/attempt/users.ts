import path from 'node:path';
import type { Visit, VisitPlan } from '../../auth/visit.js';
import { severalUsers } from '../../browser/several-users.js';
import { usersOf } from '../../project/tickets/roles.js';
import type { TicketRun } from '../ticket/ticket-run.js';

/** Opens a context for each of a ticket's users, all under the same rules, and gives them as one visit. */
export async function visitAsUsers(ticketRun: TicketRun, plan: VisitPlan): Promise<Visit> {
  const { ticket, runContext } = ticketRun;
  const visits = new Map<string, Visit>();
  try {
    for (const { name, login } of usersOf(ticket, runContext.project.config)) {
      const visit = await runContext.logins.open(login, plan);
      visit.guarded.onWrite(() => ticketRun.noteWrite());
      visits.set(name, visit);
    }
  } catch (error) {
    await Promise.allSettled([...visits.values()].map((visit) => visit.close()));
    throw error;
  }
  const all = [...visits.values()];
  if (all.length === 1) return all[0]!;

  const guarded = severalUsers(new Map([...visits].map(([name, visit]) => [name, visit.guarded])));
  return {
    guarded,
    page: all[0]!.page,
    copy: () => Promise.resolve(undefined),
    async check() {
      const states = await Promise.all(all.map((visit) => visit.check()));
      return states.find((state) => state !== 'alive') ?? 'alive';
    },
    /** The trace that the report links to is that of the user who acted last. The others lie beside it. */
    async close(trace) {
      const traceOf = (name: string): string | undefined =>
        trace && name !== guarded.users.current ? path.join(path.dirname(trace), `trace.${name}.zip`) : trace;
      // Each trace is cleared of what any of the users holds.
      if (trace) await Promise.allSettled(all.map((visit) => visit.guarded.learnSecrets()));
      await Promise.all([...visits].map(([name, visit]) => visit.close(traceOf(name))));
    },
  };
}
