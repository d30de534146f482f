import { isOwnUrl } from '../../../browser/guard/trust.js';
import { escapeRegExp } from '../../../escape-regexp.js';
import type { Host } from '../../session/page-session.js';
import { BROKEN_VALUE, hasWords } from '../../text/words.js';
import { assertNotNegated } from '../negation.js';
import { emptyExpectation, matchIn, wordsExpected } from '../matching.js';
import { ANY_PAGE, expectedOf, type Kind, quoted, Unsure } from '../kind.js';

export function matchesGlob(text: string, glob: string): boolean {
  return new RegExp(`^${glob.split('*').map(escapeRegExp).join('.*')}$`, 's').test(text);
}

function decoded(text: string): string {
  return new URLSearchParams(`_=${text.replace(/[&+]/g, encodeURIComponent)}`).get('_')!;
}

/** Whether a URL is at a path, with at least the query and the hash that are given. `exact` allows no more. */
export function isAt(address: string, expected: string, baseUrl: string, exact = false): boolean {
  const url = new URL(address);
  if (!/^(\/|https?:\/\/)/.test(expected)) {
    return exact
      ? address === expected
      : hasWords(decoded(address), decoded(expected)) || matchesGlob(address, expected);
  }
  const base = new URL(baseUrl);
  const wanted = new URL(expected, base);
  if (!expected.startsWith('/') && wanted.origin !== url.origin) return false;
  const trimmed = (path: string): string => decoded(path).replace(/\/$/, '');
  const route = /^#!?\//.test(url.hash) && !wanted.hash ? new URL(url.hash.replace(/^#!?\/+/, '/'), base) : undefined;
  return [url, ...(route ? [route] : [])].some(({ pathname, searchParams, hash }) => {
    const paths = [wanted.pathname, trimmed(base.pathname) + wanted.pathname].map(trimmed);
    const below = !exact && expected.endsWith('/') && expected.startsWith('/');
    const query = [...wanted.searchParams];
    return (
      paths.some(
        (path) => matchesGlob(trimmed(pathname), path) || (below && matchesGlob(decoded(pathname), `${path}/*`)),
      ) &&
      query.every(([name, glob]) => searchParams.getAll(name).some((one) => matchesGlob(one, glob))) &&
      (wanted.hash ? matchesGlob(decoded(hash), decoded(wanted.hash)) : !exact || hash === '') &&
      (!exact || searchParams.size === query.length)
    );
  });
}

/** Whether a request fits a pattern such as "POST /api/orders/*". One that names no other site means the app's own. */
export function fitsRequest(pattern: string, method: string, address: string, site: Host['site']): boolean {
  const [, wanted, path = ''] = /^(?:([A-Z]{3,7})(?:\s+|$))?(.*)$/s.exec(pattern.trim())!;
  const isOnSite = isOwnUrl(site, address) || !/^(\/|$)/.test(path);
  return (!wanted || wanted === method) && isOnSite && (!path || isAt(address, path, site.baseUrl));
}

/** A URL as a person at the app would say it. */
export function shortUrl(address: string, baseUrl: string): string {
  const { origin } = new URL(baseUrl);
  return address.startsWith(`${origin}/`) ? address.slice(origin.length) : address;
}

/** A login page often names the page that it kept the user from. */
function withoutReturnAddress(address: string): string {
  return address.replace(/([?&][^?=&#]*=)(\/|%2F|https?(:|%3A))[^&#]*/gi, '$1');
}

export const url: Kind = {
  guide: '"/path?a=b" (whole path; * is a wildcard) or words in it',
  target: 'none',
  needs: ['expected'],
  subject: () => 'URL',
  expectation: wordsExpected,
  look(session, check) {
    const { baseUrl } = session.host.site;
    const [address, expected] = [session.page.url(), expectedOf(check).trim()];
    const meant = check.not || check.exact || /[?=]/.test(expected) ? address : withoutReturnAddress(address);
    const matches = isAt(meant, expected, baseUrl, check.exact);
    const [broken] = BROKEN_VALUE.exec(decoded(new URL(address).pathname)) ?? [];
    if (matches && broken && !check.not && /\*|.\/$/.test(expected) && !expected.includes(broken))
      throw new Unsure(`${quoted(session, shortUrl(address, baseUrl))} has "${broken}" where a value should be.`);
    const anywhere = isAt(new URL('/-/-', baseUrl).href, expected, baseUrl, check.exact);
    return Promise.resolve({
      matches,
      found: quoted(session, shortUrl(address, baseUrl)),
      vacuous: anywhere && !check.not ? `${ANY_PAGE} (for the home page, use exact:true)` : undefined,
      advice:
        !matches && address.includes(expected) ? 'A path must match whole. Use * for a part that may vary.' : undefined,
    });
  },
};

export const title: Kind = {
  guide: 'as text',
  target: 'none',
  needs: ['expected'],
  wordy: true,
  identifiesPage: true,
  subject: () => 'page title',
  expectation: wordsExpected,
  async look(session, check) {
    const found = await session.page.title();
    assertNotNegated(session, check, [found]);
    return {
      matches: matchIn(found, check) !== undefined,
      found: quoted(session, found),
      vacuous: emptyExpectation(check),
    };
  },
};
