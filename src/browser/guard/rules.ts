import { unescape } from 'node:querystring';
import { stringify } from 'yaml';
import type { Rule } from '../guarded.js';
import { type NamedOperation, operationsNamedBy } from './operations.js';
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

/** `name=value` or `Name: value`. */
function headerOf({ header = '' }: Rule): [name: string, value: string] {
  const [, name = '', value = ''] = /^([^:=]*)[:=]?\s*(.*)$/s.exec(header) ?? [];
  return [name.trim().toLowerCase(), value || '*'];
}

function fitsHeader(rule: Rule, { headers }: Outgoing): boolean {
  const [name, value] = headerOf(rule);
  return Object.hasOwn(headers, name) && fits(value, headers[name]!);
}

/** A bare path means the app's own origins, which `own` says this request goes to. */
export function matches(rule: Rule, request: Outgoing, own: boolean): boolean {
  // A socket carries everything over one URL, so a rule covers its frames only by saying so.
  const method = rule.method?.toUpperCase() ?? (request.method === 'WS' && !rule.body ? 'HTTP' : '*');
  return (
    fits(method, request.method) &&
    fitsUrl(rule.path, request, own) &&
    (rule.header === undefined || fitsHeader(rule, request)) &&
    (rule.body === undefined || fitsBody(rule.body, request))
  );
}

/** The parts of a rule that could spell an operation. */
function spellings(rule: Rule, { place, key }: NamedOperation): string[] {
  const [path = '', query] = rule.path.split(/\?(.*)/s);
  const parameters = new URLSearchParams(query);
  switch (place) {
    case 'header':
      return headerOf(rule)[0] === key ? [headerOf(rule)[1]] : [];
    case 'path':
      return [tidy(path).replace(/.*\//s, '')];
    case 'query':
      return key === undefined ? [...parameters.keys()] : parameters.getAll(key);
    case 'body':
      return [rule.body ?? ''].flatMap((body) => [body, body.replace(/^[^=]*=/, ''), ...body.split(/[^\w$*./-]+/)]);
  }
}

/** A batch of tRPC calls is judged as if each had been sent alone. */
function alone(request: Outgoing, operation?: NamedOperation): Outgoing {
  if (operation?.place !== 'path') return request;
  const url = new URL(request.url);
  url.pathname = url.pathname.replace(/[^/]*\/?$/, () => operation.name);
  return { ...request, url };
}

function unnamedIn(request: Outgoing, rules: Rule[], own: boolean): NamedOperation[] {
  const operations = operationsNamedBy(request);
  const call = operations.find(({ place }) => place === 'path');
  return operations.filter((operation) => {
    const { name, alias = name, place } = operation;
    const spells = (part: string): boolean => /[^*/]/.test(part) && (fits(part, name) || fits(part, alias));
    const single = alone(request, place === 'path' ? operation : call);
    return !rules.some((rule) => spellings(rule, operation).some(spells) && matches(rule, single, own));
  });
}

/**
 * Whether rules let a request through. Where one address serves many operations, each that the request asks for must be
 * named. Routes that a ticket may write to need not name a form's buttons.
 */
export function covers(rules: Rule[], request: Outgoing, own: boolean, list: 'allow' | 'writes'): boolean {
  const call = operationsNamedBy(request).find(({ place }) => place === 'path');
  return (
    rules.some((rule) => matches(rule, alone(request, call), own)) &&
    unnamedIn(request, rules, own).every(({ guessed }) => guessed && list === 'writes')
  );
}

const isName = ([name, value]: [string, string]): boolean =>
  !/^(page|p)$/.test(name) && /^[a-z][\w.:/-]{0,60}$/i.test(value);

/** For `drop` and `logout`, where one call of a batch decides for all of it. */
export function touches(rules: Rule[], request: Outgoing): boolean {
  const calls = operationsNamedBy(request).filter(({ place }) => place === 'path');
  const parts = [request, ...calls.map((call) => alone(request, call))];
  return rules.some((rule) => parts.some((part) => matches(rule, part, true)));
}

/** What tells this request from others to the same URL, so that allowing a search does not allow a save. */
function distinguishingText(request: Outgoing): string | undefined {
  const action = actionsAmong(request.fields).find(isName);
  if (action) return action.join('=');
  if (request.method !== 'WS') return undefined;
  const json = jsonOfFrame(request.body);
  const word = Array.isArray(json)
    ? json.findLast((item) => typeof item === 'string' && isName(['', item]))
    : undefined;
  return word ?? /[a-z][\w.:-]{1,40}/i.exec(request.body)?.[0];
}

/** The narrowest rule that matches a request whatever the user typed, as one line of YAML. It names what `known` do not. */
export function ruleFor(request: Outgoing, own: boolean, known: Rule[]): string {
  const operations = [...unnamedIn(request, known, own), ...operationsNamedBy(request)];
  const at = (wanted: NamedOperation['place']): NamedOperation | undefined =>
    operations.find(({ place }) => place === wanted);
  const textOf = (operation?: NamedOperation): string | undefined =>
    operation && [operation.key, operation.name].filter(Boolean).join('=');

  const { url, method } = alone(request, at('path'));
  const action = textOf(at('query')) ?? actionsAmong(request.query).find(isName)?.join('=');
  const origin = own || url.origin === 'null' ? '' : url.origin;
  const rule = {
    method,
    path: `${origin}${url.pathname || '/'}${action ? `?${action}` : ''}`,
    header: textOf(at('header')),
    body: textOf(at('body')) ?? (operations.length > 0 ? undefined : distinguishingText(request)),
  };
  return stringify(rule, { collectionStyle: 'flow', lineWidth: 0 }).trim();
}
