import { Baseline } from '../checks/baseline.js';
import { filledTarget } from '../locators/quotes.js';
import { refIn, targetOf, withinRef, withWholeWords } from '../locators/selector.js';
import { aim, ambiguous, noElement } from '../checks/aim.js';
import type { Check, CheckRequest } from '../checks/check.js';
import { checkSchema } from '../checks/schema.js';
import { describeStep } from '../steps/describe.js';
import type { MadeCheck } from './transcript.js';
import { agentsOwn } from '../locators/agents-own.js';
import { whyNoneIsMeant } from '../locators/whole-words.js';
import { EffectRecorder } from './effect-recorder.js';
import { briefFor, durableTarget, elementsOf, withQuotedText } from '../locators/durable.js';
import { evaluate, firstLine } from '../checks/evaluate.js';
import { observedBy } from '../checks/observed.js';
import { withPicture } from '../checks/picture.js';
import { generalize, generalizeTemplate } from '../text/generalize.js';
import { findGeneratedIds } from '../steps/generated-ids.js';
import type { CaseOpening, Entry, StepEntry } from './entry.js';
import { isAbsence, kindOf } from '../checks/catalog.js';
import { Malformed } from '../checks/kind.js';
import { Doubts } from '../checks/doubts/doubts.js';
import { lookalikeOf } from '../checks/doubts/lookalikes.js';
import { draftOf } from '../checks/request.js';
import { aimSource } from '../rules/aim.js';
import { asVariables, namesUsed } from '../rules/remembered.js';
import { isPassive } from '../session/page-session.js';
import type { AgentPageSession } from '../session/agent-page-session.js';
import type { Step } from '../steps/schema.js';
import type { Target } from '../locators/target.js';
import { fillIn, mapTexts, textsOf } from '../text/variables.js';
import { asksServer, storageOf } from '../session/carried-over.js';

/** Keeps a live attempt's steps and checks as data that can be replayed. */
export class Recorder {
  readonly entries: Entry[] = [];
  readonly steps: { at: number; text: string }[] = [];
  readonly baseline: Baseline;
  readonly #visited: string[] = [];
  readonly #effects: EffectRecorder;
  readonly #doubts: Doubts;
  #logIndex: number;
  #storage = '';

  /** `quotes` are the texts that the ticket's criteria quote. Without `ticketText`, no value counts as observed. */
  constructor(
    private readonly session: AgentPageSession,
    private readonly quotes: string[] = [],
    private readonly ticketText?: string,
  ) {
    this.#logIndex = session.host.log.length;
    this.#effects = new EffectRecorder(session, quotes);
    this.baseline = new Baseline(session, true);
    this.#doubts = new Doubts(session);
  }

  openCase(opened: CaseOpening): void {
    this.entries.push({ case: opened });
    this.session.expectsNoChange = opened.unchanged === true;
    this.baseline.openCase();
    this.#doubts.openCase();
  }

  async beforeStep(action: Step['action']): Promise<void> {
    await this.#doubts.beforeStep(action, await this.baseline.beforeStep(action));
  }

  /** Says which checks are to come in this case, so that they can be tried before its actions too. */
  announce(requests: CheckRequest[]): void {
    const { session } = this;
    const build = async (request: CheckRequest): Promise<Check> => {
      const { target, other, values, ...draft } = draftOf(request);
      if (other ?? values) throw new Malformed('It is left to the replay.');
      const check: Check = mapTexts(draft, (text) => fillIn(text, session.variables));
      if (!target) return check;
      // Aiming waits for a selector that matches nothing, which is just what it may do before the action.
      return {
        ...check,
        ...(refIn(target)
          ? await aim(session, target, check)
          : { target: targetOf(filledTarget(target, (name) => fillIn(name, session.variables))) }),
      };
    };
    this.baseline.coming = requests.map((request) => [JSON.stringify(request), () => build(request)]);
  }

