import { realpath } from 'node:fs/promises';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import type { FileChooser, Page } from 'playwright';
import { locatorOf, type Playable } from './locate.js';
import type { Scene } from './scene.js';
import type { Step } from './step.js';

export interface PerformOptions {
  /** The project's root, from which uploads are found. */
  root: string;
  credential(which: 'username' | 'password' | 'otp'): Promise<string>;
  signal?: AbortSignal;
  actionMs: number;
}

/** Waits until there is something, or gives undefined at the deadline. */
export async function eventually<T>(read: () => T | Promise<T>, ms: number): Promise<T> {
  const deadline = Date.now() + ms;
  for (;;) {
    const value = await read();
    if (value !== undefined || Date.now() >= deadline) return value;
    await sleep(25);
  }
}

/** Takes recorded steps, with no agent. */
export class Performer {
  #chooser: FileChooser | undefined;

  constructor(
    private readonly scene: Scene,
    private readonly options: PerformOptions,
  ) {
    const listen = (page: Page): void => void page.on('filechooser', (chooser) => (this.#chooser = chooser));
    scene.tabs().forEach(listen);
    scene.host.context.on('page', listen);
  }

  /** Takes a step whose values are filled in, and lets the page settle. Throws if it cannot be taken. */
  async perform(step: Playable<Step>): Promise<void> {
    const { scene } = this;
    if (scene.dialog && step.action !== 'dialog') {
      if (step.action !== 'goto') throw new Error(`A dialog that was not recorded asks: ${scene.dialog.message()}`);
      await this.#answer({ accept: false });
    }
    await scene.beginStep();
    // An action that opens a confirm does not end until the next step has answered it.
    await (step.action === 'dialog'
      ? scene.host.act(() => this.#answer(step))
      : scene.untilDialog(scene.host.act(() => this.#take(step))));
    if (!scene.dialog) await scene.untilDialog(scene.host.settle(scene.page));
    scene.endStep(step.action);
  }

  async #take(step: Exclude<Playable<Step>, { action: 'dialog' }>): Promise<unknown> {
    const { page } = this.scene;
    const { actionMs: timeout, signal } = this.options;
    const element = 'target' in step ? locatorOf(page, step.target) : page.locator(':root');
    switch (step.action) {
      case 'goto': {
        const url = step.url.startsWith('/') ? this.scene.variables.baseUrl + step.url : step.url;
        return page.goto(url, { waitUntil: 'domcontentloaded' }).catch((error: unknown) => {
          if (!String(error).includes('Download is starting')) throw error;
        });
      }
      case 'back':
        return page.goBack({ waitUntil: 'commit' });
      case 'click':
        return element[step.doubleClick ? 'dblclick' : 'click']({
          button: step.button,
          modifiers: step.modifiers,
          timeout,
        });
      case 'hover':
        return element.hover({ timeout });
      case 'drag':
        return element.dragTo(locatorOf(page, step.to), { timeout });
      case 'type':
      case 'credential': {
        const text = step.action === 'type' ? step.text : await this.options.credential(step.which);
        await element[step.action === 'type' && step.slowly ? 'pressSequentially' : 'fill'](text, { timeout });
        return step.submit && page.keyboard.press('Enter');
      }
      case 'tick':
        return element.setChecked(step.checked, { timeout });
      case 'select':
        return element.selectOption(step.values, { timeout });
      case 'press':
        return page.keyboard.press(step.key);
      case 'upload':
        return this.#upload(step.files);
      case 'resize':
        return page.setViewportSize({ width: step.width, height: step.height });
      case 'media':
        return page.emulateMedia({ media: step.media, colorScheme: step.colorScheme });
      case 'tab':
        return this.#switchTab(step);
      case 'wait': {
        const showing = (text: string): ReturnType<Page['locator']> =>
          page.getByText(text).filter({ visible: true }).first();
        if (step.seconds) await sleep(Math.min(step.seconds, 60) * 1000, undefined, { signal });
        // The agent's thinking time came on top of its wait.
        const patience = { timeout: 3 * timeout };
        if (step.textGone !== undefined) await showing(step.textGone).waitFor({ state: 'hidden', ...patience });
        const seen = [...this.scene.sightings.values()].some(
          ({ text, from }) => from >= this.scene.since('action').time && text.includes(step.text ?? ''),
        );
        return step.text !== undefined && !seen && showing(step.text).waitFor(patience);
      }
    }
  }

  async #answer({ accept, text }: { accept: boolean; text?: string }): Promise<void> {
    const dialog = await eventually(() => this.scene.dialog, this.options.actionMs);
    if (!dialog) throw new Error('No dialog opened.');
    this.scene.dialog = undefined;
    await (accept ? dialog.accept(text) : dialog.dismiss());
  }

  async #upload(files: string[]): Promise<void> {
    const chooser = await eventually(() => this.#chooser, this.options.actionMs);
    if (!chooser) throw new Error('No file chooser opened.');
    this.#chooser = undefined;
    const root = await realpath(this.options.root);
    const paths = await Promise.all(files.map((file) => realpath(path.resolve(root, file))));
    // A recording is a file that anyone can edit.
    const barred = paths.findIndex((file) => /^(\.\.|\.qa\/auth)(\/|$)/i.test(path.relative(root, file)));
    if (barred >= 0) throw new Error(`${files[barred]} is outside the project, or a saved login.`);
    if (paths.length > 0) await chooser.setFiles(paths);
  }

  async #switchTab(step: Extract<Step, { action: 'tab' }>): Promise<void> {
    const { scene } = this;
    const { index } = step;
    const find = (): Page | undefined => (index === undefined ? scene.page : scene.tabs()[index]);
    const page = step.do === 'new' ? await scene.host.context.newPage() : await eventually(find, this.options.actionMs);
    if (!page) throw new Error('There is no such tab.');
    if (step.do === 'close') return page.close();
    scene.page = page;
    await Promise.all([page.bringToFront(), page.waitForLoadState('domcontentloaded')]);
  }
}
