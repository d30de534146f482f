// Recognises the requests that end, start or prolong a login.
import { wordsOf } from '../../redact/looks.js';
import type { Rule } from '../guarded.js';
import { actionsAmong, type Field, isSafeMethod, type Outgoing, readOutgoing } from './outgoing.js';

const AFFIX =
  '(?:do|user|users|account|admin|auth|ajax|api|app|customer|member|session|sso|saml|oidc|oauth2?|global|force|perform|process|special|site|wp|jspringsecurity)';
const LOGOUT = new RegExp(
  `^${AFFIX}{0,2}(?:(?:log|sign)(?:me)?(?:out|off)|(?:end|destroy|kill|invalidate|terminate)(?:current|user|all)?sessions?|sessiondestroy|deauth(?:enticate)?|abmelden|ausloggen|deconnexion|cerrarsesion|uitloggen)` +
    `(?:${AFFIX}|all|alldevices|allsessions|everywhere|others|now|action|handler|servlet|mutation|request|current|currentuser){0,2}$`,
);
const LOGIN = new RegExp(
  `^${AFFIX}{0,2}(?:(?:log|sign)(?:in|on)|authenticate|jsecuritycheck|tokenauth)(?:${AFFIX}|check|action|mutation|with\\w+)?$`,
);
const REVOCATION = /^(revoke|invalidate)(my|current|all|user)?(access|refresh|auth)?(tokens?|sessions?)$/;
const RENEWAL =
  /^(refresh|renew)(access|auth|user|my)?(tokens?|session|jwt|auth|login)$|^(token|session|auth)(refresh|renew)$/;
const AUTH_AREA =
  /^(o?auth\d?|authn|authentication|oidc|openidconnect|connect|sso|identity|jwt|tokens?|sessions?|login)$/;

export const STATIC_FILE =
  /\.(svg|png|jpe?g|gif|webp|avif|ico|css|[cm]?js|[jt]sx?|vue|map|woff2?|ttf|md|pdf|txt|mp[34])$/i;
export const SERVER_FILE = /\.(php\d?|aspx?|ashx|jsp|do|action|cgi|pl|cfm|x?html?|json|xml|view)$/i;
/** Under these, a path's last words are a topic and not an action. */
export const LIBRARY = /^(docs?|help|search|tags?|labels?|topics?|articles?|blob|tree|src|raw)$/;

const squash = (text: string): string => wordsOf(text.replace(SERVER_FILE, '')).join('');
/** `user.logout`, `Special:UserLogout` and `account/logout` each name an action by their last part. */
const says = (pattern: RegExp, text: string): boolean =>
  text.length < 100 &&
  [text, text.replace(SERVER_FILE, '').replace(/.*[./:]/, '')].some((part) => pattern.test(squash(part)));

/** The path without what says nothing: `/api/v2/auth/refresh` is `auth`, `refresh`. */
const routeOf = ({ segments }: Outgoing): string[] =>
  segments.map(squash).filter((word) => !/^(api|rest|v\d+)$/.test(word));

const isFilled = ([, value]: Field): boolean => !/^(false|null|0|)$/.test(value);
const rootFields = ({ operations }: Outgoing): string[] => operations.flatMap(({ fields }) => fields);
const actionsOf = ({ query, fields, onlyQueries }: Outgoing): string[] =>
  actionsAmong([...query, ...(onlyQueries ? [] : fields)]).map(([, value]) => value);

/** Whose id may stand before a real login or logout. */
const LOGIN_OWNER =
  /^(users?|accounts?|members?|sessions?|devices?|tenants?|orgs?|organi[sz]ations?|realms?|sites?|workspaces?|teams?|apps?|[a-z]|o?auth\d?|sso|saml|oidc)$/;

