// What a worker's checkout must have in common with the submitter's. Only hashes travel.
import { createRequire } from 'node:module';
import { digest } from '../digest.js';
import type { Config } from '../project/config/schema.js';
import { fingerprint } from '../project/tickets/fingerprint.js';
import type { Ticket } from '../project/tickets/ticket.js';
import { ownedKeys } from '../run/scheduling/owns.js';

const { version } = createRequire(import.meta.url)('../../package.json') as { version: string };

export function digestOf(value: unknown): string {
  return digest(JSON.stringify(value), 24);
}

export function ticketDigest(ticket: Ticket): string {
  return digestOf([fingerprint(ticket), ownedKeys(ticket.owns), ticket.expect]);
}

/** The settings that bear on a verdict or on what an agent may do. Credentials and providers are each machine's own. */
export function termsOf({ baseUrl, origins, browser, guard, roles, agent, timeouts }: Config): Record<string, string> {
  const terms = {
    'the version of qa-fanout': version,
    baseUrl,
    origins,
    browser,
    guard,
    'roles.*.signedIn': Object.keys(roles)
      .sort()
      .map((role) => [role, roles[role]?.signedIn]),
    'agent.model': agent.model,
    'agent.effort': agent.effort,
    'agent.secondModel': agent.secondModel ?? agent.model,
    'agent.secondEffort': agent.secondEffort,
    'agent.maxToolCalls': agent.maxToolCalls,
    'timeouts.check': timeouts.check,
  };
  return Object.fromEntries(Object.entries(terms).map(([term, value]) => [term, digestOf(value)]));
}

export function differingTerms(config: Config, theirs: Record<string, string>): string[] {
  return Object.entries(termsOf(config)).flatMap(([term, hash]) => (theirs[term] === hash ? [] : term));
}
