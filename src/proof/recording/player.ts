import { isBug } from '../../errors.js';
import type { Check } from '../checks/check.js';
import { clausesOf, doubtsOnPage, lasting } from '../checks/doubts/on-page.js';
import { type Evaluation, filledIn, firstLine } from '../checks/evaluate.js';
import type { AnyCheck } from '../checks/kind.js';
import { locatorOf, type Playable } from '../locators/locate.js';
import { isPassive, type PageSession } from '../session/page-session.js';
import { outage } from '../session/readiness.js';
import { describeStep } from '../steps/describe.js';
import { eventually, StepExecutor, type StepOptions, whyNotTaken } from '../steps/executor.js';
import { readGeneratedId } from '../steps/generated-ids.js';
import type { Step } from '../steps/schema.js';
import { EffectFollower } from './effect-follower.js';
import type { CaseOpening, StepEntry } from './entry.js';
import { chooseSpelling, evaluateInAnySpelling } from './spellings.js';
import type { MadeCheck, Setback } from './transcript.js';

type Trouble = Omit<Setback, 'criterion'>;
type PlayableEntry = Omit<StepEntry, 'step'> & { step: Playable<Step> };

const INPUT = new Set<Step['action']>(['type', 'credential', 'tick', 'select', 'upload', 'dialog', 'drag']);
const UNREACHABLE =
  /net::ERR_(CONNECTION|NAME|ADDRESS|INTERNET|NETWORK|TIMED_OUT|EMPTY|SSL|CERT|PROXY)|page\.goto: Timeout/;
const STOPPED = 'The replay was stopped.';

/** Goes through recorded steps and checks, and notes what it finds. A step that breaks costs the cases that need it. */
export class Player {
  readonly steps: { at: number; text: string }[] = [];
  readonly checks: MadeCheck[] = [];
  readonly setbacks: Setback[] = [];
  readonly #follower: EffectFollower;
  /** Why steps are being skipped. */
  #stuck: Trouble | undefined;
  /** Something that was skipped outlasts its page. */
  #missedChange = false;
  /** Input was skipped, and this case's next check is presumably about what became of it. */
  #missedInput = false;
  /** What a wait was for never came. A check may still fail, but one that holds is not believed. */
  #unmet: Trouble | undefined;
  /** Values that could not be read. Each costs only the checks that use it. */
  readonly #unread = new Map<string, Trouble>();

  constructor(
    private readonly session: PageSession,
    private readonly options: StepOptions,
    /** How many steps another browser has taken before these. */
    private readonly stepsBefore = 0,
  ) {
    const executor = new StepExecutor(session, options);
    this.#follower = new EffectFollower(session, options, (step) => executor.perform(step));
  }

  /** What each new cover said that was closed on the way. */
  get closedCovers(): string[] {
    return this.#follower.covers.words;
  }

  /** Whether all has gone as recorded, so that there is nothing to hold against a later case. */
  get isOnCourse(): boolean {
    return !this.#stuck && this.setbacks.length === 0 && this.closedCovers.length === 0;
  }

  /** Waits for the app's answer to the last action, as the next step would. */
  async endCase(): Promise<void> {
    await this.#stopIfRejected({ wait: true });
  }

  openCase({ unchanged }: Pick<CaseOpening, 'unchanged'>): void {
    this.session.expectsNoChange = unchanged === true;
    this.#missedInput = false;
  }

