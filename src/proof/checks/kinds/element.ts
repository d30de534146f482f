import { clickTaker } from '../../in-page/click-taker.js';
import type { Seen } from '../../in-page/read.js';
import { locatorOf } from '../../locators/locate.js';
import type { PageSession } from '../../session/page-session.js';
import { tidy } from '../../text/words.js';
import { doubtAboutState } from '../doubts/states.js';
import { isAt } from '../../text/urls.js';
import { visible } from './content.js';
import {
  ANY_PAGE,
  type AnyCheck,
  assertImageWasServed,
  assertShown,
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

/** Why a user cannot click the element, if they cannot. */
async function obstacleTo(session: PageSession, check: AnyCheck): Promise<{ seen: Seen; obstacle?: string }> {
  const all = await readAll(session, check, { states: true, loosely: true });
  const seen = theOne(all.filter(({ mismatch }) => !mismatch));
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
  doubt: (session, check) => doubtAboutState(session, check, state.expectation(check)),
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
