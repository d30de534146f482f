// The places where a browser meets secrets. What in them is a secret is for the redactor to say.
import type { Response } from 'playwright';
import { namesSecret, namesToken } from '../redact/looks.js';
import type { Redactor } from '../redact/redactor.js';
import type { SavedState, Site } from './guarded.js';
import type { Sent } from './outgoing.js';

const MAX_JSON_BYTES = 2_000_000;
const MAY_HOLD_SECRET = /token|secret|jwt|[cx]srf|key"|sess|auth"|"(access|refresh|sid)"|"eyJ/i;

export function learnFromSite(redactor: Redactor, { basicAuth, headers }: Site): void {
  if (basicAuth) {
    redactor.add(basicAuth.password);
    redactor.add(`${basicAuth.username}:${basicAuth.password}`);
  }
  for (const [name, value] of Object.entries(headers)) redactor.learn(name, value, 'cookie');
}

export function learnFromState(redactor: Redactor, state: SavedState): void {
  for (const { name, value } of state.cookies) redactor.learn(name, value, 'cookie');
  for (const origin of state.origins) {
    for (const { name, value } of origin.localStorage) redactor.learn(name, value);
    const { indexedDB = [] } = origin as { indexedDB?: { stores: { name: string; records: unknown[] }[] }[] };
    for (const { name, records } of indexedDB.flatMap(({ stores }) => stores))
      redactor.learn(name, JSON.stringify(records));
  }
  for (const [name, value] of Object.values(state.sessionStorage ?? {}).flatMap((items) => Object.entries(items))) {
    redactor.learn(name, value);
  }
}

export function learnFromHeader(redactor: Redactor, name: string, value: string): void {
  const lower = name.toLowerCase();
  if (lower === 'cookie' || lower === 'set-cookie') {
    const pairs = lower === 'cookie' ? value.split(';') : value.split('\n').map((line) => line.split(';')[0]!);
    for (const pair of pairs) {
      const at = pair.indexOf('=');
      redactor.learn(pair.slice(0, Math.max(at, 0)).trim(), pair.slice(at + 1).trim(), 'cookie');
    }
  } else if (namesSecret(name)) {
    redactor.learn(name, value);
  }
}

export function learnFromRequest(redactor: Redactor, { url, headers, body, method }: Sent): void {
  for (const [name, value] of Object.entries(headers)) learnFromHeader(redactor, name, value);
  for (const [name, value] of URL.canParse(url) ? new URL(url).searchParams : []) {
    // A password that is typed is either known already or a ticket's made-up one, which its recording needs.
    if (namesToken(name) && !/pass/i.test(name)) redactor.learn(name, value, 'response');
  }
  if (method === 'WS' && !/pass/i.test(body)) learnFromJson(redactor, body);
}

export function learnFromJson(redactor: Redactor, text: string): void {
  if (text.length <= MAX_JSON_BYTES && MAY_HOLD_SECRET.test(text)) redactor.learn('', text, 'response');
}

export async function learnFromResponse(redactor: Redactor, response: Response): Promise<void> {
  const { 'content-type': type = '', 'content-length': length = 0 } = response.headers();
  const isJson = /[/+]json\b/.test(type) && Number(length) <= MAX_JSON_BYTES;
  await Promise.all([
    response
      .headersArray()
      .then((headers) => headers.forEach(({ name, value }) => learnFromHeader(redactor, name, value))),
    isJson && response.text().then((text) => learnFromJson(redactor, text)),
  ]);
}
