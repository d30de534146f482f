// The places where a browser meets secrets. What in them is a secret is for the redactor to say.
import type { BrowserContext, Request } from 'playwright';
import { namesSecret, namesToken } from '../redact/looks.js';
import type { Redactor } from '../redact/redactor.js';
import { bounded } from './bounded.js';
import type { SavedState, Site } from './guarded.js';
import type { Sent } from './guard/outgoing.js';

const READ_MS = 2000;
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

async function learnFromBody(redactor: Redactor, request: Request): Promise<void> {
  const response = await request.response();
  const { 'content-type': type = '', 'content-length': length = 0 } = response?.headers() ?? {};
  if (response && /[/+]json\b/.test(type) && Number(length) <= MAX_JSON_BYTES)
    learnFromJson(redactor, await response.text());
}

/** Learns from all that a context receives. The result waits until what has arrived so far is read. */
export function learnFromResponses(redactor: Redactor, context: BrowserContext): () => Promise<unknown> {
  const reading = new Set<Promise<unknown>>();
  const read = (request: Request, learn: () => Promise<void>): void => {
    if (!/^(document|fetch|xhr)$/.test(request.resourceType())) return;
    const done: Promise<unknown> = bounded(learn(), READ_MS).then(() => reading.delete(done));
    reading.add(done);
  };
  context.on('response', (response) =>
    read(response.request(), async () => {
      for (const { name, value } of await response.headersArray()) learnFromHeader(redactor, name, value);
    }),
  );
  context.on('requestfinished', (request) => read(request, () => learnFromBody(redactor, request)));
  context.on('page', (page) =>
    page.on('websocket', (socket) =>
      socket.on('framereceived', ({ payload }) => learnFromJson(redactor, String(payload))),
    ),
  );
  return () => Promise.all(reading);
}
