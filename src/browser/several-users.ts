import type { BrowserEvent, Guarded } from './guarded.js';

type Joinable = Pick<Guarded, 'log' | 'lost' | 'isInternal'>;

/** The roles of a ticket that has several, each in a context of its own. */
export interface Users {
  readonly roles: string[];
  current: string;
}

/**
 * Several users' contexts as one. It is the current user's in everything but its log and its fate, which all share, so
 * that steps, checks and verdicts need not know that there are several.
 */
export function severalUsers<Host extends Joinable>(hosts: Map<string, Host>): Host & { users: Users } {
  const roles = [...hosts.keys()];
  const all = [...hosts.values()];
  const users = { roles, current: roles[0]! };
  const log: BrowserEvent[] = [];
  const copied = all.map(() => 0);
  const shared = {
    users,
    lost: AbortSignal.any(all.map(({ lost }) => lost)),
    isInternal: (page: Parameters<Host['isInternal']>[0]): boolean => all.some((host) => host.isInternal(page)),
    get log(): BrowserEvent[] {
      for (const [at, host] of all.entries()) while (copied[at]! < host.log.length) log.push(host.log[copied[at]!++]!);
      return log;
    },
  };
  return new Proxy(shared, {
    get(own, key): unknown {
      if (Object.hasOwn(own, key)) return Reflect.get(own, key);
      const host = hosts.get(users.current)!;
      const value: unknown = Reflect.get(host, key);
      return typeof value === 'function' ? value.bind(host) : value;
    },
  }) as unknown as Host & { users: Users };
}
