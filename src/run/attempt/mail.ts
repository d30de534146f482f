import { addressesIn, freshAddress, Mailbox, markMail } from '../../mail/mailbox.js';
import { usersOf } from '../../project/tickets/roles.js';
import type { Variables } from '../../proof/text/variables.js';
import type { TicketRun } from '../ticket/ticket-run.js';

export interface AttemptMail {
  /** `email`, and `email:<role>` for each of the ticket's roles that has an address. */
  variables: Variables;
  /** Takes the variables as the setup left them. Nothing that happens later can add an address. */
  open(variables: Variables): Mailbox | undefined;
}

/** Call before the setup, whose mail belongs to the attempt. */
export async function beginMail({ runContext, ticket }: TicketRun, unique: string): Promise<AttemptMail> {
  const { project, logins, redactor } = runContext;
  const { mail } = project.config;
  const server = await logins.mailServer();
  if (!mail || !server) return { variables: {}, open: () => undefined };
  const variables: Variables = { email: freshAddress(unique, mail.domain) };
  for (const { login } of usersOf(ticket, project.config)) {
    const address = login && (await logins.address(login));
    if (address) variables[`email:${login}`] = address;
  }
  const mark = await markMail(server);
  return { variables, open: (final) => new Mailbox(server, mark, addressesIn(final), (one) => redactor.hide(one)) };
}
