import type { Redactor } from './redactor.js';

/** Keys whose values are the product's own names and paths. A secret that happens to spell one must not garble it. */
const OWN_WORDS = new Set(
  `action by cause during do kind outcome proof recording role type verdict which
   id task runId jobId fingerprint file files journal pictures report screenshot screenshots trace`.split(/\s+/),
);

/** A copy of plain data with `change` applied to each text, which is told the key that the text is under. */
export function mapRecord<T>(value: T, change: (text: string, key: string) => string, key = ''): T {
  if (typeof value === 'string') return change(value, key) as T;
  if (Array.isArray(value)) return value.map((item: unknown) => mapRecord(item, change, key)) as T;
  if (typeof value !== 'object' || value === null) return value;
  return Object.fromEntries(Object.entries(value).map(([name, item]) => [name, mapRecord(item, change, name)])) as T;
}

/** A copy of one of the product's own records with every free text redacted, so that a new field is safe as it is. */
export function redactRecord<T>(redactor: Redactor, value: T): T {
  return mapRecord(value, (text, key) => (OWN_WORDS.has(key) ? text : redactor.redact(text)));
}
