// A check can hold for a reason that its agent did not mean. Only the agent knows, so it is asked, once.
import type { Page } from 'playwright';
import { isOwnUrl } from '../../../browser/guard/trust.js';
import { isPassive, type PageSession } from '../../session/page-session.js';
import type { Step } from '../../steps/schema.js';
import { isAbsence, kindOf } from '../catalog.js';
import type { Check } from '../check.js';
import { type Doubt, Malformed, type Observation } from '../kind.js';
import { shortUrl } from '../../text/urls.js';
import { Lookalikes } from './lookalikes.js';
import { clausesOf, doubtsOnPage, lasting } from './on-page.js';

export class Doubts {
  readonly #lookalikes: Lookalikes;
  /** By criterion, as an agent sends the cases of them all before it reads a refusal. */
  readonly #refused = new Set<string>();
  /** The tabs that there were when the agent last acted, or turned to one. */
  #knownTabs: Page[];

  constructor(private readonly session: PageSession) {
    this.#lookalikes = new Lookalikes(session);
    this.#knownTabs = session.tabs();
  }

  openCase(): void {
    this.#lookalikes.openCase();
  }

  /** `coming` are the checks that are known to follow. */
  async beforeStep(action: Step['action'], coming: Check[]): Promise<void> {
    if (action === 'tab' || !isPassive(action)) this.#knownTabs = this.session.tabs();
    for (const check of coming) await this.#lookalikes.look(check);
  }

  beforeCheck(check: Check): Promise<void> {
    return this.#lookalikes.look(check);
  }

  /**
   * For a check that held. Throws the first time that it is in doubt. `given` is the selector of its target as the agent wrote it.
   * `despite` is what the agent then stood by it against, and `doubted` whether a replay would find something against it.
   */
  async weigh(check: Check, finding: Observation, given?: string): Promise<{ despite?: string; doubted: boolean }> {
    const onPage = await doubtsOnPage(this.session, check, finding);
    const doubted = lasting(onPage).length > 0;
    if (this.session.dialog) return { doubted };
    if (given) await this.#lookalikes.look(check);
    // The agent's own lookalikes take in the whole case.
    const lookalike = given === undefined ? undefined : this.#lookalikes.doubtAbout(check, given);
    const doubts = [lookalike, ...onPage.filter(({ isOfLookalike }) => !isOfLookalike), this.#otherTab(check)]
      .filter((one) => one !== undefined)
      .filter(({ isOfTarget }) => !isOfTarget || !this.#lookalikes.hasMatched(check));
    if (doubts.length === 0) return { doubted };
    const refusal = JSON.stringify([check.criterion, check.target, !kindOf(check).countsMatches && check.expected]);
    if (this.#refused.has(refusal)) return { despite: clausesOf(doubts), doubted };
    this.#refused.add(refusal);
    const remedies = doubts.map(({ remedy }) => remedy).join(' ');
    throw new Malformed(`It holds, though ${clausesOf(doubts)}. ${remedies} If not, send the same check again.`);
  }

  #otherTab(check: Check): Doubt | undefined {
    const { session } = this;
    if (kindOf(check).readsEvents || !(isAbsence(check) || session.expectsNoChange)) return undefined;
    const tab = session.tabs().find((one) => one !== session.page && !this.#knownTabs.includes(one));
    if (!tab || !isOwnUrl(session.host.site, tab.url())) return undefined;
    return {
      though: `the last action opened ${shortUrl(tab.url(), session.host.site.baseUrl)} in another tab`,
      remedy: 'If the result may be there, check in that tab.',
    };
  }
}
