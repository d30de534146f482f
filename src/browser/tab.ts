import type { Page } from 'playwright';
import { ignore } from './bounded.js';
import { Settler } from './settle.js';
import type { Targets } from './targets.js';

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
  readonly settler: Settler;

  constructor(
    readonly page: Page,
    public isAside: boolean,
    private readonly targets: Targets,
    isOwn: (url: string) => boolean,
  ) {
    this.id = targetIdOf(page).catch(() => '');
    this.settler = new Settler(page, isOwn);
  }

  /** Runs `prepare` before each `goto`, whoever calls it: Playwright MCP and the replayer hold the same page. */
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
    return session ? this.settler.settle(session) : false;
  }
}
