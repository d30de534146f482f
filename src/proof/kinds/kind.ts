import type { Check } from '../check.js';
import type { Question, Seen } from '../in-page/read.js';
import { locatorOf, type Playable } from '../locate.js';
import type { Scene } from '../scene.js';
import { clip, tidy } from '../words.js';

export type AnyCheck = Playable<Check>;

/** One look at the page. `matches` is the plain sense of the check, before `not`. */
export interface Finding {
  matches: boolean;
  found: string;
  /** Waiting cannot change it. */
  final?: boolean;
  /** The sighting that it is about, which is no longer on show. */
  past?: string;
  /** The element to mark. */
  seen?: Seen;
  vacuous?: string;
  advice?: string;
}

export interface Kind {
  target: 'one' | 'many' | 'optional' | 'none';
  /** Fields that a request must have. */
  needs: ('expected' | 'name' | 'other')[];
  /** What is looked at, such as "text". */
  subject(check: AnyCheck): string;
  /** What is expected, before `not`. Throws a `Malformed` if the check makes no sense. */
  expectation(check: AnyCheck): string;
  /** Whether a page with nothing on it would match. */
  matchesNothing?(check: AnyCheck): boolean;
  look(scene: Scene, check: AnyCheck): Promise<Finding>;
}

/** The look could not tell. Another may. */
export class Unsure extends Error {}

/** The target matches no element, or several. */
export class Lost extends Unsure {}

/** The check itself is wrong. The message says how to put it right. */
export class Malformed extends Error {}

export const ANY_PAGE = 'it would hold on any page';

export function expectedOf(check: AnyCheck): string {
  return [check.expected ?? ''].flat().join(', ');
}

/** Page text for a message. Redacted before it is cut, or half a secret would get through. */
export function quoted(scene: Scene, text: string, length?: number): string {
  return `"${clip(scene.options.redactor.redact(tidy(text)), length)}"`;
}

export async function readAll(
  scene: Scene,
  check: AnyCheck,
  question: Question = {},
  page = scene.page,
): Promise<Seen[]> {
  const locator = locatorOf(page, check.target!);
  return locator.evaluateAll((all, asked) => __qa.read(all, asked), { ...question, items: check.items });
}

/** The one element that a check is about. Hidden twins, such as a mobile menu's, do not make it ambiguous. */
export function theOne(all: Seen[]): Seen {
  const candidates = all.length > 1 && all.some(({ visible }) => visible) ? all.filter(({ visible }) => visible) : all;
  if (candidates.length === 1) return candidates[0]!;
  throw new Lost(all.length === 0 ? 'The element was not found.' : `The target matches ${candidates.length} elements.`);
}

export async function readOne(scene: Scene, check: AnyCheck, question: Question = {}): Promise<Seen> {
  return theOne(await readAll(scene, check, question));
}

/** Picks the one of `choices` that a text names, in any case or spelling with hyphens. */
export function choose<T extends string>(field: string, text: string, choices: readonly T[]): T {
  const plain = (word: string): string => word.toLowerCase().replace(/[^a-z]/g, '');
  const choice = choices.find((one) => plain(one) === plain(text));
  if (!choice) throw new Malformed(`${field} must be one of: ${choices.join(', ')}.`);
  return choice;
}

/** The visible items of a list as one thing, for a screenshot to mark. */
export function together(items: Seen[]): Seen | undefined {
  const [first, ...rest] = items.filter(({ visible, inFrame }) => visible && !inFrame);
  if (!first) return undefined;
  const box = rest.reduce((a, { box: b }) => {
    const [x, y] = [Math.min(a.x, b.x), Math.min(a.y, b.y)];
    return {
      x,
      y,
      width: Math.max(a.x + a.width, b.x + b.width) - x,
      height: Math.max(a.y + a.height, b.y + b.height) - y,
    };
  }, first.box);
  return { ...first, box, notice: false };
}
