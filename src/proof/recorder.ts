import { createHash } from 'node:crypto';
import { aim, ambiguous, noElement } from './aim.js';
import { type Check, type CheckRequest, checkSchema, type Evaluated } from './check.js';
import { briefFor, durableTarget, elementsOf, withQuotedText } from './durable.js';
import { evaluate, firstLine } from './evaluate.js';
import { withEvidence } from './evidence.js';
import { generalize, generalizeTemplate } from './generalize.js';
import { findGeneratedIds } from './generated-ids.js';
import type { Entry, StepEntry } from './journal.js';
import { isAbsence, KINDS, readsEvents } from './kinds/catalog.js';
import { Malformed } from './kinds/kind.js';
import { draftOf } from './request.js';
import { isPassive } from './scene.js';
import type { Stage } from './stage.js';
import type { Step } from './step.js';
import type { Target } from './target.js';
import { mapTexts, textsOf } from './variables.js';

/** Keeps a live attempt's steps and checks as data that can be replayed. */
export class Recorder {
  readonly entries: Entry[] = [];
  readonly #visited: string[] = [];
  #logIndex: number;
  #storage = '';

  /** `quotes` are the texts that the ticket's criteria quote. */
  constructor(
    private readonly stage: Stage,
    private readonly quotes: string[] = [],
  ) {
    this.#logIndex = stage.host.log.length;
  }

  /** A durable target for an element that is about to be acted on. */
  async target(refOrSelector: string): Promise<Target> {
    const { stage } = this;
    if (stage.dialog) throw new Error('A native dialog is open. Answer it first.');
    const locator = stage.locate(refOrSelector);
    const { count, element } = await stage.ask(elementsOf(locator)).catch((error: unknown) => {
      throw /aria-ref/.test(String(error)) ? noElement(refOrSelector) : new Error(firstLine(error));
    });
    if (count > 1) throw ambiguous(refOrSelector, count);
    const target = element && (await stage.ask(durableTarget(stage, element, briefFor(stage, 'action'))));
    if (!target) throw noElement(refOrSelector);
    return stage.ask(withQuotedText(stage, element, target, this.quotes));
  }

