import { setMaxListeners } from 'node:events';
import { authFolder } from '../auth/state/auth-folder.js';
import { Logins } from '../auth/logins.js';
import { SharedBrowser } from '../browser/chromium/shared-browser.js';
import { cached } from '../cached.js';
import { AppUnreachable } from '../errors.js';
import type { Project } from '../project/project.js';
import { Redactor } from '../redact/redactor.js';
import type { Agent } from '../agents/agent.js';
import type { RunEvent } from './events.js';
import { despiteOutage } from './outage.js';
import { ReadWriteLock } from './scheduling/read-write-lock.js';
import { SparePlaces } from './scheduling/spare-places.js';

const FIRST_CONTACT_S = 2;

export interface RunSettings {
  /** `prefer`: replay first, and ask an agent about the rest. `only`: never a model. */
  recordings: 'prefer' | 'ignore' | 'only';
  verify: boolean;
  probe: 'agent' | 'quick';
  headed?: boolean;
  /** Stands in for Codex as the first agent, or as the second for tickets that await one. */
  client?: { agent: Agent; as: 'agent' | 'second' };
  /** The folder whose `.qa/recordings` is read and written, where that is not the project's root. */
  recordingsRoot?: string;
}

/** What the tickets of one run share on one machine. It owns the browser and the logins. */
export class RunContext {
  readonly emit: (event: RunEvent) => void;
  /** Aborts when the run is interrupted or halted. */
  readonly signal: AbortSignal;
  readonly redactor = new Redactor();
  readonly attemptLock = new ReadWriteLock();
  readonly browser: SharedBrowser;
  readonly logins: Logins;
  /** None, unless whoever hands out the tickets says so. */
  sparePlaces = new SparePlaces(() => 0);
  /** Input and output of every turn that has ended. */
  tokens = 0;
  private readonly signedIn = new Map<string | undefined, Promise<void>>();
  private readonly halting = new AbortController();

  constructor(
    readonly project: Project,
    readonly runId: string,
    /** The absolute path of the run's folder. */
    readonly dir: string,
    readonly settings: RunSettings,
    { signal, emit }: Pick<RunContext, 'signal' | 'emit'>,
  ) {
    this.emit = (event) => emit(event.type === 'notice' ? { ...event, text: this.redactor.redact(event.text) } : event);
    this.signal = AbortSignal.any([signal, this.halting.signal]);
    setMaxListeners(0, this.signal);
    this.browser = new SharedBrowser({
      redactor: this.redactor,
      headed: settings.headed,
      secretsFolder: () => authFolder(project.root),
    });
    this.logins = new Logins({
      project,
      browser: this.browser,
      redactor: this.redactor,
      signal: this.signal,
      onNotice: this.tell,
    });
  }

  readonly tell = (text: string): void => this.emit({ type: 'notice', text });

  get timeouts(): { actionMs: number; navigationMs: number; checkMs: number } {
    const { action, navigation, check } = this.project.config.timeouts;
    return { actionMs: action * 1000, navigationMs: navigation * 1000, checkMs: check * 1000 };
  }

  /** Captures a fresh login for the role, once a run. A site without roles has only to answer. */
  signIn(role: string | undefined): Promise<void> {
    return cached(this.signedIn, role, () => this.firstContact(role));
  }

  /** Waits out a restart or a rate limit of the app. One that lasts ends the run, which can be resumed. */
  despiteOutage<T>(work: () => Promise<T>, onWait = this.tell): Promise<T> {
    return despiteOutage(work, { seconds: this.project.config.timeouts.outage, signal: this.signal, onWait });
  }

  /** Resolves once the app serves the role, and says whether that took a wait. */
  async waitForApp(role: string | undefined): Promise<boolean> {
    let waited = false;
    const reach = (): Promise<unknown> => (role ? this.logins.statePath(role) : this.reachSite());
    await this.despiteOutage(reach, (notice) => {
      waited = true;
      this.tell(notice);
    });
    return waited;
  }

  /** Ends the run for a fault that would hit every ticket. The first fault becomes the signal's reason. */
  halt(error: unknown): void {
    this.halting.abort(error);
  }

  async close(): Promise<void> {
    try {
      await this.logins.close();
    } finally {
      await this.browser.close();
    }
  }

  /** An app that is not there at the start was most likely never started, so it gets only a moment. */
  private async firstContact(role: string | undefined): Promise<void> {
    const reach = (): Promise<void> => (role ? this.logins.capture(role) : this.reachSite());
    const seconds = Math.min(this.project.config.timeouts.outage, FIRST_CONTACT_S);
    await despiteOutage(reach, { seconds, signal: this.signal });
    if (role) this.tell(`Signed in as ${role}.`);
  }

  private async reachSite(): Promise<void> {
    if ((await this.logins.checkSite()) === 'alive') return;
    throw new AppUnreachable(
      `The app does not answer at ${this.project.config.baseUrl}.`,
      'Start it, or correct baseUrl in .qa/config.yaml.',
    );
  }
}
