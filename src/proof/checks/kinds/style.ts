import type { Locator, Page } from 'playwright';
import { locatorOf } from '../../locators/locate.js';
import { COLOUR_FAMILIES, familiesOf } from '../colour-family.js';
import { assertShown, expectedOf, type Kind, Malformed, readOne } from '../kind.js';

const NO_COLOUR = 'rgba(0, 0, 0, 0)';
const WEIGHTS: Record<string, string> = { normal: '400', bold: '700' };
const NUMBERS = /-?\d*\.?\d+/g;

/** Equal but for spelling, and for numbers within a tolerance. */
function sameValue(found: string, expected: string, tolerance: number): boolean {
  const shape = (value: string): string =>
    value
      .toLowerCase()
      .replace(NUMBERS, '#')
      .replace(/#px|[\s"']/g, (unit) => (unit === '#px' ? '#' : ''));
  const numbers = (value: string): number[] => (value.match(NUMBERS) ?? []).map(Number);
  const wanted = numbers(expected);
  return (
    shape(found) === shape(expected) &&
    numbers(found).every((number, at) => Math.abs(number - wanted[at]!) <= Math.max(tolerance, 0.011))
  );
}

export const style: Kind = {
  guide: 'name and expected, e.g. name "color", expected "#c00", or "red" for any shade',
  target: 'one',
  needs: ['name', 'expected'],
  keyword: 'name',
  subject: (check) => `style ${check.name}`,
  expectation: expectedOf,
  async look(session, check) {
    const name = check.name!.startsWith('--')
      ? check.name!
      : check.name!.replace(/[A-Z]/g, (c) => `-${c.toLowerCase()}`);
    const asked = expectedOf(check).trim();
    // The shorthand's computed form lists eight properties, where a ticket means the colour.
    const property = name === 'background' && !/url|gradient/.test(asked) ? 'background-color' : name;
    const seen = await readOne(session, check, { style: property });
    if (/color$|^(font|text-decoration)/.test(property)) assertShown(seen);
    const [found, expected, rem, valid] = await session.page.evaluate(
      ([key, ...values]) =>
        [
          __qa.withPlainColours(values[0]),
          __qa.withPlainColours(values[1]),
          parseFloat(getComputedStyle(document.documentElement).fontSize),
          CSS.supports(key, values[1]) || CSS.supports(key, `${values[1]}px`),
        ] as const,
      [property, seen.style!, asked] as const,
    );
    if (!valid) throw new Malformed(`"${asked}" is not a CSS value of ${property}. Give it as a style sheet would.`);
    if (/\d(em|vw|vh|ch)\b/.test(asked) && !property.startsWith('--'))
      throw new Malformed('Give lengths in px or rem.');
    const inPixels = (value: string): string =>
      value.replace(/([\d.]+)rem\b/g, (_all, n: string) => `${Number(n) * rem}px`);
    const wanted = property === 'font-weight' ? (WEIGHTS[expected] ?? expected) : inPixels(expected);
    const forms = property === 'font-family' ? [found, found.split(',')[0]!] : [inPixels(found)];
    const family = asked.toLowerCase().replace('grey', 'gray');
    const isFamily = !check.exact && COLOUR_FAMILIES.includes(family);
    const families = isFamily ? (found.match(/rgba\([^)]*\)/g) ?? []).map(familiesOf) : [];
    const matches =
      forms.some((form) => sameValue(form, wanted, check.tolerance ?? 0)) ||
      (families.length > 0 && families.every((names) => names.includes(family)));
    let advice: string | undefined;
    if (found === NO_COLOUR) {
      advice =
        'It is transparent: the colour that you see belongs to another element, perhaps one inside it. Use qa_inspect to find it.';
    } else if (/^[a-z]+$/i.test(asked) && expected !== asked && !isFamily) {
      advice = `"${asked}" means exactly ${expected}. For any shade, give one of: ${COLOUR_FAMILIES.join(', ')}.`;
    }
    const shade = families[0]?.[0] ? `, a shade of ${matches ? family : families[0][0]}` : '';
    return { matches, found: (seen.style! || 'not set') + shade, seen, advice };
  },
  async doubt(session, check, { seen }) {
    if (!check.not || seen?.style !== NO_COLOUR || !/^background/.test(check.name!)) return undefined;
    const own = (page: Page): Locator => locatorOf(page, check.target!).filter({ visible: true });
    const steps = await own(session.page).evaluateAll(
      ([element], none) => __qa.lineage(element!).findIndex((one) => getComputedStyle(one).backgroundColor !== none),
      NO_COLOUR,
    );
    if (steps < 0) return undefined;
    const behind = await style.look(session, {
      ...check,
      target: (page) => own(page).locator(`xpath=ancestor::*[${steps}]`),
    });
    if (!behind.matches) return undefined;
    return {
      though: `it is transparent, and the ${behind.seen!.sort} behind it is ${behind.found}`,
      remedy: 'If that is the colour that must not show, aim at that element.',
    };
  },
};