  /** Records a step that succeeded and has settled. It comes with literal values and absolute URLs. */
  async step(step: Step): Promise<void> {
    const { stage } = this;
    stage.endStep(step.action);
    this.#noteWrites(stage.began.logIndex);
    const stored = mapTexts(step, (text) => this.#stored(text));
    if (stored.action === 'goto') stored.url = stored.url.replace(/^\{\{baseUrl\}\}(\/|$)/, '/');
    const entry: StepEntry = { step: stored };
    const hadWritten = this.entries.some((one) => 'step' in one && one.wrote);
    this.entries.push(entry);
    this.#noteWrites(stage.host.log.length);
    stage.templates.clear();
    if (step.action === 'goto') this.#visited.push(step.url);
    // Opening the row that the test has just made reveals its id too.
    const opensOwn =
      hadWritten && stored.action === 'click' && textsOf(stored.target).some((text) => text.includes('{{unique}}'));
    if (entry.wrote || opensOwn) await this.#learnIds(entry);
    this.#visited.push(stage.page.url());
    if (!isPassive(step.action) && (await this.#storageChanged())) entry.stored = true;
  }

  /** Evaluates a check through its durable locator, and records it. Throws for a malformed one, which is not recorded. */
  async check(request: CheckRequest): Promise<{ check: Check; result: Evaluated; advice?: string }> {
    const { stage } = this;
    try {
      const check = await this.#compose(request);
      const evaluation = await evaluate(stage, check);
      if (evaluation.lost)
        throw new Malformed(
          `${evaluation.result.found} Use a ref. To check that it is there at all, use kind visible.`,
        );
      this.#noteWrites(stage.host.log.length);
      this.entries.push({ check });
      const result = await withEvidence(stage, check, evaluation);
      const doubt = result.vacuous && `This check shows nothing: ${result.vacuous}.`;
      const advice = result.outcome === 'failed' ? evaluation.finding?.advice : doubt;
      return { check, result, ...(advice && { advice }) };
    } catch (error) {
      throw new Error(stage.options.redactor.redact(firstLine(error)), { cause: error });
    } finally {
      stage.templates.clear();
    }
  }

  async #compose(request: CheckRequest): Promise<Check> {
    const { stage } = this;
    const draft = draftOf(request);
    let check = mapTexts(draft.check, (text) => stage.fill(text));
    KINDS[check.kind].expectation(check);
    KINDS[check.kind].subject(check);
    if (stage.dialog && !readsEvents(check))
      throw new Malformed('A native dialog is open. Check it with kind dialog, or answer it first.');
    const aimAt = (given: string): ReturnType<typeof aim> => stage.ask(aim(stage, stage.fill(given), check));
    if (draft.target) check = { ...check, ...(await aimAt(draft.target)) };
    if (draft.other) check.other = (await aimAt(draft.other)).target;
    if (check.other && JSON.stringify(check.other) === JSON.stringify(check.target)) {
      throw new Malformed('target and other are the same element.');
    }
    if (textsOf(check).some((text) => stage.options.redactor.redact(text) !== text || text.includes('[redacted]'))) {
      throw new Malformed('A check cannot be about a secret. Check the text around it.');
    }
    const stored = mapTexts(check, (text) => this.#stored(text));
    // These are words of the check's own language, whatever a variable happens to hold.
    if (/^(state|aligned)$/.test(check.kind)) stored.expected = check.expected;
    if (/^(size|style|attribute)$/.test(check.kind)) stored.name = check.name;
    if (isAbsence(check) && !check.during && this.#wasSeenToCome(stored)) stored.during = 'now';
    return checkSchema.parse(stored);
  }

  /** A message that was checked to show, or waited out, and is then checked not to: it has to go, not to never come. */
  #wasSeenToCome(check: Check): boolean {
    if (!/^(visible|text|count)$/.test(check.kind)) return false;
    const marks = ({ target, kind, expected }: Check): string[] => {
      const words = textsOf(target?.at(-1));
      // Two buttons of different names are not the same thing.
      const own = words.length > 0 ? words : [target?.at(-1)?.role ?? []].flat();
      return kind === 'text' ? [...own, String(expected)] : own;
    };
    const isSame = (earlier: Check): boolean =>
      check.kind === 'text' && earlier.kind === 'text'
        ? check.expected === earlier.expected
        : marks(earlier).some((mark) => marks(check).includes(mark));
    const recent = this.entries.slice(
      this.entries.findLastIndex((one) => 'step' in one && !isPassive(one.step.action)) + 1,
    );
    return recent.some((one) =>
      'check' in one
        ? !one.check.not && one.check.kind !== 'count' && isSame(one.check)
        : one.step.action === 'wait' && marks(check).includes(one.step.textGone ?? ''),
    );
  }

  #stored(text: string): string {
    const { templates, variables, options } = this.stage;
    const template = templates.get(text);
    return options.redactor.redact(template ? generalizeTemplate(template, variables) : generalize(text, variables));
  }

  /** Writes belong to the latest step, also those that come after it settled, such as an autosave. */
  #noteWrites(upTo: number): void {
    const latest = this.entries.findLast((entry) => 'step' in entry);
    for (const one of latest ? this.stage.host.log.slice(this.#logIndex, upTo) : []) {
      if (one.type === 'write') latest!.wrote = true;
      if (one.type === 'refusal' && !one.harmless) latest!.refused = true;
    }
    this.#logIndex = Math.max(this.#logIndex, upTo);
  }

  async #learnIds(entry: StepEntry): Promise<void> {
    const { variables, options } = this.stage;
    for (const { name, value, source } of await findGeneratedIds(this.stage, this.#visited)) {
      const isKnown = value.length >= 4 ? generalize(value, variables) !== value : variables[name] === value;
      if (isKnown || options.redactor.contains(value)) continue;
      let free = name;
      for (let n = 2; Object.hasOwn(variables, free); n++) free = `${name}${n}`;
      variables[free] = value;
      entry.learns = { ...entry.learns, [free]: options.redactor.redactDeep(source) };
    }
  }

  async #storageChanged(): Promise<boolean> {
    const { stage } = this;
    if (stage.dialog) return false;
    const storage = stage.page
      .evaluate(() =>
        JSON.stringify([localStorage, sessionStorage].map((one) => Object.entries(one).map(String).sort())),
      )
      .catch(() => '');
    const state = await stage.ask(Promise.all([stage.host.context.cookies(), storage])).catch(() => undefined);
    if (!state) return false;
    const cookies = state[0].map(({ name, value }) => `${name}=${value}`).sort();
    const before = this.#storage;
    this.#storage = createHash('sha256')
      .update(JSON.stringify([cookies, state[1]]))
      .digest('hex');
    return before !== '' && before !== this.#storage;
  }
}
