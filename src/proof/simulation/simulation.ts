import type { BrowserContext, Request } from 'playwright';
import { cached } from '../../cached.js';
import type { PageSession } from '../session/page-session.js';
import { Clock } from './clock.js';
import { Network } from './network.js';
import type { Simulated } from './schema.js';
import { bounded } from '../../browser/bounded.js';

const TICK_MS = 50;
const RESET_MS = 5000;

/** What a session simulates, for each of its users. */
class Simulation {
  isOn = false;
  readonly #contexts = new Map<BrowserContext, { clock: Clock; network: Network }>();

  constructor(private readonly session: PageSession) {}

  /** The requests that the present user's pages are kept waiting for. */
  get held(): Request[] {
    return [...(this.#contexts.get(this.session.host.context)?.network.held.keys() ?? [])];
  }

  /** Adds to what is simulated already. With nothing to add, it ends all of it. */
  async apply({ now, offline, request, status, delay }: Simulated): Promise<void> {
    if (request === undefined && (status ?? delay)) throw new Error('Give request, such as "GET /api/orders*".');
    if (status === 401 || status === 403)
      throw new Error(
        `${status} is a decision of the server, so only the server may give it. Bring it about for real, as a user who lacks the right.`,
      );
    if ((now ?? offline ?? request) === undefined) return this.end();
    const { context, site } = this.session.host;
    const parts = this.#contexts.get(context) ?? { clock: new Clock(context), network: new Network(context, site) };
    this.#contexts.set(context, parts);
    if (now !== undefined) await parts.clock.set(now.trim(), this.session.page);
    this.isOn = true;
    if (request !== undefined) await parts.network.trouble(request, { status, delay });
    if (offline !== undefined) await parts.network.setOffline(offline);
  }

  /** `drop`: nobody is looking any more, so a write that was held back must not go out. */
  async end({ drop = false } = {}): Promise<void> {
    if (!this.isOn) return;
    this.isOn = false;
    for (const { clock, network } of this.#contexts.values()) {
      await network.reset(drop);
      // A page that shows a dialog, or hangs, would not answer.
      await bounded(clock.reset(), RESET_MS);
    }
  }

  /** A delay runs only during checks and waits. An agent's thinking would otherwise use it up, and a replay's not. */
  async whileTimePasses<T>(work: Promise<T>): Promise<T> {
    if (!this.isOn) return work;
    const timer = setInterval(() => this.#contexts.forEach(({ network }) => network.elapse(TICK_MS)), TICK_MS);
    return work.finally(() => clearInterval(timer));
  }
}

const simulations = new WeakMap<PageSession, Simulation>();

export function simulationOf(session: PageSession): Simulation {
  return cached(simulations, session, () => new Simulation(session));
}
