import { createHash } from 'node:crypto';

/** The first hex digits of the SHA-256 of a text, or of other data as JSON. */
export function digest(data: string | object, length: number): string {
  const text = typeof data === 'string' ? data : JSON.stringify(data);
  return createHash('sha256').update(text).digest('hex').slice(0, length);
}
