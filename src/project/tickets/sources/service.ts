import { EnvironmentError, QaError, UsageError } from '../../../errors.js';
import { escapeControls } from '../../input/problem.js';
import type { Trackers } from '../../config/trackers.js';

export const REQUEST_MS = 60_000;
/** A rate limit is waited out this often, if it ends within this time. */
export const PATIENCE = { retries: 4, seconds: 120 };

/** What a tracker's client needs from the command that uses it. */
export interface Access {
  trackers: Trackers;
  insecureHosts: string[];
  /** Resolves `op://…`, `env:NAME` or plain text. */
  read: (source: string) => Promise<string>;
  notice: (text: string) => void;
}

export interface Comment {
  id: string;
  text: string;
  /** Written by the account of our token. Anyone can copy a marker into a comment of their own. */
  isOurs: boolean;
}

export function assertPrivate(address: string, { insecureHosts }: Access): void {
  if (!URL.canParse(address)) throw new UsageError(`${address} is not a web address.`, 'Start it with https://.');
  const { protocol, hostname, host } = new URL(address);
  const isLocal = /^(localhost|127(\.\d+){3}|\[::1\])$/.test(hostname);
  if (protocol === 'https:' || isLocal || insecureHosts.includes(hostname) || insecureHosts.includes(host)) return;
  throw new UsageError(
    `The token would go to ${host} unencrypted.`,
    'Use https://, or list the host in insecureHosts.',
  );
}

/** A failed request in words, with no token in them. */
export function serviceError(name: string, status: number | undefined, said: string, token: string): QaError {
  const detail = escapeControls(said.replaceAll(token, '[token]')).slice(0, 500);
  if (status === undefined)
    return new EnvironmentError(`${name} did not answer: ${detail}`, 'Check its address and the network.');
  const message = `${name} answered ${status}: ${detail}`;
  if (status === 429 || /rate limit/i.test(said)) return new EnvironmentError(message, 'Try again later.');
  if (status === 400 || status === 422)
    return new UsageError(message, 'Check the query, and that the token may see what it names.');
  if (status === 401) return new EnvironmentError(message, 'Check that the token is right and has not expired.');
  if (status === 403 || status === 404)
    return new EnvironmentError(
      message,
      "Check the name or number, and the token's permissions. A fork's workflow cannot write.",
    );
  return new EnvironmentError(message, 'Try again later.');
}
