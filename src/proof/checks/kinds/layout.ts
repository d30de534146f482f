import type { Box } from '../../../box.js';
import type { Seen } from '../../in-page/read.js';
import { locatorOf } from '../../locators/locate.js';
import type { PageSession } from '../../session/page-session.js';
import { comparisonOf } from '../comparison.js';
import { ANY_PAGE, type AnyCheck, choose, expectedOf, type Kind, readOne, Unsure } from '../kind.js';

const px = (length: number): string => `${Number(length.toFixed(1))} px`;

/** The element with its box in the top page's coordinates. A hidden one has none to measure. */
export async function measure(session: PageSession, check: AnyCheck): Promise<Seen> {
  const seen = await readOne(session, check);
  if (seen.hindrance === 'hidden') throw new Unsure('The element is hidden, so it cannot be measured.');
  if (!seen.inFrame) return seen;
  const box = await locatorOf(session.page, check.target!).filter({ visible: true }).boundingBox({ timeout: 1000 });
  return { ...seen, box: box ?? seen.box };
}

export const size: Kind = {
  guide: 'name width|height, expected px as for count',
  target: 'one',
  needs: ['name', 'expected'],
  keyword: 'name',
  numeric: true,
  subject: (check) => choose('name', check.name!, ['width', 'height']),
  expectation: (check) => `${comparisonOf(expectedOf(check)).words} px${check.tolerance ? ` ±${check.tolerance}` : ''}`,
  async look(session, check) {
    const comparison = comparisonOf(expectedOf(check), check.tolerance ?? 0.5);
    const seen = await measure(session, check);
    const length = seen.box[size.subject(check) as 'width' | 'height'];
    const anySize = comparison.test(1) && comparison.test(1e5);
    return {
      matches: comparison.test(length),
      found: px(length),
      seen,
      vacuous: comparison.always || (seen.shell && anySize) ? ANY_PAGE : undefined,
    };
  },
};

const right = (box: Box): number => box.x + box.width;
const bottom = (box: Box): number => box.y + box.height;

const MEASURES: Record<string, (box: Box) => number> = {
  left: (box) => box.x,
  right,
  top: (box) => box.y,
  bottom,
  centerX: (box) => box.x + box.width / 2,
  centerY: (box) => box.y + box.height / 2,
  width: (box) => box.width,
  height: (box) => box.height,
};

/** How far a box is from standing in each relation to another. */
const SHORTFALLS: Record<string, (a: Box, b: Box) => number> = {
  above: (a, b) => bottom(a) - b.y,
  below: (a, b) => bottom(b) - a.y,
  leftOf: (a, b) => right(a) - b.x,
  rightOf: (a, b) => right(b) - a.x,
  inside: (a, b) => Math.max(b.x - a.x, b.y - a.y, right(a) - right(b), bottom(a) - bottom(b)),
};

const relationOf = (check: AnyCheck): string =>
  choose('expected', expectedOf(check), [...Object.keys({ ...MEASURES, ...SHORTFALLS }), 'overlapping']);

export const aligned: Kind = {
  guide:
    'target against other. expected: left|right|top|bottom|centerX|centerY|width|height (equal within tolerance, 1 px) or above|below|leftOf|rightOf|inside|overlapping',
  target: 'one',
  needs: ['other', 'expected'],
  keyword: 'expected',
  subject: () => 'alignment',
  expectation(check) {
    const relation = relationOf(check);
    return `${relation in MEASURES ? 'same ' : ''}${relation}, within ${check.tolerance ?? 1} px`;
  },
  async look(session, check) {
    const [relation, tolerance] = [relationOf(check), check.tolerance ?? 1];
    const [seen, { box: b }] = await Promise.all([
      measure(session, check),
      measure(session, { ...check, target: check.other }),
    ]);
    const a = seen.box;
    const vacuous = tolerance >= 200 ? `with so wide a tolerance ${ANY_PAGE}` : undefined;
    const of = MEASURES[relation];
    if (of) {
      const apart = Math.abs(of(a) - of(b));
      return { matches: apart <= tolerance, found: `${px(of(a))} and ${px(of(b))}: ${px(apart)} apart`, seen, vacuous };
    }
    if (relation === 'overlapping') {
      const depth = Math.min(right(a) - b.x, right(b) - a.x, bottom(a) - b.y, bottom(b) - a.y);
      return {
        matches: depth > tolerance,
        found: depth > 0 ? `overlapping by ${px(depth)}` : `${px(-depth)} apart`,
        seen,
      };
    }
    const short = SHORTFALLS[relation]!(a, b);
    const found =
      short <= tolerance ? `${relation}, by ${px(Math.max(0, -short))}` : `${px(short)} from being ${relation}`;
    return { matches: short <= tolerance, found, seen, vacuous };
  },
};
