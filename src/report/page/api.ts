import type { ApiError } from './protocol.js';

export class Refusal extends Error {
  constructor(readonly answer: ApiError) {
    super(`${answer.error} ${answer.remedy ?? ''}`.trim());
  }
}

const known = new Map<string, { id: string; etag: string; data: unknown }>();

/** Gives the very same object again while the server has nothing new, so callers can tell by identity. */
export async function get<Answer>(name: string, id = ''): Promise<Answer> {
  const cached = known.get(name);
  const response = await request(name, id, { headers: cached?.id === id ? { 'if-none-match': cached.etag } : {} });
  if (response.status === 304) return cached?.data as Answer;
  const data: unknown = await response.json();
  known.set(name, { id, etag: response.headers.get('etag') ?? '', data });
  return data as Answer;
}

export async function post<Answer>(name: string, id: string, body: object): Promise<Answer> {
  const headers = { 'content-type': 'application/json' };
  // Under the page's own policy, no-referrer, a browser may send a POST's origin as null.
  const init = { method: 'POST', headers, body: JSON.stringify(body), referrerPolicy: 'strict-origin' } as const;
  return (await (await request(name, id, init)).json()) as Answer;
}

async function request(name: string, id: string, init: RequestInit): Promise<Response> {
  const response = await fetch(`api/${name}/${encodeURIComponent(id)}`, init).catch(() => {
    throw new Error('qa ui does not answer. Start it again, and use the new address that it prints.');
  });
  if (response.ok || response.status === 304) return response;
  throw new Refusal((await response.json()) as ApiError);
}
