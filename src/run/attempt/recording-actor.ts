import { UsageError } from '../../errors.js';
import type { Entry } from '../../proof/recording/entry.js';
import { replay, type ReplayOptions } from '../../proof/recording/replay.js';
import type { TicketRun } from '../ticket/ticket-run.js';
import type { Actor } from './actor.js';

/** Takes recorded steps and makes recorded checks, with no model. */
export function recordingActor(
  { runContext, ticket, credential }: TicketRun,
  entries: readonly Entry[],
  options: Pick<ReplayOptions, 'screenshots' | 'baseline' | 'pause'>,
): Actor {
  const refuse = (which: string): Promise<string> =>
    Promise.reject(new UsageError(`${ticket.id} does not declare testsLogin, so its steps may not type a ${which}.`));
  const { root } = runContext.project;
  const { actionMs } = runContext.timeouts;
  return async ({ session, signal }) => {
    const transcript = await replay(session, entries, {
      ...options,
      root,
      signal,
      actionMs,
      credential: credential ?? refuse,
    });
    return { ...transcript, screenshots: [], scripted: false };
  };
}
