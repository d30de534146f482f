import { isKeepalive, opensSocket } from './socket-keepalive.js';
import type { Policy, Refusal, Rule } from '../guarded.js';
import { isSafeMethod, type Outgoing, parseJson, readOutgoing, type Sent } from './outgoing.js';
import { isHarmless, isSameSite } from './third-party.js';
import { matches, ruleFor } from './rules.js';
import { continuesLogin, hasLogoutPath, refreshesToken, signsIn, signsOut } from './auth-requests.js';

export interface Circumstances {
  origins: string[];
  policy: Policy;
  isPassword: (value: string) => boolean;
  /** For a WebSocket frame: what the user has done in the document that sends it. */
  after?: 'load' | 'action' | 'navigation';
}

export type RequestClass = { type: 'read' } | { type: 'refresh' } | { type: 'write'; method: string } | Refusal;

function onlyReads(request: Outgoing, after: Circumstances['after']): boolean {
  if (request.operations.some(({ mutates }) => mutates)) return false;
  if (request.method === 'WS') {
    return after === 'load' || request.onlyQueries || isKeepalive(request.body, request.url, after === 'navigation');
  }
  return isSafeMethod(request.method) || (request.method === 'POST' && request.onlyQueries) || opensSocket(request);
}

function valuesIn({ query, fields, body, operations }: Outgoing): string[] {
  const values = [...query, ...fields].map(([, value]) => value);
  const literals = operations.length > 0 ? values.flatMap((value) => value.match(/"(?:[^"\\]|\\.)*"/g) ?? []) : [];
  return [body, ...values, ...literals.map((literal) => String(parseJson(literal)))];
}

/** What becomes of a request. docs/guards.md lists these steps in the same order. */
export function classifyRequest(sent: Sent, { origins, policy, isPassword, after }: Circumstances): RequestClass {
  const request = readOutgoing(sent);
  const { url, method, kind } = request;
  const own = origins.includes(url.origin);
  const atProvider = policy.loginOrigins.includes(url.origin) && !own;
  const related = own || atProvider || isSameSite(url, origins);
  const listedIn = (rules: Rule[], ours = own): boolean => rules.some((rule) => matches(rule, request, ours));
  const dropped = listedIn(policy.drop, true);
  const refuse = (reason: Refusal['reason'], harmless = false): Refusal => ({
    type: 'refusal',
    reason,
    method,
    url: sent.url,
    harmless: harmless || dropped,
    rule: ruleFor(request, own),
  });

  const logout = listedIn(policy.logout, true) || (related ? signsOut(request) : hasLogoutPath(request));
  const refresh = !logout && refreshesToken(request);
  const login = !refresh && related && signsIn(request);
  if (!policy.testsLogin) {
    const prefetched = /prefetch/.test(sent.headers['sec-purpose'] ?? '') || 'next-router-prefetch' in sent.headers;
    if (logout) return refuse('logout', prefetched || kind === 'beacon');
    if (login || valuesIn(request).some(isPassword)) return refuse('login');
  }

  const mayVisit = own || (atProvider && policy.testsLogin);
  if (!/^https?:$/.test(url.protocol) || (kind === 'page' && !mayVisit)) return refuse('navigation');
  if (dropped) return refuse('write');
  if (refresh) return { type: 'refresh' };
  if (policy.testsLogin && (logout || atProvider || (own && (login || continuesLogin(request)))))
    return { type: 'read' };
  if (onlyReads(request, after)) return { type: 'read' };

  // One endpoint serves all of GraphQL, so only a rule that names a mutation can vouch for it.
  const mutates = request.operations.some((operation) => operation.mutates);
  if (listedIn(policy.allow.filter((rule) => !mutates || rule.body !== undefined))) return { type: 'read' };
  if (policy.writes === 'any' ? own : policy.writes !== 'none' && listedIn(policy.writes))
    return { type: 'write', method };
  return refuse('write', isHarmless(request, origins));
}
