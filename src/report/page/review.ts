import { messageOf } from '../../errors.js';
import type { Decision, TicketResult } from '../../record/schema.js';
import { recheckNews, recordingNews } from '../review-words.js';
import { askToAccept } from './accept-dialog.js';
import { post, Refusal } from './api.js';
import { askForDecision } from './decision-dialog.js';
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

  const ask = (action: Decision['action']) => (ticket: TicketResult, number: number) => {
    const criterion = ticket.criteria[number - 1];
    if (!criterion) return;
    let news: string | undefined;
    askForDecision({
      criterion,
      action,
      reviewer: host.reviewer,
      retiresRecording: ticket.recording !== 'none' && !criterion.retired,
      async save(verdict, reason) {
        const saved = await post<TicketResult>('decision', runId, {
          ticketId: ticket.id,
          criterion: number,
          seen: criterion.verdict,
          verdict,
          reason,
        });
        news = recordingNews(criterion, saved.criteria[number - 1]!);
        await host.reload();
      },
      onSaved: () => announce([`Saved for ${ticket.id}.`, news, host.moveOn(ticket)].filter(Boolean).join(' ')),
    });
  };

  function accept(ticket: TicketResult, number: number): void {
    const criterion = ticket.criteria[number - 1]!;
    const ruling = { ticketId: ticket.id, criterion: number, seen: criterion.verdict, verdict: 'pass', reason: '' };
    askToAccept(
      criterion,
      () => post('decision', runId, { ...ruling, accept: true }).then(() => host.reload()),
      () => announce([`The recording of ${ticket.id} has the new value. Commit it.`, host.moveOn(ticket)].join(' ')),
    );
  }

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

  return {
    confirm: ask('confirm'),
    overturn: ask('overturn'),
    accept,
    recheck: (ticket) => void recheck(ticket),
    isRechecking: ({ id }) => rechecking.has(id),
  };
}
