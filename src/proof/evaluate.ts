import { setTimeout as sleep } from 'node:timers/promises';
import type { Request } from 'playwright';
import type { Evaluated } from './check.js';
import { describeCheck, describeExpected } from './describe.js';
import { leftovers, restsOnLeftover } from './kinds/bygone.js';
import { isAbsence, KINDS, readsEvents } from './kinds/catalog.js';
import { type AnyCheck, type Finding, Lost, Malformed, Unsure } from './kinds/kind.js';
import { calm, missingData, outage, readiness } from './readiness.js';
import type { Scene } from './scene.js';
import { mapTexts } from './variables.js';

export interface Evaluation {
  result: Evaluated;
  /** The last look, if it told anything. */
  finding?: Finding;
  /** The target matches no element, or several, on a page that has loaded. */
  lost?: boolean;
}

type Conclusion = Pick<Evaluated, 'outcome' | 'found' | 'vacuous'> & Omit<Evaluation, 'result'>;

const PAUSES_MS = [20, 50, 100, 100, 250];
const INVALID_SELECTOR =
  /while parsing|not a valid (selector|XPath)|Unknown engine|Malformed selector|Unknown attribute/i;

/** Requests that outlasted a whole check, and so do not hold up the next one that finds what it expects. */
const outwaited = new WeakSet<Request>();

export function firstLine(error: unknown): string {
  const message = error instanceof Error ? error.message : String(error);
  return message.split('\n')[0]!.replace(/^\w+\.\w+: (Error: )?/, '');
}

const unknown = (found: string): Conclusion => ({ outcome: 'unknown', found });

/** An absence counts only on a page that has finished, and has loaded. Undefined: look again. */
async function confirmAbsence(
  scene: Scene,
  check: AnyCheck,
  held: Conclusion,
  late: boolean,
): Promise<Conclusion | undefined> {
  if (scene.dialog) return held;
  const { loading, stalled, unloaded, blank } = await readiness(scene, late ? 1000 : 0);
  const aboutContent = /^(visible|text|count)$/.test(check.kind);
  const waiting = loading ?? (aboutContent ? stalled : undefined);
  if (!late && (waiting || (blank && scene.page.url() !== 'about:blank'))) return undefined;
  if (waiting) return unknown(`The page is still loading: ${waiting}.`);
  const { refused, failed } = aboutContent ? missingData(scene) : {};
  if (refused) return unknown(refused);
  const doubt = unloaded ?? failed;
  return doubt ? { ...held, vacuous: `${doubt}, so anything would be absent from it` } : held;
}

/** What shows while an answer is awaited may be a guess that the answer takes back. */
function awaitsAnswer(scene: Scene, late: boolean): boolean {
  const pending = scene.traffic.pending(scene.page, 0).filter((request) => !outwaited.has(request));
  if (late) for (const request of pending) outwaited.add(request);
  return !late && pending.length > 0;
}

async function conclude(
  scene: Scene,
  check: AnyCheck,
  finding: Finding,
  late: boolean,
): Promise<Conclusion | undefined> {
  const { found, vacuous, final } = finding;
  if (finding.matches !== (check.not ?? false)) {
    const held: Conclusion = { outcome: 'held', found, vacuous, finding };
    if (isAbsence(check)) return confirmAbsence(scene, check, held, late);
    if (!late && !final && (await restsOnLeftover(scene, check))) return undefined;
    return final || finding.seen?.notice || scene.dialog || !awaitsAnswer(scene, late) ? held : undefined;
  }
  if (!final && !late) return undefined;
  const loading = final || scene.dialog ? undefined : (await readiness(scene, 1000)).loading;
  if (loading) return unknown(`The page is still loading: ${loading}. So far: ${found}`);
  if (scene.page.url().startsWith('chrome-error:')) return unknown('The page could not be loaded.');
  return { outcome: 'failed', found, finding };
}

async function undecided(scene: Scene, error: unknown): Promise<Conclusion> {
  if (!(error instanceof Unsure)) return unknown(outage(scene) ?? firstLine(error));
  const loading = await readiness(scene, 1000).then((state) => state.loading, firstLine);
  return loading
    ? unknown(`The page is still loading: ${loading}.`)
    : { ...unknown(error.message), lost: error instanceof Lost };
}

async function poll(scene: Scene, check: AnyCheck): Promise<Conclusion> {
  const kind = KINDS[check.kind];
  let deadline = Date.now() + scene.options.checkMs;
  // If the page navigates meanwhile, the looks below find it loading.
  if (isAbsence(check) && !scene.dialog) await calm(scene, deadline).catch(() => undefined);
  let extended = false;
  for (let round = 0; ; round++) {
    const late = Date.now() >= deadline;
    const down = outage(scene);
    if (down) return unknown(down);
    if (scene.dialog && !readsEvents(check)) return unknown('A native dialog blocks the page.');
    try {
      const looking = kind.look(scene, check);
      const finding = await (scene.dialog || check.kind === 'dialog' ? looking : scene.ask(looking));
      // A toast of an earlier action, which a slow agent saw leave, is still there in a fast replay.
      if (
        late &&
        !extended &&
        isAbsence(check) &&
        finding.matches === (check.not ?? false) &&
        leftovers(scene).length > 0
      ) {
        [deadline, extended] = [Date.now() + 2 * scene.options.checkMs, true];
        continue;
      }
      const conclusion = await conclude(scene, check, finding, late);
      if (conclusion) return conclusion;
    } catch (error) {
      if (error instanceof Malformed) throw error;
      if (INVALID_SELECTOR.test(String(error))) throw new Malformed(`The selector is not valid: ${firstLine(error)}`);
      if (late) return undecided(scene, error);
    }
    await sleep(Math.max(0, Math.min(PAUSES_MS[round] ?? 250, deadline - Date.now())));
  }
}

/** Evaluates a stored check, waiting until it holds or its time is up. Throws a `Malformed` if it makes no sense. */
export async function evaluate(scene: Scene, stored: AnyCheck): Promise<Evaluation> {
  const check = mapTexts(stored, (text) => scene.fillStored(text));
  const redact = (text: string): string => scene.options.redactor.redact(text);
  const [description, expected] = [redact(describeCheck(check)), redact(describeExpected(check))];
  const { finding, lost, outcome, found, vacuous } = await poll(scene, check);
  const result = { description, expected, found: redact(found), outcome, ...(vacuous && { vacuous: redact(vacuous) }) };
  return { result, finding, lost };
}
