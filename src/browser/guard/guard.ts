import type { Redactor } from '../../redact/redactor.js';
import { type Circumstances, classifyRequest } from './classify.js';
import type { ContextPlan } from '../guarded.js';
import { BrowserLog } from '../browser-log.js';
import { learnFromRequest } from '../learn-secrets.js';
import type { Sent } from './outgoing.js';
import { SiteCredentials } from './site-credentials.js';
import { Sockets } from './sockets.js';

/** Marks the answer that the guard gives in the server's place. */
export const REFUSED_HEADER = 'x-qa-refused';

/** Applies one context's policy to what it sends, and keeps the account. */
export class Guard {
  readonly log: BrowserLog;
  readonly credentials: SiteCredentials;
  readonly sockets: Sockets;
  /** The targets of the product's own pages. */
  readonly internalIds = new Set<string>();
  readonly writeListeners: (() => void)[] = [];

  constructor(
    private readonly plan: ContextPlan,
    private readonly redactor: Redactor,
  ) {
    this.log = new BrowserLog(redactor);
    this.credentials = new SiteCredentials(plan.site);
    this.sockets = new Sockets(plan, (sent, rootId, after) => this.admits(sent, rootId, after));
  }

  admits(sent: Sent, rootId: string | undefined, after?: Circumstances['after']): boolean {
    const { policy, site } = this.plan;
    learnFromRequest(this.redactor, sent);
    if (policy === 'capture') return true;

    // A secret header's value is the app's to send around. It signs nobody in.
    const isPassword = (value: string): boolean =>
      this.redactor.isPassword(value) && !Object.values(site.headers).includes(value);
    const decision = classifyRequest(sent, { origins: site.origins, policy, isPassword, after });
    if (rootId !== undefined && this.internalIds.has(rootId)) return decision.type !== 'refusal';

    if (decision.type === 'write') for (const listener of this.writeListeners) listener();
    if (decision.type !== 'read') this.log.add({ ...decision, url: sent.url });
    return decision.type !== 'refusal';
  }
}
