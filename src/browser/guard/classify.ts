import { parseJson } from '../../or-undefined.js';
import { isDestructiveGet } from './destructive-get.js';
import { isKeepalive, opensSocket } from './socket-keepalive.js';
import type { Policy, Refusal } from '../guarded.js';
import { isSafeMethod, type Outgoing, readOutgoing, type Sent } from './outgoing.js';
import { isHarmless, isSameSite } from './third-party.js';
import { type LoginEvidence, provesRefresh, wasUsedAtLogin } from './refresh.js';
import { covers, matches, ruleFor, touches } from './rules.js';
import {
  continuesLogin,
  hasLogoutPath,
  hasPasswordField,
  isAtLogin,
  looksLikeRefresh,
  signsIn,
  signsOut,
  spellsOutAuth,
} from './auth-requests.js';

export interface Circumstances {
  origins: string[];
  policy: Policy;
  isPassword: (value: string) => boolean;
  evidence: LoginEvidence;
  /** For a WebSocket frame: whether it may be the answer to something that the user did. */
  after?: 'load' | 'action';
}

export type RequestClass =
  /** `reason` says why it is sent although it is no GET. */
  { type: 'read'; reason?: string } | { type: 'refresh' } | { type: 'write'; method: string } | Refusal;

function asRead(request: Outgoing, { after, evidence }: Circumstances): RequestClass | undefined {
  const { method, onlyQueries } = request;
  if (request.operations.some(({ mutates }) => mutates)) return undefined;
  if (isSafeMethod(method)) return { type: 'read' };
  if (onlyQueries && /^(POST|WS)$/.test(method)) return { type: 'read', reason: 'GraphQL query' };
  const keepsSocket =
    method === 'WS' ? after === 'load' || isKeepalive(request, evidence.isSecret) : opensSocket(request);
  return keepsSocket ? { type: 'read', reason: 'socket upkeep' } : undefined;
}

function valuesIn({ query, fields, body, operations }: Outgoing): string[] {
  const values = [...query, ...fields].map(([, value]) => value);
  const literals = operations.length > 0 ? values.flatMap((value) => value.match(/"(?:[^"\\]|\\.)*"/g) ?? []) : [];
  return [body, ...values, ...literals.map((literal) => String(parseJson(literal)))];
}

/** What becomes of a request. docs/guards.md lists these steps in the same order. */
export function classifyRequest(sent: Sent, circumstances: Circumstances): RequestClass {
  const { origins, policy, isPassword, evidence } = circumstances;
  const request = readOutgoing(sent);
  const { url, method, kind } = request;
  const own = origins.includes(url.origin);
  const atProvider = policy.loginOrigins.includes(url.origin) && !own;
  const related = own || atProvider || isSameSite(url, origins);
  const routes = Array.isArray(policy.writes) ? policy.writes : [];
  const dropped = touches(policy.drop, request);
  const refuse = (reason: Refusal['reason'], harmless = false): Refusal => ({
    type: 'refusal',
    reason,
    method,
    url: sent.url,
    harmless: harmless || dropped,
    rule: ruleFor(request, own, [...policy.allow, ...routes]),
  });

  const isVouchedFor =
    !hasPasswordField(request) &&
    [...policy.allow, ...routes].some((rule) => matches(rule, request, own) && spellsOutAuth(rule, request));
  const logout =
    touches(policy.logout, request) || (!isVouchedFor && (related ? signsOut(request) : hasLogoutPath(request)));
  const mayRefresh = !logout && looksLikeRefresh(request);
  const login = !mayRefresh && !isVouchedFor && related && signsIn(request);
  if (!policy.testsLogin) {
    const prefetched = /prefetch/.test(sent.headers['sec-purpose'] ?? '') || 'next-router-prefetch' in sent.headers;
    if (logout) return refuse('logout', prefetched || kind === 'beacon');
    if (login || valuesIn(request).some(isPassword)) return refuse('login');
  }

  const mayVisit = own || (atProvider && policy.testsLogin);
  if (!/^https?:$/.test(url.protocol) || (kind === 'page' && !mayVisit)) return refuse('navigation');
  if (dropped) return refuse('write');

  const removes = own && isDestructiveGet(request);
  const read = removes ? undefined : asRead(request, circumstances);
  const allowed = !read && covers(policy.allow, request, own, 'allow');
  if (mayRefresh && (read || allowed || provesRefresh(request, evidence))) return { type: 'refresh' };
  if (read) return read;
  const isLoginStep =
    own && (login || continuesLogin(request)) && (isAtLogin(request) || wasUsedAtLogin(request, evidence));
  if (policy.testsLogin && (logout || atProvider || isLoginStep)) return { type: 'read', reason: 'testsLogin' };
  if (allowed) return { type: 'read', reason: 'guard.allow' };
  // Where a route may be written to, the GET before it is the page that asks whether to.
  const permitted = removes ? routes.map((rule) => ({ ...rule, method: undefined })) : routes;
  if (policy.writes === 'any' ? own : covers(permitted, request, own, 'writes')) return { type: 'write', method };
  return refuse('write', isHarmless(request, origins));
}
