import type { Redactor } from '../../redact/redactor.js';
import { type Circumstances, classifyRequest } from './classify.js';
import type { ContextPlan, Refusal } from '../guarded.js';
import { BrowserLog } from '../browser-log.js';
import { learnFromRequest } from '../learn-secrets.js';
import { isSafeMethod, readOutgoing, type Sent } from './outgoing.js';
import { signatureOf } from './refresh.js';
import { SiteCredentials } from './site-credentials.js';
import { Sockets } from './sockets.js';

const MAX_SEEN_AT_LOGIN = 200;

/** Applies one context's policy to what it sends, and keeps the account. */
export class Guard {
  readonly log: BrowserLog;
  readonly credentials: SiteCredentials;
  readonly sockets: Sockets;
  /** The targets of the product's own pages. */
  readonly internalIds = new Set<string>();
  readonly writeListeners: (() => void)[] = [];
  /** What the app sent, other than by GET, while qa signed in. A capture adds to it. */
  readonly seenAtLogin: string[];
  /** The action under way: the writes to the app that were refused since it began, and whether it sent a form. */
  #action?: { refusals: Refusal[]; submitted: boolean };
  /** Set while no write may pass, whatever the policy. */
  #pause?: { refused: number };

  constructor(
    private readonly plan: ContextPlan,
    private readonly redactor: Redactor,
  ) {
    this.seenAtLogin = [...(plan.state?.seenAtLogin ?? [])];
    this.log = new BrowserLog(redactor);
    this.credentials = new SiteCredentials(plan.site);
    this.sockets = new Sockets(plan, (sent, rootId, after) => this.admits(sent, rootId, after));
  }

  admits(sent: Sent, rootId: string | undefined, after?: Circumstances['after']): boolean {
    const { policy, site } = this.plan;
    learnFromRequest(this.redactor, sent);
    if (policy === 'capture') {
      this.#noteAtLogin(sent);
      return true;
    }

    // A secret header's value is the app's to send around. It signs nobody in.
    const isPassword = (value: string): boolean =>
      this.redactor.isPassword(value) && !Object.values(site.headers).includes(value);
    const evidence = {
      seenAtLogin: this.seenAtLogin,
      isSecret: (value: string): boolean => this.redactor.isSecret(value),
      isRefreshToken: (value: string): boolean => this.redactor.isRefreshToken(value),
    };
    const inForce = this.#pause ? { ...policy, writes: 'none' as const, testsLogin: false } : policy;
    const decision = classifyRequest(sent, { origins: site.origins, policy: inForce, isPassword, evidence, after });
    if (rootId !== undefined && this.internalIds.has(rootId)) return decision.type !== 'refusal';

    if (this.#pause && decision.type === 'refusal' && !decision.harmless) {
      // No rule is missing, so it voids no verdict. Whoever paused the writes weighs it.
      this.#pause.refused++;
      decision.harmless = true;
    }
    if (decision.type === 'write') for (const listener of this.writeListeners) listener();
    const { method, url } = sent;
    if (decision.type === 'refusal') this.#logRefusal(decision, sent);
    else if (decision.type !== 'read') this.log.add({ method, ...decision, url });
    else if (decision.reason) this.log.add({ type: 'allowed', method, url, reason: decision.reason });
    return decision.type !== 'refusal';
  }

  async withoutWrites(work: () => Promise<void>): Promise<number> {
    const pause = (this.#pause = { refused: 0 });
    await work().finally(() => (this.#pause = undefined));
    return pause.refused;
  }

  begin(what: 'action' | 'navigation'): void {
    this.log.makeRoom();
    this.#action = what === 'action' ? { refusals: [], submitted: false } : undefined;
  }

  newDocumentIn(tabId: string): void {
    this.sockets.newDocumentIn(tabId);
    // What the next page sends as it loads is no part of the form that led there.
    if (this.#action?.submitted) this.#action = undefined;
  }

  /** The page and the network each tell of a form, in either order. */
  formSubmitted(): void {
    const { policy } = this.plan;
    if (!this.#action || policy === 'capture') return;
    this.#action.submitted = true;
    for (const refusal of this.#action.refusals.splice(0))
      refusal.needs = policy.writes === 'none' ? 'changes' : 'writes';
  }

  #logRefusal(refusal: Refusal, { url, kind }: Sent): void {
    const isOwn = this.plan.site.origins.includes(new URL(url.replace(/^ws/, 'http')).origin);
    this.log.add(refusal);
    if (refusal.reason !== 'write' || refusal.harmless || !isOwn) return;
    this.#action?.refusals.push(refusal);
    if (this.#action?.submitted || kind === 'page') this.formSubmitted();
  }

  #noteAtLogin(sent: Sent): void {
    if (isSafeMethod(sent.method) || sent.kind === 'beacon' || this.seenAtLogin.length >= MAX_SEEN_AT_LOGIN) return;
    const signature = signatureOf(readOutgoing(sent));
    if (signature.length < 1000 && !this.seenAtLogin.includes(signature)) this.seenAtLogin.push(signature);
  }
}
