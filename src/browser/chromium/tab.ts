import type { Page } from 'playwright';
import { bounded, ignore } from '../bounded.js';
import { settle } from '../readiness/settle.js';
import type { Targets } from './targets.js';

/** A popup that the guard refuses may never appear. */
const POPUP_MS = 3000;

async function targetIdOf(page: Page): Promise<string> {
  const session = await page.context().newCDPSession(page);
  const { targetInfo } = await session.send('Target.getTargetInfo');
  session.detach().catch(ignore);
  return targetInfo.targetId;
}

/** A Playwright page, joined to the target by which the interceptor knows it. */
export class Tab {
  /** Empty for a page that closed before it could be asked. */
  readonly id: Promise<string>;

  #popup?: Promise<unknown>;

  constructor(
    readonly page: Page,
    public isInternal: boolean,
    private readonly targets: Targets,
    private readonly network: Parameters<typeof settle>[1],
  ) {
    this.id = targetIdOf(page).catch(() => '');

    void this.id.then(async (id) => {
      // The page says at once that it opens a window. Playwright does only when that has a document.
      (await targets.sessionOf(id))?.on('Page.windowOpen', () => {
        this.#popup = bounded(new Promise((opened) => page.once('popup', opened)), POPUP_MS);
      });
    });
  }

  /** Runs `prepare` before each `goto`, whoever calls it. */
  beforeGoto(baseUrl: string, prepare: (url: string) => Promise<void>): void {
    const { page } = this;
    const goto = page.goto.bind(page);
    page.goto = async (url, options) => {
      await prepare(new URL(url, baseUrl).href);
      return goto(url, options);
    };
  }

  async evaluate<T>(expression: string): Promise<T | undefined> {
    return (await this.targets.sessionOf(await this.id))?.evaluate<T>(expression);
  }

  async settle(): Promise<boolean> {
    const session = await this.targets.sessionOf(await this.id);
    const quiet = session ? await settle(this.page, this.network, session) : false;
    await this.#popup;
    return quiet;
  }
}