  async step(entry: PlayableEntry, at = -1): Promise<void> {
    const { action } = entry.step;
    await this.#stopIfRejected({ wait: !isPassive(action) });
    if (entry.step.action === 'read') {
      this.session.remembered.delete(entry.step.name);
      if (this.#stuck) this.#unread.set(entry.step.name, this.#stuck);
      else this.#unread.delete(entry.step.name);
    }
    if (action === 'goto' && this.#stuck?.outcome === 'broken' && !this.#missedChange && !this.#missedInput)
      this.#stuck = undefined;
    // These set up the window for whatever comes later.
    if (!this.#stuck || ['resize', 'media', 'simulate'].includes(action)) await this.#take(entry, at);
    if (!this.#stuck) return;
    this.#missedChange ||= entry.wrote === true || entry.stored === true;
    this.#missedInput ||= INPUT.has(action);
  }

  /** Undefined if the check could not be reached. `illustrate` may add a picture to its result. */
  async check(
    check: AnyCheck,
    at = -1,
    illustrate = (evaluation: Evaluation): Promise<MadeCheck['result']> => Promise.resolve(evaluation.result),
  ): Promise<MadeCheck | undefined> {
    const note = (trouble: Trouble): undefined => void this.setbacks.push({ ...trouble, criterion: check.criterion });
    this.#missedInput = false;
    await this.#stopIfRejected({ wait: false });
    if (this.#stuck) return note(this.#stuck);
    const [unread] = (check.remembers ?? []).flatMap((name) => this.#unread.get(name) ?? []);
    if (unread) return note(unread);
    if (this.options.signal?.aborted) return note(this.#trouble('fault', STOPPED));
    try {
      await this.#follower.dismissLatecomers();
      const evaluation = await this.#unlessDoubted(check, await this.#evaluate(check));
      const { outcome, description, found, absence } = evaluation.result;
      const rejected = await this.#stopIfRejected({ wait: outcome !== 'held' });
      if (rejected) return note(rejected);
      const cover = outcome !== 'held' && !absence && !outage(this.session) && (await this.#follower.unaskedCover());
      if (cover) return note(this.#trouble('broken', `Could not check ${description}. ${cover}`));
      const doubt = await this.#follower.covers.doubtAbout(filledIn(this.session, check), evaluation.result);
      if (doubt) return note(this.#trouble('broken', `Could not check ${description}. ${doubt}`));
      if (outcome === 'unknown')
        note(this.#trouble(outage(this.session) ? 'fault' : 'broken', `Could not check ${description}. ${found}`));
      if (outcome === 'held' && this.#unmet) note(this.#unmet);
      const { marks } = this.session;
      const made = {
        at,
        check: check as Check,
        result: await illustrate(evaluation),
        afterSteps: this.stepsBefore + this.steps.length,
        marks,
      };
      this.checks.push(made);
      return made;
    } catch (error) {
      if (isBug(error)) throw error;
      return note(this.#trouble('broken', `Could not check. ${firstLine(error)}`));
    }
  }

  /** An absence that failed may have found the very cover, so none is closed for it. */
  async #evaluate(check: AnyCheck): Promise<Evaluation> {
    const { session } = this;
    const first = await evaluateInAnySpelling(session, check);
    const { outcome, absence } = first.result;
    if (outcome === 'held' || (absence && outcome === 'failed') || outage(session)) return first;
    const { target } = filledIn(session, check);
    if (!(await this.#follower.closeNewCover(target && locatorOf(session.page, target)))) return first;
    session.patience.restart();
    return evaluateInAnySpelling(session, check);
  }

  /** An app may have changed so that a check holds for another reason than it did, as when a button has become a link. */
  async #unlessDoubted(check: AnyCheck, evaluation: Evaluation): Promise<Evaluation> {
    const { result, finding } = evaluation;
    if (result.outcome !== 'held' || check.doubted) return evaluation;
    const doubts = lasting(await doubtsOnPage(this.session, filledIn(this.session, check), finding!));
    if (doubts.length === 0) return evaluation;
    const found = `It holds, though ${clausesOf(doubts)}. Its recording does not know of that.`;
    return { finding, result: { ...result, outcome: 'unknown', found, where: undefined } };
  }

  /** What follows a write that the app turned down would fail for that reason alone. */
  async #stopIfRejected(patience: { wait: boolean }): Promise<Trouble | undefined> {
    const detail = this.#stuck ? undefined : await this.#follower.rejection(patience);
    if (!detail) return undefined;
    this.#missedChange = true;
    return (this.#stuck = this.#trouble('broken', detail));
  }

  async #take(entry: PlayableEntry, at: number): Promise<void> {
    const { session, options } = this;
    const tried = { at, text: describeStep(entry.step) };
    const number = this.stepsBefore + this.steps.push(tried);
    if (entry.step.action !== 'wait' && entry.step.action !== 'read') this.#unmet = undefined;
    let step = entry.step;
    try {
      options.signal?.throwIfAborted();
      await chooseSpelling(session, step, options.actionMs);
      step = session.filled(step);
      tried.text = describeStep(step);
      const isTaken = await this.#follower.take(step, entry, `Step ${number} (${tried.text})`);
      if (!isTaken) return void (tried.text += ' (skipped: it was not there)');
      for (const [name, source] of Object.entries(entry.learns ?? {})) {
        const value = await eventually(() => readGeneratedId(session, source), options.actionMs);
        if (value !== undefined) session.variables[name] = value;
      }
    } catch (error) {
      if (isBug(error)) throw error;
      const unreachable = UNREACHABLE.test(String(error)) ? firstLine(error) : undefined;
      const down = options.signal?.aborted ? STOPPED : (outage(session) ?? unreachable);
      const cause = down ?? (await this.#follower.coverOver(step)) ?? whyNotTaken(error);
      const detail = `Step ${number} could not be taken: ${tried.text}. ${cause}`;
      const trouble = this.#trouble(down ? 'fault' : 'broken', detail);
      tried.text += ' (could not be taken)';
      if (entry.step.action === 'wait' && !down) this.#unmet = trouble;
      else if (entry.step.action === 'read' && !down) this.#unread.set(entry.step.name, trouble);
      else this.#stuck ??= trouble;
    }
  }

  #trouble(outcome: Trouble['outcome'], detail: string): Trouble {
    return { outcome, detail, marks: this.session.marks };
  }
}
