import type { Config } from '../config/schema.js';
import { quote } from '../input/problem.js';
import { suggest } from '../input/suggest.js';
import type { Ticket } from './ticket.js';

/** A signed-out visitor, unless the config has a role of that name. */
export const ANONYMOUS = 'anonymous';

type Report = (at: PropertyKey[], cause: string, remedy: string) => unknown;

/**
 * Spells a ticket's roles as the config does. `role` becomes the first that signs in, whose login a setup gets, and
 * `roles` is kept only where it says more than that.
 */
export function resolveRoles(ticket: Ticket, known: string[], report: Report): Pick<Ticket, 'role' | 'roles'> {
  const { role, roles } = ticket;
  if (role !== undefined && roles) report(['roles'], 'roles is set as well as role.', 'Keep one of the two.');
  const wanted = roles ?? (role === undefined ? known.slice(0, 1) : [role]);
  const found = wanted.map((name, index) => {
    const match = [...known, ANONYMOUS].find((one) => one.toLowerCase() === name.toLowerCase());
    const remedy = (): string => suggest(name, known, 'roles in .qa/config.yaml');
    if (!match) report(roles ? ['roles', index] : ['role'], `Unknown role ${quote(name)}.`, remedy());
    return match ?? name;
  });
  const twice = found.find((name, index) => found.indexOf(name) < index);
  if (twice) report(['roles'], `roles lists ${quote(twice)} twice.`, 'For two users of one kind, configure two roles.');
  const first = found.find((name) => name !== ANONYMOUS || known.includes(name));
  const saysMore = found.length > 1 || found[0] !== first;
  return { role: first, roles: saysMore ? found : undefined };
}

/** A ticket's users, of which it starts as the first. One without `login` is not signed in. */
export function usersOf({ role, roles }: Ticket, config: Config): { name: string; login?: string }[] {
  const names = roles ?? [role ?? ANONYMOUS];
  return names.map((name) => ({
    name,
    login: (role ?? roles) && Object.hasOwn(config.roles, name) ? name : undefined,
  }));
}