/** A timesheet is signed off and a visitor signed in: `/timesheets/12/sign-off` acts on a record, not on the login. */
function signsRecord(request: Outgoing): boolean {
  const [verb = '', id = '', collection] = routeOf(request).toReversed();
  // A GET that is taken for a read is sent, so it gets less benefit of the doubt.
  const verbs = isSafeMethod(request.method) ? /^signoff$/ : /^sign(in|on|out|off)$/;
  const isId = /\d/.test(id) && !AUTH_AREA.test(id) && !/^(saml2|2fa)$/.test(id);
  return verbs.test(verb) && isId && collection !== undefined && !LOGIN_OWNER.test(collection);
}

export function hasLogoutPath(request: Outgoing): boolean {
  const { segments, method } = request;
  const route = routeOf(request);
  if (method === 'WS' || (isSafeMethod(method) && STATIC_FILE.test(segments.at(-1) ?? ''))) return false;
  if (signsRecord(request)) return false;
  const topicFrom = isSafeMethod(method) ? segments.findIndex((segment) => LIBRARY.test(segment)) : -1;
  if ((topicFrom < 0 ? segments : segments.slice(0, topicFrom)).some((segment) => says(LOGOUT, segment))) return true;

  const [last = '', parent] = route.toReversed();
  if (/^(revoke|revocation)(all)?$/.test(last)) return parent === undefined || AUTH_AREA.test(parent);
  if (/^(destroy|end|delete|invalidate)$/.test(last)) return /^(sessions?|auth)$/.test(parent ?? '');
  if (REVOCATION.test(last)) return true;
  if (method !== 'DELETE') return false;
  // `DELETE /sessions/12` may be a talk at a conference. Under the user's own account it is a login.
  return /(^|\/)(sessions?|token|auth|login|signin)(\/(current|me|self|all))?$|(^|\/)(session|(auth|me|user|account)\/sessions)\/\w+$/.test(
    request.segments.map(squash).join('/'),
  );
}

