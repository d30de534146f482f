import { messageOf } from '../../errors.js';
import type { TicketResult } from '../../record/schema.js';
import { recheckNews, recordingNews } from '../review-words.js';
import { post, Refusal } from './api.js';
import { askForDecision, askToAccept, type Save } from './decision-dialog.js';
import { h } from './dom.js';
import { announce, button, notice, showDialog } from './parts.js';
import type { Actions } from './view-context.js';

export interface ReviewHost {
  reviewer: string;
  /** Fetches the run, and shows it again. */
  reload(): Promise<void>;
  /** Goes to the next open verdict. Where it cannot, it says why. */
  moveOn(ticket: TicketResult): string | undefined;
}

export function reviewActions(runId: string, host: ReviewHost): Actions {
  const rechecking = new Set<string>();

  const decide: Actions['decide'] = (action, ticket, number) => {
    const criterion = ticket.criteria[number - 1]!;
    const save: Save = async (answer) => {
      const ruling = { ticketId: ticket.id, criterion: number, seen: criterion.verdict, ...answer };
      const saved = await post<TicketResult>('decision', runId, ruling);
      await host.reload();
      const news = answer.accept
        ? [`The recording of ${ticket.id} has the new value. Commit it.`]
        : [`Saved for ${ticket.id}.`, recordingNews(criterion, saved.criteria[number - 1]!)];
      return () => announce([...news, host.moveOn(ticket)].filter(Boolean).join(' '));
    };
    if (action === 'accept') askToAccept(criterion, save);
    else askForDecision(ticket, criterion, action === 'confirm', host.reviewer, save);
  };

  async function recheck(ticket: TicketResult, here = false): Promise<void> {
    const { id } = ticket;
    if (rechecking.has(id)) return;
    rechecking.add(id);
    announce(`Re-checking ${id} with a fresh login…`);
    void host.reload();
    try {
      announce(recheckNews(ticket, await post<TicketResult>('recheck', runId, { ticketId: id, here })));
    } catch (error) {
      announce('');
      if (error instanceof Refusal && error.answer.address) offerOtherAddress(ticket, error.answer);
      else showDialog(`${id} could not be re-checked`, notice('fail', messageOf(error)));
    }
    rechecking.delete(id);
    await host.reload();
  }

  function offerOtherAddress(ticket: TicketResult, { error, address }: Refusal['answer']): void {
    const accept = button(`Re-check at ${address}`, () => {
      dialog.close();
      void recheck(ticket, true);
    });
    const advice = h('p', 'quiet', "To use the run's address, start qa ui with QA_BASE_URL set to it.");
    const dialog = showDialog('The address has changed', h('p', {}, error), advice, h('div', {}, accept));
  }

  return { decide, recheck: (ticket) => void recheck(ticket), isRechecking: ({ id }) => rechecking.has(id) };
}
