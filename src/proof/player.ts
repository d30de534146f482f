import { describeStep } from './describe.js';
import { evaluate, type Evaluation, firstLine } from './evaluate.js';
import { readGeneratedId } from './generated-ids.js';
import type { StepEntry } from './journal.js';
import type { AnyCheck } from './kinds/kind.js';
import type { Playable } from './locate.js';
import { eventually, Performer, type PerformOptions } from './perform.js';
import { outage } from './readiness.js';
import type { Scene } from './scene.js';
import type { Step } from './step.js';
import { hollowCheck, type Weighed } from './vacuity.js';
import { mapTexts } from './variables.js';

export interface Outcome {
  /** `broken`: a step could not be taken, or a check could not tell. `fault`: the environment got in the way. */
  outcome: 'pass' | 'fail' | 'broken' | 'fault';
  detail: string;
  /** The length of the context's log at the first failed check or broken step. */
  logIndex: number;
}

const INPUT = new Set<Step['action']>(['type', 'credential', 'tick', 'select', 'upload', 'dialog', 'drag']);
const UNREACHABLE =
  /net::ERR_(CONNECTION|NAME|ADDRESS|INTERNET|NETWORK|TIMED_OUT|EMPTY|SSL|CERT|PROXY)|page\.goto: Timeout/;

/** Goes through a recording's steps and checks, and keeps what they say of each criterion. */
export class Player {
  /** The steps that were tried, in words. */
  readonly steps: string[] = [];
  readonly checks: Weighed[] = [];
  readonly #setbacks = new Map<number, Outcome[]>();
  readonly #performer: Performer;
  /** Why steps are being skipped. */
  #stuck: Outcome | undefined;
  /** Something that was skipped outlasts its page. */
  #missedChange = false;
  /** Input was skipped, and the next check is presumably about what became of it. */
  #missedInput = false;
  /** What a wait was for never came. A check may still fail, but one that holds is not believed. */
  #unmet: Outcome | undefined;

  constructor(
    private readonly scene: Scene,
    private readonly options: PerformOptions,
  ) {
    this.#performer = new Performer(scene, options);
  }

  async step(entry: Omit<StepEntry, 'step'> & { step: Playable<Step> }): Promise<void> {
    const { action } = entry.step;
    if (action === 'goto' && this.#stuck?.outcome === 'broken' && !this.#missedChange && !this.#missedInput)
      this.#stuck = undefined;
    // These set up the window for whatever comes later.
    if (!this.#stuck || action === 'resize' || action === 'media') await this.#take(entry);
    if (!this.#stuck) return;
    this.#missedChange ||= entry.wrote === true || entry.stored === true;
    this.#missedInput ||= INPUT.has(action);
  }

  /** Undefined if the check could not be reached. */
  async check(check: AnyCheck): Promise<(Evaluation & Weighed) | undefined> {
    const note = (setback: Outcome): undefined => {
      this.#setbacks.set(check.criterion, [...(this.#setbacks.get(check.criterion) ?? []), setback]);
    };
    this.#missedInput = false;
    if (this.#stuck) return note(this.#stuck);
    if (this.options.signal?.aborted) return note(this.#setback('fault', 'The replay was stopped.'));
    try {
      const evaluation = await evaluate(this.scene, check);
      const { outcome, description, expected, found } = evaluation.result;
      if (outcome === 'failed') note(this.#setback('fail', `Expected ${description}: ${expected}. Found: ${found}`));
      if (outcome === 'unknown')
        note(this.#setback(outage(this.scene) ? 'fault' : 'broken', `Could not check ${description}. ${found}`));
      if (outcome === 'held' && this.#unmet) note(this.#unmet);
      const weighed = { ...evaluation, check, afterSteps: this.steps.length };
      this.checks.push(weighed);
      return weighed;
    } catch (error) {
      return note(this.#setback('broken', `Could not check. ${firstLine(error)}`));
    }
  }

  outcomeOf(criterion: number): Outcome {
    const setbacks = this.#setbacks.get(criterion) ?? [];
    const worst = (['fail', 'fault', 'broken'] as const).flatMap(
      (kind) => setbacks.find(({ outcome }) => outcome === kind) ?? [],
    );
    if (worst[0]) return worst[0];
    const checks = this.checks.filter(({ check }) => check.criterion === criterion);
    const hollow = hollowCheck(checks)?.result;
    if (hollow) return this.#setback('broken', `The check on ${hollow.description} shows nothing: ${hollow.vacuous}.`);
    return this.#setback('pass', checks.length === 1 ? 'Its check held.' : `All ${checks.length} checks held.`);
  }

  async #take(entry: Parameters<Player['step']>[0]): Promise<void> {
    const { scene, options } = this;
    const say = (step: Playable<Step>): string => scene.options.redactor.redact(describeStep(step));
    const at = this.steps.push(say(entry.step)) - 1;
    if (entry.step.action !== 'wait') this.#unmet = undefined;
    try {
      options.signal?.throwIfAborted();
      const step = mapTexts(entry.step, (text) => scene.fillStored(text));
      this.steps[at] = say(step);
      await this.#performer.perform(step);
      for (const [name, source] of Object.entries(entry.learns ?? {})) {
        const value = await eventually(() => readGeneratedId(scene, source), options.actionMs);
        if (value !== undefined) scene.variables[name] = value;
      }
    } catch (error) {
      const down = options.signal?.aborted ? 'The replay was stopped.' : outage(scene);
      const isFault = down !== undefined || UNREACHABLE.test(String(error));
      const reason =
        down ?? (/Timeout \d+ms/.test(firstLine(error)) && !isFault ? whyTimedOut(String(error)) : firstLine(error));
      const setback = this.#setback(
        isFault ? 'fault' : 'broken',
        `Step ${at + 1} could not be taken: ${this.steps[at]}. ${reason}`,
      );
      this.steps[at] += ' (could not be taken)';
      if (entry.step.action === 'wait' && !isFault) this.#unmet = setback;
      else this.#stuck ??= setback;
    }
  }

  #setback(outcome: Outcome['outcome'], detail: string): Outcome {
    return { outcome, detail: this.scene.options.redactor.redact(detail), logIndex: this.scene.host.log.length };
  }
}

function whyTimedOut(log: string): string {
  if (log.includes('intercepts pointer events')) return 'Another element covers it.';
  if (log.includes('did not find some options')) return 'It has no such option.';
  const state = /element is (not \w+)/.exec(log)?.[1];
  if (state) return `The element is ${state}.`;
  return log.includes('locator resolved to') ? 'It did not finish in time.' : 'The element was not found.';
}
