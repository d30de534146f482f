import { messageOf } from '../../errors.js';
import type { Decision, TicketResult } from '../../record/schema.js';
import { post } from './api.js';
import { askForDecision } from './decision-dialog.js';
import { announce, notice, showDialog } from './parts.js';
import type { Actions } from './view-context.js';

export interface ReviewHost {
  reviewer: string;
  /** Fetches the run, and shows it again. */
  reload(): Promise<void>;
  /** Goes to the next open verdict, if there is one. */
  moveOn(ticket: TicketResult): boolean;
}

export function reviewActions(runId: string, host: ReviewHost): Actions {
  const rechecking = new Set<string>();

  const ask = (action: Decision['action']) => (ticket: TicketResult, number: number) => {
    const criterion = ticket.criteria[number - 1];
    if (!criterion) return;
    askForDecision({
      criterion,
      action,
      reviewer: host.reviewer,
      retiresRecording: ticket.recording !== 'none' && ticket.recording !== 'retired',
      async save(verdict, reason) {
        await post('decision', runId, {
          ticketId: ticket.id,
          criterion: number,
          seen: criterion.verdict,
          verdict,
          reason,
        });
        await host.reload();
      },
      onSaved: () => announce(`Saved for ${ticket.id}.${host.moveOn(ticket) ? '' : ' No open verdict is left.'}`),
    });
  };

  async function recheck({ id }: TicketResult): Promise<void> {
    rechecking.add(id);
    announce(`Re-checking ${id} with a fresh login…`);
    void host.reload();
    try {
      await post('recheck', runId, { ticketId: id });
      announce(`Re-checked ${id}.`);
    } catch (error) {
      showDialog(`${id} could not be re-checked`, notice('fail', messageOf(error)));
    }
    rechecking.delete(id);
    await host.reload();
  }

  return {
    confirm: ask('confirm'),
    overturn: ask('overturn'),
    recheck: (ticket) => void recheck(ticket),
    isRechecking: ({ id }) => rechecking.has(id),
  };
}
