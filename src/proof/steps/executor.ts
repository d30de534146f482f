import { realpath } from 'node:fs/promises';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { stripVTControlCharacters } from 'node:util';
import type { FileChooser, Page } from 'playwright';
import { firstLine } from '../checks/evaluate.js';
import { locatorOf, type Playable } from '../locators/locate.js';
import { untilWordsAreWhole } from '../locators/whole-words.js';
import { remember } from '../rules/read.js';
import type { PageSession } from '../session/page-session.js';
import { empty, paste, tick, typeSlowly } from './fields.js';
import { despiteMotion, drag, scroll } from './pointer.js';
import type { Step } from './schema.js';
import { forgivingLateErrors } from './taken-anyway.js';
import { simulationOf } from '../simulation/simulation.js';
import { takeFromMail } from './mail.js';
import { switchRole } from './role.js';
import { samplePath } from './sample-files.js';
import { outlastToast } from './toasts.js';

export interface StepOptions {
  /** The project's root, from which uploads are found. */
  root: string;
  credential(which: 'username' | 'password' | 'otp'): Promise<string>;
  signal?: AbortSignal;
  actionMs: number;
  /** Told when a step has been taken, before the page has settled. */
  onTaken?(): void;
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

/** A list of utility classes says nothing of what an element is. Playwright may have cut it short. */
const MANY_CLASSES = / class="[^"\n…]{80,}["…]/g;
/** Not a tag that is cut short elsewhere, as half a secret would no longer be recognised. */
const COVER = /- (<(?:(?!…>).){1,200}?>).* intercepts pointer events/;

/** Why a step could not be taken, from Playwright's account of it. */
export function whyNotTaken(error: unknown): string {
  const log = stripVTControlCharacters(String(error));
  if (!/Timeout \d+ms/.test(firstLine(error))) return firstLine(error);
  const cover = COVER.exec(log.replace(MANY_CLASSES, ''))?.[1];
  if (log.includes('intercepts pointer events')) return `Another element covers it${cover ? `: ${cover}` : '.'}`;
  if (log.includes('did not find some options')) return 'It has no such option.';
  const state = /element is (not \w+)/.exec(log)?.[1];
  if (state) return `The element is ${state}.`;
  return /locator resolved to|navigating to/.test(log) ? 'It did not finish in time.' : 'The element was not found.';
}

/** Takes a step, whether an agent, a recording or an exported spec asks for it. */
export class StepExecutor {
  #chooser: FileChooser | undefined;

  constructor(
    private readonly session: PageSession,
    private readonly options: StepOptions,
  ) {
    this.#watchChoosers();
  }

  #watchChoosers(): void {
    const { session } = this;
    const listen = (page: Page): void => void page.on('filechooser', (chooser) => (this.#chooser = chooser));
    session.tabs().forEach(listen);
    session.host.context.on('page', listen);
  }

  /** Whether the latest step opened a file chooser. */
  get isChoosingFile(): boolean {
    return this.#chooser !== undefined;
  }

  /** Takes a step whose values are filled in, and lets the page settle. Throws if it cannot be taken. */
  async perform(step: Playable<Step>): Promise<void> {
    const { session } = this;
    if (session.dialog && step.action !== 'dialog') {
      if (step.action !== 'goto') throw new Error(`A dialog that was not recorded asks: ${session.dialog.message()}`);
      await this.#answer({ accept: false });
    }
    // It only looks, so checks are still about the step before it.
    if (step.action === 'read') return remember(session, step);
    if (step.action !== 'upload' && step.action !== 'wait') this.#chooser = undefined;
    if (step.action === 'click' || step.action === 'hover' || step.action === 'tick')
      await outlastToast(session, locatorOf(session.page, step.target), this.options.actionMs);
    await session.watch.begin(step);
    session.beginStep();
    const act = (action: () => Promise<unknown>): Promise<void> =>
      session.host.act(() =>
        forgivingLateErrors(
          session,
          step.action === 'wait' ? () => simulationOf(session).whileTimePasses(action()) : action,
          this.options.actionMs,
        ),
      );
    // An action that opens a confirm does not end until the next step has answered it.
    await (step.action === 'dialog' ? act(() => this.#answer(step)) : session.untilDialog(act(() => this.#take(step))));
    this.options.onTaken?.();
    if (!session.dialog) await session.untilDialog(session.host.settle(session.page));
    session.endStep(step.action);
  }

  async #take(step: Exclude<Playable<Step>, { action: 'dialog' | 'read' }>): Promise<unknown> {
    const { page } = this.session;
    const { actionMs: timeout, signal } = this.options;
    const element = 'target' in step && step.target ? locatorOf(page, step.target) : page.locator(':root');
    if ('target' in step && step.target) await untilWordsAreWhole(this.session, step.target, timeout);
    if (step.action === 'drag') await untilWordsAreWhole(this.session, step.to, timeout);
    switch (step.action) {
      case 'goto': {
        const url = step.url.startsWith('/') ? this.session.variables.baseUrl + step.url : step.url;
        return page.goto(url, { waitUntil: 'domcontentloaded' }).catch((error: unknown) => {
          if (!String(error).includes('Download is starting')) throw error;
        });
      }
      case 'back':
        return page.goBack({ waitUntil: 'commit' });
      case 'click': {
        const { doubleClick, button, modifiers, position } = step;
        return despiteMotion(element, timeout, (options) =>
          element[doubleClick ? 'dblclick' : 'click']({ button, modifiers, position, ...options }),
        );
      }
      case 'hover':
        return despiteMotion(element, timeout, (options) => element.hover({ position: step.position, ...options }));
      case 'drag':
        return drag(element, locatorOf(page, step.to), step, timeout);
      case 'scroll':
        return scroll(page, step.target && element, step, timeout);
      case 'type':
      case 'credential': {
        const text = step.action === 'type' ? step.text : await this.options.credential(step.which);
        const byHand = step.action === 'type' && (step.paste ? paste : step.slowly && typeSlowly);
        if (step.action === 'type') this.session.typed.add(text);
        if (step.action === 'type' && step.clear) await empty(element, timeout);
        await (byHand ? byHand(this.session, element, text, timeout) : element.fill(text, { timeout }));
        return step.submit && page.keyboard.press('Enter');
      }
      case 'tick':
        return tick(this.session, element, step.checked, timeout);
      case 'select':
        return element.selectOption(step.values, { timeout });
      case 'press':
        return this.session.clipboard.press(page, step.key);
      case 'upload':
        return this.#upload(step.files);
      case 'resize':
        return page.setViewportSize({ width: step.width, height: step.height });
      case 'media':
        return page.emulateMedia({ media: step.media, colorScheme: step.colorScheme });
      case 'simulate':
        return simulationOf(this.session).apply(step);
      case 'role':
        return (await switchRole(this.session, step.role)) && this.#watchChoosers();
      case 'mail':
        return takeFromMail(this.session, step);
      case 'tab':
        return this.#switchTab(step);
      case 'wait': {
        const showing = (text: string): ReturnType<Page['locator']> =>
          page.getByText(text).filter({ visible: true }).first();
        if (step.seconds) await sleep(Math.min(step.seconds, 60) * 1000, undefined, { signal });
        // The agent's thinking time came on top of its wait.
        const patience = { timeout: 3 * timeout };
        if (step.textGone !== undefined) await showing(step.textGone).waitFor({ state: 'hidden', ...patience });
        const seen = [...this.session.transients.values()].some(
          ({ text, from }) => from >= this.session.since('action').time && text.includes(step.text ?? ''),
        );
        return step.text !== undefined && !seen && showing(step.text).waitFor(patience);
      }
    }
  }

  async #answer({ accept, text }: { accept: boolean; text?: string }): Promise<void> {
    const dialog = await eventually(() => this.session.dialog, this.options.actionMs);
    if (!dialog) throw new Error('No dialog opened.');
    this.session.dialog = undefined;
    await (accept ? dialog.accept(text) : dialog.dismiss());
  }

  async #upload(files: string[]): Promise<void> {
    const chooser = await eventually(() => this.#chooser, this.options.actionMs);
    if (!chooser) throw new Error('No file chooser opened.');
    this.#chooser = undefined;
    const root = await realpath(this.options.root);
    const samples = await Promise.all(files.map((file) => samplePath(file, this.session.host.context)));
    const paths = await Promise.all(files.map(async (file, at) => samples[at] ?? realpath(path.resolve(root, file))));
    // A recording is a file that anyone can edit.
    const barred = paths.findIndex(
      (file, at) => !samples[at] && /^(\.\.|\.qa\/auth)(\/|$)/i.test(path.relative(root, file)),
    );
    if (barred >= 0) throw new Error(`${files[barred]} is outside the project, or a saved login.`);
    if (paths.length > 0) await chooser.setFiles(paths);
  }

  async #switchTab(step: Extract<Step, { action: 'tab' }>): Promise<void> {
    const { session } = this;
    const { index } = step;
    const find = (): Page | undefined => (index === undefined ? session.page : session.tabs()[index]);
    const page =
      step.do === 'new' ? await session.host.context.newPage() : await eventually(find, this.options.actionMs);
    if (!page) throw new Error('There is no such tab.');
    if (step.do === 'close') return page.close();
    session.page = page;
    await Promise.all([page.bringToFront(), page.waitForLoadState('domcontentloaded')]);
  }
}