  /** A durable target for an element that is about to be acted on. */
  async target(refOrSelector: string): Promise<Target> {
    const { session } = this;
    if (session.dialog) throw new Error('A native dialog is open. Answer it first.');
    const locator = session.locate(refOrSelector);
    const { count, element } = await session.ask(elementsOf(locator)).catch((error: unknown) => {
      throw /aria-ref/.test(String(error)) ? noElement(refOrSelector) : new Error(firstLine(error));
    });
    if (count > 1) {
      // Of "Save" and "Save draft", the agent means the one that it named in full.
      const whole = withWholeWords(session.fillTarget(refOrSelector));
      if ((await session.ask(elementsOf(session.locate(whole)))).count === 1) return this.target(whole);
      throw ambiguous(refOrSelector, count);
    }
    await this.#refuseMismatch(refOrSelector);
    const target = element && (await session.ask(durableTarget(session, element, briefFor(session, 'action'))));
    if (!target) throw noElement(refOrSelector, await this.#lookalikeOf(refOrSelector));
    const ours = [...briefFor(session, 'action').prefer, ...this.quotes];
    const read = Object.entries(asVariables(session.remembered)).flatMap(([name, value]) =>
      refOrSelector.includes(`{{${name}}}`) ? value : [],
    );
    const given = session.fillTarget(refOrSelector);
    const own = await session.ask(agentsOwn(session.page, given, element, target, { ours, read }));
    if (own && !session.options.redactor.contains(textsOf(own).join('\n'))) return own;
    return session.ask(withQuotedText(session, element, target, this.quotes));
  }

  /** Records a step that succeeded and has settled. It comes with literal values and absolute URLs. */
  async step(step: Step): Promise<void> {
    const { session } = this;

    this.#noteWrites(session.began.logIndex);
    const stored = mapTexts(step, (text) => this.#stored(text));
    if (stored.action === 'goto') stored.url = stored.url.replace(/^\{\{baseUrl\}\}(\/|$)/, '/');
    const entry: StepEntry = { step: stored };
    // Later steps depend on who acts, and on what an e-mail's link or code did, though no write shows it.
    if (step.action === 'role' || step.action === 'mail') entry.stored = true;
    const hadWritten = this.entries.some((one) => 'step' in one && one.wrote);
    this.steps.push({
      at: this.entries.length,
      text: describeStep(
        mapTexts(stored, (text) => fillIn(text, { ...asVariables(session.remembered), ...session.variables })),
      ),
    });
    this.entries.push(entry);
    this.#noteWrites(session.host.log.length);
    session.templates.clear();
    await this.#effects.step(entry);
    if (step.action === 'goto') this.#visited.push(step.url);
    // Opening the row that the test has just made reveals its id too.
    const opensOwn =
      hadWritten && stored.action === 'click' && textsOf(stored.target).some((text) => text.includes('{{unique}}'));
    if (entry.wrote || opensOwn) await this.#learnIds(entry);
    this.#visited.push(session.page.url());
    if (!isPassive(step.action) && (await this.#storageChanged())) entry.stored = true;
  }

  /** Evaluates a check through its durable locator, and records it. Throws for a malformed one, which is not recorded. */
  async check(request: CheckRequest): Promise<MadeCheck & { advice?: string }> {
    const { session } = this;
    try {
      const check = await this.#compose(request);
      const filled = session.filled(check);
      await this.#doubts.beforeCheck(filled);
      const evaluation = await evaluate(session, check);
      if (evaluation.result.outcome === 'held') {
        const selector = request.target && !refIn(request.target) ? request.target : undefined;
        const { despite, doubted } = await this.#doubts.weigh(filled, evaluation.finding!, selector);
        if (despite) evaluation.result.despite = despite;
        if (doubted) check.doubted = true;
      }
      if (evaluation.lost)
        throw new Malformed(
          `${evaluation.result.found} Use a ref. To check that it is there at all, use kind visible.`,
        );
      // A value that the page does not show was worked out, not observed.
      const observed = evaluation.result.outcome === 'failed' ? undefined : this.#observedBy(check);
      if (observed) check.observed = observed;
      this.#noteWrites(session.host.log.length);
      const [at, { marks }] = [this.entries.push({ check }) - 1, session];
      const heldBefore = await this.baseline.heldBefore(filled, evaluation, JSON.stringify(request));
      if (this.quotes.length > 0 && !session.dialog) await this.baseline.look();
      const result = await withPicture(session, check, evaluation);
      await this.#effects.check(check);
      const doubt = result.vacuous && `This check shows nothing: ${result.vacuous}.`;
      const advice = result.outcome === 'failed' ? evaluation.finding?.advice : doubt;
      return { at, check, result, afterSteps: this.steps.length, marks, heldBefore, ...(advice && { advice }) };
    } finally {
      session.templates.clear();
    }
  }

  async #refuseMismatch(given: string): Promise<void> {
    const { session } = this;
    if (refIn(given)) return;
    const own = targetOf(session.fillTarget(withinRef(given)?.[1] ?? given));
    const mismatch = await session.ask(whyNoneIsMeant(session, session.locate(given), own));
    if (mismatch) throw new Malformed(mismatch);
  }

  async #lookalikeOf(given: string): Promise<string | undefined> {
    const { session } = this;
    if (refIn(given) || withinRef(given)) return undefined;
    return session.ask(lookalikeOf(session, targetOf(session.fillTarget(given)))).catch(() => undefined);
  }

  async #compose(request: CheckRequest): Promise<Check> {
    const { session } = this;
    const { target, other, values, ...draft } = draftOf(request);
    const kind = kindOf(draft);
    let check: Check = mapTexts(draft, (text) => session.fill(text));
    kind.expectation(check);
    kind.subject(check);
    if (session.dialog && !kind.readsEvents)
      throw new Malformed('A native dialog is open. Check it with kind dialog, or answer it first.');
    const aimAt = (given: string): ReturnType<typeof aim> =>
      session.ask(aim(session, session.fillTarget(given), check));
    if (target) check = { ...check, ...(await aimAt(target)) };
    if (other) check.other = (await aimAt(other)).target;
    for (const [name, source] of Object.entries(values ?? {}))
      (check.values ??= []).push(await session.ask(aimSource(session, name, source)));
    if (check.other && JSON.stringify(check.other) === JSON.stringify(check.target)) {
      throw new Malformed('target and other are the same element.');
    }
    if (textsOf(check).some((text) => session.options.redactor.redact(text) !== text || text.includes('[redacted]'))) {
      throw new Malformed('A check cannot be about a secret. Check the text around it.');
    }
    const stored = mapTexts(check, (text) => this.#stored(text));
    if (kind.keyword) Object.assign(stored, { [kind.keyword]: check[kind.keyword] });
    if (kind.expression) stored.expected = this.#storedTemplate(String(draft.expected));
    stored.remembers = namesUsed(stored, session.remembered.keys(), kind.expression);
    if (isAbsence(check) && !check.during && this.#wasSeenToCome(stored)) stored.during = 'now';
    return checkSchema.parse(stored);
  }

  /** A message that was checked to show, or waited out, and is then checked not to: it has to go, not to never come. */
  #wasSeenToCome(check: Check): boolean {
    if (!kindOf(check).readsContent) return false;
    const marks = (one: Check): string[] => {
      const { target, expected } = one;
      const words = textsOf(target?.at(-1));
      // Two buttons of different names are not the same thing.
      const own = words.length > 0 ? words : [target?.at(-1)?.role ?? []].flat();
      return kindOf(one).findsWords ? [...own, String(expected)] : own;
    };
    const isSame = (earlier: Check): boolean =>
      kindOf(check).findsWords && kindOf(earlier).findsWords
        ? check.expected === earlier.expected
        : marks(earlier).some((mark) => marks(check).includes(mark));
    const recent = this.entries.slice(
      this.entries.findLastIndex((one) => 'step' in one && !isPassive(one.step.action)) + 1,
    );
    return recent.some((one) =>
      'check' in one
        ? !one.check.not && !kindOf(one.check).countsMatches?.(one.check) && isSame(one.check)
        : 'step' in one && one.step.action === 'wait' && marks(check).includes(one.step.textGone ?? ''),
    );
  }

  #observedBy(check: Check): string[] | undefined {
    if (this.ticketText === undefined) return undefined;
    const { today: _today, ...variables } = this.session.options.variables;
    const input = this.entries.flatMap((entry) => {
      if (!('step' in entry)) return [];
      const { step } = entry;
      if (step.action === 'select') return step.values;
      if (step.action === 'upload') return step.files;
      return step.action === 'type' || step.action === 'dialog' ? (step.text ?? []) : [];
    });
    return observedBy(check, [this.ticketText, ...Object.values(variables), ...input]);
  }

  #stored(text: string): string {
    const { templates, variables } = this.session;
    const template = templates.get(text);
    return template ? this.#storedTemplate(template) : generalize(text, variables);
  }

