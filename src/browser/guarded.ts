import type { BrowserContext, BrowserContextOptions, Download, Page } from 'playwright';

import type { Requests } from './readiness/requests.js';
import type { SimulatedEvent } from './simulated.js';

/** Where the app lives and what it takes to reach it, with secrets already read. */
export interface Site {
  baseUrl: string;
  /** Every origin of the app, that of `baseUrl` included. */
  origins: string[];
  insecureHosts: string[];
  basicAuth?: { username: string; password: string };
  headers: Record<string, string>;
}

export interface Emulation {
  viewport?: { width: number; height: number };
  device?: string;
  locale?: string;
  timezone?: string;
  geolocation?: { latitude: number; longitude: number; accuracy?: number };
  permissions?: string[];
}

export interface Rule {
  method?: string;
  path: string;
  header?: string;
  body?: string;
}

export interface Policy {
  /** Which writes reach the app: none, any, or those that match a rule. */
  writes: 'none' | 'any' | Rule[];
  /** Lets logins and logouts through, and navigation to `loginOrigins`. Only for a throwaway login. */
  testsLogin: boolean;
  /** Origins that the role's login passes through, such as an identity provider. */
  loginOrigins: string[];
  allow: Rule[];
  drop: Rule[];
  logout: Rule[];
}

/** Playwright's storageState, with each origin's sessionStorage beside it. */
export type SavedState = Exclude<BrowserContextOptions['storageState'], string | undefined> & {
  sessionStorage?: Record<string, Record<string, string>>;
  /** The signatures of the requests, other than GETs, that the app sent while this login was made. */
  seenAtLogin?: string[];
};

export interface ContextPlan {
  site: Site;
  emulation: Emulation;
  /** `capture` refuses nothing: signing in writes, and may pass through other origins. */
  policy: Policy | 'capture';
  state?: SavedState;
  trace?: boolean;
  timeouts: { actionMs: number; navigationMs: number };
}

export interface Refusal {
  type: 'refusal';
  reason: 'write' | 'logout' | 'login' | 'navigation';
  method: string;
  url: string;
  /** Beacons, third parties and `drop` rules: nothing that a verdict can depend on. */
  harmless: boolean;
  /** The rule that would match this request, as one line of YAML for `guard.allow` or `guard.drop`. */
  rule: string;
  /** Set for a form that was submitted, which is no read: the ticket's setting that would let it through. */
  needs?: 'changes' | 'writes';
}

/** Something that happened in a context. Its text is already redacted. */
export type BrowserEvent =
  | Refusal
  | SimulatedEvent
  /** A write that reached the app. */
  | { type: 'write'; method: string; url: string }
  | { type: 'refresh'; method: string; url: string }
  /** Any other request that is no GET and was sent. */
  | { type: 'allowed'; method: string; url: string; reason: string }
  | { type: 'response'; method: string; url: string; status: number; own: boolean; resource: string }
  /** A network failure that no guard caused, and that was no mere cancellation. */
  | { type: 'requestFailed'; method: string; url: string; error: string; own: boolean; resource: string }
  /** `console.error` or an uncaught exception, unless it only echoes a guard's refusal. */
  | { type: 'consoleError'; text: string }
  /** The page asked for something native that was answered for it: print, a file picker, beforeunload. */
  | { type: 'asked'; what: string }
  | { type: 'download'; name: string; download: Download };

/** A browser context in which every request passes the guard. */
export interface Guarded {
  readonly context: BrowserContext;
  readonly site: Site;
  /** Only ever appended to, so an index marks a moment. */
  readonly log: readonly BrowserEvent[];
  readonly requests: Requests;
  /** Aborts when the browser or one of this context's pages crashes. */
  readonly lost: AbortSignal;
  /** Called as each write is let through, before it leaves the browser. */
  onWrite(listener: () => void): void;
  /** Runs a user's action. WebSocket frames sent in answer to it count as writes. */
  act<T>(action: () => Promise<T>): Promise<T>;
  /** Refuses every write during work that no ticket asked for, whatever the policy. Gives the number refused. */
  withoutWrites(work: () => Promise<void>): Promise<number>;
  /** Resolves once the page is quiet, or after a bound, and says which. Never throws. */
  settle(page: Page): Promise<boolean>;
  /** Opens a page for the product's own use, with this context's present login. Nothing in it is logged. */
  internalPage<T>(use: (page: Page) => Promise<T>): Promise<T>;
  /** Whether a page belongs to `internalPage`. */
  isInternal(page: Page): boolean;
  /** Teaches the redactor every cookie and stored token that the context holds now. */
  learnSecrets(): Promise<void>;
  saveState(): Promise<SavedState>;
  /**
   * Closes the context, after writing its scrubbed trace if a path is given. That begins with the traces of `earlier`.
   * Safe to call twice.
   */
  close(tracePath?: string, earlier?: Guarded[]): Promise<void>;
}
