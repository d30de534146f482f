import { rm } from 'node:fs/promises';
import path from 'node:path';
import type { Visit } from '../../auth/visit.js';
import type { BrowserEvent } from '../../browser/guarded.js';
import { AgentPageSession, type AgentPageSessionOptions } from '../../proof/session/agent-page-session.js';

export interface AttemptBrowser {
  visit: Visit;
  session: AgentPageSession;
}

/** The contexts of one attempt. There is one, unless a replay hands its later cases on to copies of it. */
export class AttemptBrowsers {
  /** In the order of their steps, each with its screenshots and the number of its events that are in the joint log. */
  readonly #visits = new Map<Visit, { screenshots: string[]; joined: number; session: AgentPageSession }>();
  readonly #events: BrowserEvent[] = [];
  #screenshots = 0;

  constructor(
    private readonly screenshotFolder: string,
    private readonly options: Omit<AgentPageSessionOptions, 'screenshotPath'>,
  ) {}

  /** The one in which the attempt ends. */
  get last(): AttemptBrowser | undefined {
    return [...this.#visits].map(([visit, { session }]) => ({ visit, session })).at(-1);
  }

  get isLost(): boolean {
    return [...this.#visits.keys()].some(({ guarded }) => guarded.lost.aborted);
  }

  /** Takes charge of a visit, and closes it at once if this throws. */
  async add(visit: Visit): Promise<AttemptBrowser> {
    const screenshots: string[] = [];
    const screenshotPath = (): string => {
      screenshots.push(path.join(this.screenshotFolder, `${String(++this.#screenshots).padStart(2, '0')}.jpg`));
      return screenshots.at(-1)!;
    };
    const session = await AgentPageSession.open(visit.guarded, visit.page, { ...this.options, screenshotPath }).catch(
      async (error: unknown) => {
        await visit.close();
        throw error;
      },
    );
    this.#visits.set(visit, { screenshots, joined: 0, session });
    return { visit, session };
  }

  /** Closes the copies that came after a visit, as their work does not count, and removes their screenshots. */
  async dropAfter(kept: Visit): Promise<void> {
    const all = [...this.#visits];
    for (const [visit, { screenshots }] of all.slice(all.findIndex(([one]) => one === kept) + 1)) {
      this.#visits.delete(visit);
      await visit.close();
      await Promise.all(screenshots.map((file) => rm(file, { force: true })));
    }
  }

  /** One log after the other, and where each begins. What comes after the first call is added at the end. */
  joinLogs(): { events: readonly BrowserEvent[]; offsets: number[] } {
    const offsets = [...this.#visits].map(([{ guarded }, kept]) => {
      const offset = this.#events.length;
      while (kept.joined < guarded.log.length) this.#events.push(guarded.log[kept.joined++]!);
      return offset;
    });
    return { events: [...this.#events], offsets };
  }

  /** Writes one trace of them all, if a path is given. */
  async close(trace?: string): Promise<void> {
    const earlier = [...this.#visits.keys()];
    const guarded = earlier.slice(0, -1).map((visit) => visit.guarded);
    try {
      await earlier.pop()?.close(trace, guarded);
    } finally {
      await Promise.all(earlier.map((visit) => visit.close()));
    }
  }
}
