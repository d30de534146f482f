import { clickTaker } from '../../in-page/click-taker.js';
import type { Seen } from '../../in-page/read.js';
import { locatorOf } from '../../locators/locate.js';
import type { PageSession } from '../../session/page-session.js';
import { tidy } from '../../text/words.js';
import { COLOUR_FAMILIES, familiesOf } from '../colour-family.js';
import { isAt } from './address.js';
import { visible } from './content.js';
import {
  ANY_PAGE,
  type AnyCheck,
  assertImageWasServed,
  choose,
  expectedOf,
  type Kind,
  Malformed,
  quoted,
  readAll,
  readOne,
  theOne,
  Unsure,
} from '../kind.js';

const OPPOSITES = { enabled: 'disabled', checked: 'unchecked', expanded: 'collapsed', painted: 'blank' };
const OF_MEDIA = ['playing', 'paused', 'playable', 'painted', 'blank'];
const STATES = [
  ...Object.entries(OPPOSITES).flat(),
  ...'clickable focused editable readonly required invalid selected pressed empty inViewport truncated loaded'.split(
    ' ',
  ),
  ...'playing paused playable scrollsSideways'.split(' '),
];

/** A message that does not show is not red to anyone, nor is such a button on offer. */
function assertShown({ hindrance, onHover }: Seen): void {
  if (hindrance === 'hidden' && !onHover) throw new Unsure('The element is hidden.');
}

/** Why a user cannot click the element, if they cannot. */
async function obstacleTo(session: PageSession, check: AnyCheck): Promise<{ seen: Seen; obstacle?: string }> {
  const all = await readAll(session, check, { states: true });
  const seen = theOne(all);
  if (seen.states!.disabled) return { seen, obstacle: 'disabled' };
  if (seen.hindrance && seen.hindrance !== 'covered') return { seen, obstacle: seen.hindrance };
  const element = locatorOf(session.page, check.target!).nth(all.indexOf(seen));
  const taker = await element.evaluate(clickTaker, undefined, { timeout: 2000 });
  if (!taker) return { seen, obstacle: seen.hindrance };
  const words = taker.text && ` ${quoted(session, taker.text, 80)}`;
  return { seen, obstacle: taker.tag ? `covered by ${taker.tag}${words}` : 'clicks pass through it' };
}

export const state: Kind = {
  guide: `${STATES.join('|')} (of html: the page)`,
  target: 'one',
  needs: ['expected'],
  keyword: 'expected',
  interpret: (draft) =>
    /^(visible|hidden)$/i.test(String(draft.expected)) ? visible.interpret!({ ...draft, kind: 'visible' }) : draft,
  subject: () => 'state',
  expectation: (check) => choose('expected', expectedOf(check), STATES),
  matchesNothing: (check) => state.expectation(check) === 'empty',
  async look(session, check) {
    const name = state.expectation(check);
    if (name === 'clickable') {
      const { seen, obstacle } = await obstacleTo(session, check);
      const found = obstacle ? `not clickable: ${obstacle}` : name;
      return {
        matches: !obstacle,
        found,
        seen,
        vacuous: seen.shell ? ANY_PAGE : undefined,
        onHover: obstacle === 'hidden' && seen.onHover,
      };
    }
    const isMedia = OF_MEDIA.includes(name);
    const seen = await readOne(session, check, { states: true, value: true, media: isMedia ? name : undefined });
    const matches = isMedia ? seen.media : seen.states![name];
    if (name === 'loaded') assertImageWasServed(session, seen);
    if (matches === 'pending') throw new Unsure('The player has not loaded enough to tell.');
    if (matches === undefined)
      throw new Malformed(
        `The element is not of a sort that can be ${name}. Target the ${isMedia ? 'canvas, audio or video' : 'control'}.`,
      );
    if (matches !== (check.not ?? false) && name === (check.not ? 'disabled' : 'enabled')) assertShown(seen);
    const opposite = Object.entries(OPPOSITES)
      .find((pair) => pair.includes(name))
      ?.find((one) => one !== name);
    const isOpposite = opposite !== undefined && seen.states![opposite] !== false;
    const vacuous = seen.shell && name !== 'scrollsSideways' && !isMedia ? ANY_PAGE : undefined;
    const shows = name === 'empty' && !matches && seen.values ? `: ${quoted(session, seen.values[0]!)}` : '';
    return { matches, found: matches ? name : isOpposite ? opposite : `not ${name}${shows}`, seen, vacuous };
  },
};

export const attribute: Kind = {
  guide: 'name, and expected unless it need only be present',
  target: 'one',
  needs: ['name'],
  keyword: 'name',
  locator: (check) => ({
    purpose: 'property',
    avoid: check.name === 'href' ? ['href'] : [check.expected ?? []].flat(),
  }),
  subject: (check) => `attribute ${check.name}`,
  expectation: (check) => (check.expected === undefined ? 'present' : `"${expectedOf(check)}"`),
  async look(session, check) {
    const seen = await readOne(session, check, { attribute: check.name });
    const [found, expected] = [seen.attribute, tidy(expectedOf(check))];
    if (found === undefined) throw new Malformed('A password is never read. Check state "empty" instead.');
    if (found === null) return { matches: false, found: 'absent', seen };
    let matches = check.expected === undefined || tidy(found) === expected;
    if (/^(class|rel)$/.test(check.name!) && !check.exact) {
      matches ||= expected.split(' ').every((token) => tidy(found).split(' ').includes(token));
    } else if (/^(href|src|action)$/.test(check.name!) && /^(\/|https?:)/.test(expected)) {
      const link = URL.canParse(found, session.page.url()) && new URL(found, session.page.url());
      const sameSite = link && (!expected.startsWith('/') || session.host.site.origins.includes(link.origin));
      matches ||= sameSite && isAt(link.href, expected, session.host.site.baseUrl, !expected.includes('*'));
    }
    return { matches, found: quoted(session, found), seen };
  },
};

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
    if (found === 'rgba(0, 0, 0, 0)') {
      advice =
        'It is transparent: the colour that you see belongs to another element, perhaps one inside it. Use qa_inspect to find it.';
    } else if (/^[a-z]+$/i.test(asked) && expected !== asked && !isFamily) {
      advice = `"${asked}" means exactly ${expected}. For any shade, give one of: ${COLOUR_FAMILIES.join(', ')}.`;
    }
    const shade = families[0]?.[0] ? `, a shade of ${matches ? family : families[0][0]}` : '';
    return { matches, found: (seen.style! || 'not set') + shade, seen, advice };
  },
};
