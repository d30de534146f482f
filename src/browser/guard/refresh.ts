// A request that is called a refresh may as well renew a library loan. This looks for what only a real one has.
import { namesRefreshToken } from '../../redact/looks.js';
import type { Outgoing } from './outgoing.js';

/** What is known of the login in whose context a request is made. */
export interface LoginEvidence {
  /** The signatures of the requests that the app sent while qa signed in. */
  seenAtLogin: readonly string[];
  isSecret: (value: string) => boolean;
  isRefreshToken: (value: string) => boolean;
}

const addressOf = ({ method, url }: Outgoing): string => `${method} ${url.origin}${url.pathname} `;

/** A request without its values. */
export function signatureOf(request: Outgoing): string {
  const { query, fields, operations } = request;
  const names = [...[...query, ...fields].map(([name]) => name), ...operations.flatMap((one) => one.fields)];
  return addressOf(request) + [...new Set(names)].sort().join();
}

export const wasUsedAtLogin = (request: Outgoing, { seenAtLogin }: LoginEvidence): boolean =>
  seenAtLogin.some((signature) => signature.startsWith(addressOf(request)));

export function provesRefresh(request: Outgoing, login: LoginEvidence): boolean {
  const { query, fields, headers, operations, segments } = request;
  if (login.seenAtLogin.includes(signatureOf(request))) return true;
  const { cookie = '', ...others } = headers;
  const carriesToken = [...query, ...fields, ...Object.entries(others)].some(
    ([name, value]) =>
      login.isRefreshToken(value.replace(/^Bearer /i, '')) || (namesRefreshToken(name) && login.isSecret(value)),
  );
  if (carriesToken) return true;

  // A cookie goes with every request. It counts only where nothing else is sent, and the address can mean nothing else.
  const data = [...query, ...fields].filter(
    ([name, value]) =>
      !(login.isSecret(value) || /^(grant_type|client_id|scope)$/.test(name)) &&
      !(operations.length > 0 && /^(query|operationName)$/.test(name)),
  );
  const isBare = operations.length === 0 && !/auth|token|session|jwt|login|sso|oidc|identity/i.test(segments.join());
  return data.length === 0 && !isBare && cookie.split(/; */).some((pair) => namesRefreshToken(pair.split('=')[0]!));
}
