import { UsageError } from '../../errors.js';
import type { Entry } from '../../proof/recording/entry.js';
import { replay, type ReplayOptions } from '../../proof/recording/replay.js';
import type { TicketRun } from '../ticket/ticket-run.js';
import type { Actor } from './actor.js';
import { SideBySide } from './side-by-side.js';

/** Takes recorded steps and makes recorded checks, with no model. */
export function recordingActor(
  { runContext, ticket, credential }: TicketRun,
  entries: readonly Entry[],
  options: Pick<ReplayOptions, 'screenshots' | 'baseline' | 'pause'> & { sideBySide?: boolean },
): Actor {
  const refuse = (which: string): Promise<string> =>
    Promise.reject(new UsageError(`${ticket.id} does not declare testsLogin, so its steps may not type a ${which}.`));
  const { root } = runContext.project;
  const { actionMs } = runContext.timeouts;
  return async ({ session, browsers, signal }) => {
    const all = { ...options, root, signal, actionMs, credential: credential ?? refuse };
    const transcript = options.sideBySide
      ? await new SideBySide(browsers, runContext.sparePlaces, entries, all).replay(browsers.last!)
      : await replay(session, entries, all);
    return { ...transcript, screenshots: [], scripted: false };
  };
}
