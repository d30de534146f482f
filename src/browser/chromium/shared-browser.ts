import { tmpdir } from 'node:os';
import { EnvironmentError, messageOf, QaError } from '../../errors.js';
import type { Redactor } from '../../redact/redactor.js';
import { bounded, ignore } from '../bounded.js';
import type { ContextPlan, Guarded } from '../guarded.js';
import { GuardedContext } from '../guarded-context.js';
import { Interceptor } from '../guard/interceptor.js';
import { proxyLogins } from './proxy.js';
import { launch } from './launch.js';
import { makeRawFolder, removeRawFolder } from '../trace/raw-folder.js';

const CLOSE_MS = 10_000;

interface Options {
  redactor: Redactor;
  headed?: boolean;
  /** Gives the folder in which secrets may lie, for traces before they are scrubbed. Needed wherever one is recorded. */
  secretsFolder?: () => Promise<string>;
}

/** One Chromium for all contexts, launched on first use and again after a crash. */
export class SharedBrowser {
  #running?: Promise<Interceptor>;
  #madeFolder?: Promise<string>;
  #losses = 0;

  constructor(private readonly options: Options) {}

  /** Launches the browser now, so that a missing one is known early and the first context does not wait. */
  async start(): Promise<void> {
    await this.#interceptor();
  }

  async open(plan: ContextPlan): Promise<Guarded> {
    for (let isRetry = false; ; isRetry = true) {
      const interceptor = await this.#interceptor();
      const rawFolder = await this.#rawFolder();
      try {
        return await interceptor.whileConnected(
          GuardedContext.open(interceptor, plan, this.options.redactor, rawFolder),
        );
      } catch (error) {
        // It may have died just before, and the news was still on its way.
        if (!isRetry && !interceptor.browser.isConnected() && !interceptor.isClosing) continue;
        if (error instanceof QaError) throw error;
        throw new EnvironmentError(
          `The browser could not open a context: ${this.options.redactor.redact(messageOf(error)).split('\n').slice(0, 2).join(' ')}`,
          'Check the viewport, locale and time zone, and capture the login again.',
        );
      }
    }
  }

  /** Does `work` once more if it fails while the browser dies. */
  async despiteCrash<T>(work: () => Promise<T>): Promise<T> {
    const before = this.#losses;
    try {
      return await work();
    } catch (error) {
      if (this.#losses === before) throw error;
      return work();
    }
  }

  async close(): Promise<void> {
    try {
      await this.#endBrowser();
    } finally {
      const folder = await this.#madeFolder?.catch(ignore);
      this.#madeFolder = undefined;
      if (folder) await removeRawFolder(folder);
    }
  }

  #rawFolder(): Promise<string> {
    return (this.#madeFolder ??= (this.options.secretsFolder?.() ?? Promise.resolve(tmpdir())).then(makeRawFolder));
  }

  async #endBrowser(): Promise<void> {
    const running = this.#running;
    this.#running = undefined;
    const interceptor = await running?.catch(ignore);
    if (!interceptor) return;
    interceptor.isClosing = true;
    // Pages go first, while what they send on their way out is still intercepted.
    await bounded(Promise.all(interceptor.browser.contexts().map((context) => context.close())), CLOSE_MS);
    await interceptor.browser.close();
  }

  #interceptor(): Promise<Interceptor> {
    if (this.#running) return this.#running;
    const forget = (): void => {
      if (this.#running !== running) return;
      this.#running = undefined;
      this.#losses++;
    };
    for (const { password } of proxyLogins()) this.options.redactor.add(password);
    const launched = this.#rawFolder().then((folder) => launch(this.options.headed ?? false, folder));
    const running: Promise<Interceptor> = launched.then(async (browser) => {
      browser.on('disconnected', forget);
      try {
        return await Interceptor.on(browser);
      } catch (error) {
        await browser.close();
        throw new EnvironmentError(
          `This browser cannot be guarded: ${messageOf(error)}`,
          'Set QA_BROWSER to a recent Chrome or Chromium.',
        );
      }
    });
    running.catch(forget);
    return (this.#running = running);
  }
}
