import pLimit from 'p-limit';
import { draftCriteria } from '../agents/draft-criteria.js';
import { EXIT } from '../errors.js';
import { escapeControls } from '../project/input/problem.js';
import { loadPlan } from '../project/load.js';
import { addDraft, asItem } from '../project/tickets/add-draft.js';
import type { Selection } from '../project/tickets/select.js';
import type { Ticket } from '../project/tickets/ticket.js';
import { interruptible } from './interruptible.js';

interface Drafted {
  id: string;
  file: string;
  criteria: string[];
  written: boolean;
  note: string;
}

/** `qa tickets --draft`: proposes criteria for the selected tickets that have none. */
export async function draftTickets(selection: Selection, json: boolean): Promise<void> {
  const { project, tickets } = await loadPlan('.', { ...selection, forDrafting: true });
  const lacking = tickets.filter(({ criteria }) => criteria.length === 0);
  if (lacking.length === 0) console.error('Every ticket has criteria.');

  async function draft(ticket: Ticket, signal: AbortSignal): Promise<Drafted> {
    const { id, file } = ticket;
    const proposal = await draftCriteria(project, ticket, signal);
    if (typeof proposal === 'string') return { id, file, criteria: [], written: false, note: proposal };
    const criteria = proposal.criteria.map(asItem).filter(Boolean);
    if (criteria.length === 0)
      return { id, file, criteria, written: false, note: `The model proposes none: ${asItem(proposal.question)}` };
    const written = addDraft(project.root, ticket, criteria);
    const note = written
      ? `Review these in ${file}, and delete the line above them.`
      : `These can't be written into ${file}. Add those that you agree with.`;
    return { id, file, criteria, written, note };
  }

  await interruptible(async (signal) => {
    const failed = new AbortController();
    const either = AbortSignal.any([signal, failed.signal]);
    const drafted = await pLimit(project.config.concurrency).map(lacking, async (ticket) => {
      if (either.aborted) return [];
      const one = await draft(ticket, either).catch((error: unknown) => failed.abort(error));
      if (one && !json)
        console.log(
          escapeControls([`${one.id}: ${one.note}`, ...one.criteria.map((text) => `  - ${text}`)].join('\n')),
        );
      return one ? [one] : [];
    });
    either.throwIfAborted();
    if (json) console.log(JSON.stringify(drafted.flat()));
    if (drafted.flat().some(({ criteria }) => criteria.length === 0)) process.exitCode = EXIT.undecided;
  });
}