  #storedTemplate(template: string): string {
    const { remembered, variables } = this.session;
    // A remembered value is stored by its name only where the agent wrote that name.
    const names = Object.fromEntries([...remembered.keys()].map((name) => [name, '']));
    return generalizeTemplate(template, { ...names, ...variables });
  }

  /** Writes belong to the latest step, also those that come after it settled, such as an autosave. */
  #noteWrites(upTo: number): void {
    const latest = this.entries.findLast(
      (entry): entry is StepEntry => 'step' in entry && entry.step.action !== 'read',
    );
    for (const one of latest ? this.session.host.log.slice(this.#logIndex, upTo) : []) {
      if (asksServer(one)) latest!.asked = true;
      if (one.type === 'write') latest!.wrote = true;
      if (one.type === 'refusal' && !one.harmless) latest!.refused = true;
    }
    this.#logIndex = Math.max(this.#logIndex, upTo);
  }

  async #learnIds(entry: StepEntry): Promise<void> {
    const { variables, options } = this.session;
    for (const { name, value, source } of await findGeneratedIds(this.session, this.#visited)) {
      const isKnown = value.length >= 4 ? generalize(value, variables) !== value : variables[name] === value;
      if (isKnown || options.redactor.contains(value)) continue;
      let free = name;
      for (let n = 2; Object.hasOwn(variables, free); n++) free = `${name}${n}`;
      variables[free] = value;
      entry.learns = { ...entry.learns, [free]: source };
    }
  }

  async #storageChanged(): Promise<boolean> {
    const before = this.#storage;
    this.#storage = (await storageOf(this.session)) ?? before;
    return before !== '' && before !== this.#storage;
  }
}
