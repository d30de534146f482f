import { unescape } from 'node:querystring';
import { stringify } from 'yaml';
import type { Rule } from '../guarded.js';
import { actionsAmong, jsonOfFrame, type Outgoing } from './outgoing.js';

/** `*` stands for any characters. No regular expression is built, so no rule can take exponential time. */
function fits(pattern: string, text: string): boolean {
  const [first = '', ...rest] = pattern.split('*');
  const last = rest.pop();
  if (last === undefined) return text === first;
  if (!text.startsWith(first)) return false;
  let at = first.length;
  for (const part of rest) {
    const found = text.indexOf(part, at);
    if (found < 0) return false;
    at = found + part.length;
  }
  return text.length - last.length >= at && text.endsWith(last);
}

const tidy = (path: string): string => unescape(path).replace(/\/$/, '');

function fitsUrl(pattern: string, { url }: Outgoing, own: boolean): boolean {
  const [, origin, path = '', query = ''] = /^(\w+:\/\/[^/?]*)?([^?]*)\??(.*)$/s.exec(pattern) ?? [];
  if (origin ? !fits(origin.toLowerCase().replace(/^ws/, 'http'), url.origin) : !own) return false;
  const wanted = origin && path === '' ? '*' : path.replace(/^(?![/*])/, '/');
  return (
    (fits(tidy(wanted), tidy(url.pathname)) || fits(wanted, url.pathname)) &&
    [...new URLSearchParams(query)].every(([name, value]) =>
      url.searchParams.getAll(name).some((actual) => fits(value || '*', actual)),
    )
  );
}

function fitsBody(pattern: string, { body, fields, operations, url }: Outgoing): boolean {
  const decoded = fields.map(([name, value]) => `${name}=${value}`).join('&');
  const graphqlByGet = operations.length > 0 ? url.searchParams.getAll('query') : [];
  return [body, decoded, ...graphqlByGet].some((text) => fits(`*${pattern}*`, text));
}

/** A bare path means the app's own origins, which `own` says this request goes to. */
export function matches(rule: Rule, request: Outgoing, own: boolean): boolean {
  // A socket carries everything over one URL, so a rule covers its frames only by saying so.
  const method = rule.method?.toUpperCase() ?? (request.method === 'WS' && !rule.body ? 'HTTP' : '*');
  return (
    fits(method, request.method) &&
    fitsUrl(rule.path, request, own) &&
    (rule.body === undefined || fitsBody(rule.body, request))
  );
}

const isName = ([name, value]: [string, string]): boolean =>
  !/^(page|p)$/.test(name) && /^[a-z][\w.:/-]{0,60}$/i.test(value);

/** What tells this request from others to the same URL, so that allowing a search does not allow a save. */
function distinguishingText(request: Outgoing): string | undefined {
  const field = request.operations.find(({ mutates }) => mutates)?.fields[0];
  if (field) return field;
  const action = actionsAmong(request.fields).find(isName);
  if (action) return action.join('=');
  if (request.method !== 'WS') return undefined;
  const json = jsonOfFrame(request.body);
  const word = Array.isArray(json)
    ? json.findLast((item) => typeof item === 'string' && isName(['', item]))
    : undefined;
  return word ?? /[a-z][\w.:-]{1,40}/i.exec(request.body)?.[0];
}

/** The narrowest rule that matches a request whatever the user typed, as one line of YAML. */
export function ruleFor(request: Outgoing, own: boolean): string {
  const { url, method } = request;
  const action = actionsAmong(request.query).find(isName);
  const origin = own || url.origin === 'null' ? '' : url.origin;
  const rule = {
    method,
    path: `${origin}${url.pathname || '/'}${action ? `?${action.join('=')}` : ''}`,
    body: distinguishingText(request),
  };
  return stringify(rule, { collectionStyle: 'flow', lineWidth: 0 }).trim();
}