export function signsOut(request: Outgoing): boolean {
  const { query, fields, body, method } = request;
  const switches = [...query.filter(([, value]) => !/^(false|0)$/.test(value)), ...fields.filter(isFilled)];
  const frameWords = method === 'WS' ? [/^\d*\[?"?([\w.:-]+)/.exec(body)?.[1] ?? ''] : [];
  return (
    hasLogoutPath(request) ||
    switches.some(([name]) => /^(log|sign)(out|off)$/.test(squash(name))) ||
    query.some(([name, value]) => /^(title|q)$/.test(name) && /^(Special:UserLogout|user\/logout)$/i.test(value)) ||
    [...actionsOf(request), ...frameWords].some((action) => says(LOGOUT, action)) ||
    rootFields(request).some((field) => says(LOGOUT, field) || says(REVOCATION, field))
  );
}

/** What a request is called is a reason to look for evidence, and never enough to send it. */
export function looksLikeRefresh(request: Outgoing): boolean {
  const { method, fields, operations } = request;
  if (method !== 'POST' && method !== 'GET') return false;
  if (operations.length > 0) {
    const mutated = operations.filter(({ mutates }) => mutates).flatMap((operation) => operation.fields);
    return mutated.length > 0 && mutated.every((field) => says(RENEWAL, field));
  }
  const route = routeOf(request);
  const [last = '', parent] = route.toReversed();
  const grant = [...request.query, ...fields].find(([name]) => /^(granttype|authflow)$/.test(squash(name)))?.[1];
  // An app that keeps its token in memory renews it by a silent authorization, which ends in the second grant.
  if (grant !== undefined) return /^(refresh_token(_auth)?|authorization_code)$/i.test(grant);
  if (RENEWAL.test(last))
    return (
      route.length === 1 ||
      !route.some((word) => /\d|^(settings|keys|integrations?)$/.test(word) && !AUTH_AREA.test(word))
    );
  if (/^(refresh|renew)$/.test(last)) return parent === undefined || AUTH_AREA.test(parent);
  return AUTH_AREA.test(last) && fields.some((field) => /^refresh(token)?$/.test(squash(field[0])) && isFilled(field));
}

const PASSWORD_FIELD = /^(user|login|session|j|os|account|auth)?(password|passwd|pwd|pass|passcode)$/;
const LOGIN_FIELD =
  /user|login|mail|account|csrf|xsrf|token|remember|redirect|return|next|submit|commit|otp|code|client|grant|scope|utf8|^(log|name|identity|identifier)$/;
/** Forms that ask for a password for another purpose. */
const ACCOUNT_CHANGE =
  /delete|remove|destroy|change|update|edit|settings|register|signup|reset|password|new|create|invite|^(users|members|accounts)$/;

export function signsIn(request: Outgoing): boolean {
  const { method, query, fields, url } = request;
  const given = [...query, ...fields].filter(isFilled).map(([name]) => squash(name));
  const hasPassword = hasPasswordField(request);
  if (url.password !== '') return true;
  if (request.operations.length > 0) {
    const mutated = request.operations.filter(({ mutates }) => mutates).flatMap((operation) => operation.fields);
    return mutated.length > 0 && mutated.every((field) => says(LOGIN, field));
  }
  // A socket "logs in" with the token that the page already has.
  if (method === 'WS')
    return hasPassword && actionsOf(request).some((action) => says(LOGIN, action) || action === 'auth');
  if ((method !== 'POST' || signsRecord(request)) && !hasPassword) return false;

  const route = routeOf(request);
  if (route.some((word) => ACCOUNT_CHANGE.test(word)) && !LOGIN.test(route.at(-1) ?? '')) {
    return LOGIN.test(route.at(-2) ?? '') && route.at(-1) === 'password';
  }
  return (
    [route.at(-1) ?? '', ...actionsOf(request)].some((word) => says(LOGIN, word)) ||
    (LOGIN.test(route.at(-2) ?? '') &&
      /^(otp|totp|2fa|mfa|code|verify|email|username|identifier|credentials)$/.test(route.at(-1)!)) ||
    (hasPassword &&
      (AUTH_AREA.test(route.at(-1) ?? '') ||
        given.every((name) => PASSWORD_FIELD.test(name) || LOGIN_FIELD.test(name))))
  );
}

/** Whether the address or the action is that of a login, as against a form that only has a login's fields. */
export function isAtLogin(request: Outgoing): boolean {
  const route = routeOf(request);
  if (signsRecord(request)) return false;
  return (
    [...route, ...actionsOf(request), ...rootFields(request)].some((word) => says(LOGIN, word)) ||
    route.some((word) => AUTH_AREA.test(word))
  );
}

/** The later screens of a login, which a ticket that tests it must get through. */
export function continuesLogin(request: Outgoing): boolean {
  const route = routeOf(request);
  return (
    request.method === 'POST' &&
    !route.some((word) => ACCOUNT_CHANGE.test(word)) &&
    (/^(otp|totp|2fa|mfa|twofactor|consent|acs|callback)$/.test(route.at(-1) ?? '') ||
      route.some((word) => LOGIN.test(word)))
  );
}

/** Whether a rule itself spells out what looks like a login or a logout, so that its author has seen that. */
export function spellsOutAuth({ path, body = '', method: named }: Rule, { method, url }: Outgoing): boolean {
  const address = URL.parse(path.replaceAll('*', '1'), url.origin);
  if (!address || (named === undefined && method !== 'GET')) return false;
  const fields = body === '' || body.includes('=') ? body : `action=${body}`;
  const sent = { method: method === 'WS' ? 'POST' : method, url: address.href, body: fields };
  const spelled = readOutgoing({ ...sent, headers: {}, kind: 'other' });
  return signsOut(spelled) || signsIn(spelled);
}

export const hasPasswordField = ({ query, fields }: Outgoing): boolean =>
  [...query, ...fields].filter(isFilled).some(([name]) => PASSWORD_FIELD.test(squash(name)));
