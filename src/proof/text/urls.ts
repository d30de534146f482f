import { isOwnUrl } from '../../browser/guard/trust.js';
import type { Site } from '../../browser/guarded.js';
import { escapeRegExp } from '../../escape-regexp.js';
import { hasWords } from './words.js';

export function matchesGlob(text: string, glob: string): boolean {
  return new RegExp(`^${glob.split('*').map(escapeRegExp).join('.*')}$`, 's').test(text);
}

export function decoded(text: string): string {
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
export function fitsRequest(
  pattern: string,
  method: string,
  address: string,
  site: Pick<Site, 'baseUrl' | 'origins'>,
): boolean {
  const [, wanted, path = ''] = /^(?:([A-Z]{3,7})(?:\s+|$))?(.*)$/s.exec(pattern.trim())!;
  const isOnSite = isOwnUrl(site, address) || !/^(\/|$)/.test(path);
  return (!wanted || wanted === method) && isOnSite && (!path || isAt(address, path, site.baseUrl));
}

/** A URL as a person at the app would say it. */
export function shortUrl(address: string, baseUrl: string): string {
  const { origin } = new URL(baseUrl);
  return address.startsWith(`${origin}/`) ? address.slice(origin.length) : address;
}
