import type { TicketResult } from '../../record/schema.js';
import { encodePath } from '../triage.js';
import { STATUS_WORDS } from '../words.js';
import { href } from './address.js';
import { h, localTime, type Child } from './dom.js';
import { icon } from './parts.js';
import type { ViewContext } from './view-context.js';

/** A criterion's earlier verdicts, newest first, each a link to its evidence. */
export function historyView({ history, live }: ViewContext, ticket: TicketResult, number: number): Child {
  const earlier = history?.tickets.find(([id]) => id === ticket.id)?.[1][number - 1] ?? [];
  const links = earlier.map(([place, criterion, verdict, decided]) => {
    const { runId, startedAt } = history!.runs[place]!;
    const address = { ticket: ticket.id, criterion: String(criterion) };
    const link = live ? href({ run: runId, ...address }) : `../${encodePath(runId)}/report.html${href(address)}`;
    const label = `${localTime(startedAt)}${decided ? ', decided' : ''}`;
    return h('a', { href: link, title: `Run ${runId}` }, icon(verdict, STATUS_WORDS[verdict]), label);
  });
  return links.length > 0 && h('p', 'history', h('span', 'quiet', 'Earlier runs'), links);
}
