// A replay whose cases overlap. Whether a case that began early counts never depends on how it came out.
import type { Reopen } from '../../auth/visit.js';
import { bounded, ignore } from '../../browser/bounded.js';
import { offTrace, onTrace } from '../../browser/trace/off-trace.js';
import { isAbsence } from '../../proof/checks/catalog.js';
import { isStep } from '../../proof/recording/cases.js';
import type { Entry } from '../../proof/recording/entry.js';
import { type Fork, forksIn } from '../../proof/recording/forks.js';
import type { Player } from '../../proof/recording/player.js';
import { replay, type ReplayOptions } from '../../proof/recording/replay.js';
import { joinTranscripts, type Transcript } from '../../proof/recording/transcript.js';
import { asksServer, isCopyable, leavePage, storageOf } from '../../proof/session/carried-over.js';
import type { Place, SparePlaces } from '../scheduling/spare-places.js';
import type { AttemptBrowser, AttemptBrowsers } from './browsers.js';

const CLOSE_MS = 10_000;

/** One step is over before a copy of the browser has opened. A check of an absence waits for the page's timers. */
const takesAWhile = (entries: readonly Entry[]): boolean =>
  entries.filter(isStep).length > 1 || entries.some((entry) => 'check' in entry && isAbsence(entry.check));

/** The entries that one browser went through. */
interface Stretch {
  browser: AttemptBrowser;
  transcript: Transcript;
  /** How a copy was made, which may not write. */
  origin?: Origin;
}

interface Origin {
  from: number;
  reopen: Reopen;
}

/** The later cases, under way in a copy or waiting for a place. */
interface Ahead {
  from: number;
  stretches: Promise<Stretch[]>;
  /** Leaves the page, and says whether the copy was made of all that there was to pass on. */
  isSound(): Promise<boolean>;
  cancel(): Promise<void>;
  place: Place;
}

const triedToWrite = ({ visit }: AttemptBrowser): boolean =>
  visit.guarded.log.some((event) => event.type === 'refusal' && event.reason === 'write' && !event.harmless);

export class SideBySide {
  #forks: Fork[];

  constructor(
    private readonly browsers: AttemptBrowsers,
    private readonly places: SparePlaces,
    private readonly entries: readonly Entry[],
    private readonly options: ReplayOptions & { signal: AbortSignal },
  ) {
    this.#forks = forksIn(entries);
  }

  async replay(first: AttemptBrowser): Promise<Transcript> {
    const stretches = await this.#play(first, this.options.signal);
    const { browser, origin } = stretches.at(-1)!;
    // The app now writes where it did not. All before is done, so this time it may, if the ticket lets it.
    if (origin && triedToWrite(browser)) {
      await this.browsers.dropAfter(stretches.at(-2)!.browser.visit);
      const again = await this.browsers.add(await origin.reopen({ mayWrite: true }));
      const signal = AbortSignal.any([this.options.signal, again.visit.guarded.lost]);
      const transcript = await replay(again.session, this.entries, { ...this.options, signal, from: origin.from });
      stretches.splice(-1, 1, { browser: again, transcript });
    }
    const transcripts = stretches.map(({ transcript }) => transcript);
    return joinTranscripts(transcripts, this.browsers.joinLogs().offsets, first.session.marks.start);
  }

  /** Goes through the entries until a copy has taken the rest over. */
  async #play(
    browser: AttemptBrowser,
    signal: AbortSignal,
    origin?: Origin,
    cancelled?: AbortSignal,
  ): Promise<Stretch[]> {
    let ahead: Ahead | undefined;
    let mayFork = true;
    const goesOn = async (at: number, player: Player): Promise<boolean> => {
      if (cancelled?.aborted || (origin && triedToWrite(browser))) return false;
      if (ahead?.from === at && !ahead.place.isGranted) {
        await ahead.cancel();
        ahead = undefined;
      }
      if (ahead?.from === at) {
        await player.endCase();
        if (player.isOnCourse && (await ahead.isSound())) return false;
        await ahead.cancel();
        // This app does more than was recorded, and is likely to do so again.
        [ahead, mayFork] = [undefined, false];
      }
      const fork = this.#forks.find((one) => one.at <= at && at < one.from);
      if (!fork || ahead || !mayFork || !player.isOnCourse) return true;
      if (takesAWhile(this.entries.slice(at, fork.from)))
        ahead = await offTrace(browser.session.page, () => this.#begin(browser, fork.from, cancelled));
      return true;
    };
    try {
      const transcript = await replay(browser.session, this.entries, {
        ...this.options,
        signal,
        from: origin?.from,
        goesOn,
      });
      const own = { browser, transcript, origin };
      if (!ahead || cancelled?.aborted || (origin && triedToWrite(browser))) return [own];
      const { stretches } = ahead;
      // Its context stays for the trace.
      await bounded(browser.session.page.close(), CLOSE_MS);
      ahead.place.release();
      ahead = undefined;
      return [own, ...(await stretches)];
    } finally {
      await ahead?.cancel();
    }
  }

  /** Undefined if no room for a copy is in sight, or none can be made. */
  async #begin({ visit, session }: AttemptBrowser, from: number, above?: AbortSignal): Promise<Ahead | undefined> {
    const place = this.places.ask();
    if (!place) return undefined;
    const logIndex = visit.guarded.log.length;
    const storage = (await isCopyable(session)) && (await storageOf(session));
    const reopen = storage && (await session.ask(visit.copy()).catch(ignore));
    if (!reopen) {
      // The login rules it out, and will at every later case.
      if (storage) this.#forks = [];
      place.release();
      return undefined;
    }

    const cancelling = new AbortController();
    const cancelled = above ? AbortSignal.any([above, cancelling.signal]) : cancelling.signal;
    const stretches = onTrace(async () => {
      await place.decided;
      return place.isGranted ? this.#playCopy({ from, reopen }, cancelled) : [];
    });
    stretches.catch(ignore);
    const isUnchanged = async (): Promise<boolean> =>
      (await isCopyable(session)) &&
      (await storageOf(session)) === storage &&
      !visit.guarded.log.slice(logIndex).some(asksServer);
    const isSound = async (): Promise<boolean> =>
      (await isUnchanged()) && session.ask(leavePage(session)).then(isUnchanged, () => false);
    return {
      from,
      stretches,
      place,
      isSound: () => offTrace(session.page, isSound),
      cancel: async () => {
        cancelling.abort();
        if (!place.isGranted) place.release();
        await stretches.catch(ignore);
        await this.browsers.dropAfter(visit);
        place.release();
      },
    };
  }

  async #playCopy(origin: Origin, cancelled: AbortSignal): Promise<Stretch[]> {
    const visit = await origin.reopen({ mayWrite: false });
    // A step or a check that is waiting ends with its page.
    cancelled.addEventListener('abort', () => void visit.close().catch(ignore));
    const signal = AbortSignal.any([this.options.signal, visit.guarded.lost, cancelled]);
    return this.#play(await this.browsers.add(visit), signal, origin, cancelled);
  }
}
