import { harvest, type Source } from './harvest.js';
import { namesRefreshToken, tokenSpans } from './looks.js';
import { Needles } from './needles.js';
import { Respelled, SEAM } from './respelled.js';
import { layersOf } from './unescape.js';

export const REDACTED = '[redacted]';

type Span = [start: number, end: number];

/** Where a secret is told from ordinary text: anywhere, as a whole word, or only after a label such as `password=`. */
type Reach = 'anywhere' | 'word' | 'labelled';

const PAGE_WORDS =
  /^(password|secret|administrator|welcome|default|manager|editor|viewer|member|customer|testing|tester|staging|example)$/i;
const LABEL =
  /(?:pass(?:word|wd|code|phrase)?|pwd|secret|token|session|\bsid|\bpin|\botp)["']?(?: \[[\w=]+\])*(?: ?[:=] ?| is )["']?$/i;
const WORD_CHARACTER = /[\p{L}\p{N}]/u;

function reachOf(secret: string): Reach {
  const isWord = /^\p{L}\p{Ll}{0,11}$/u.test(secret);
  if (secret.length < (isWord ? 6 : 5) || PAGE_WORDS.test(secret)) return 'labelled';
  return isWord || secret.length < 8 ? 'word' : 'anywhere';
}

function stands(reach: Reach, text: string, start: number, end: number): boolean {
  if (reach === 'anywhere') return true;
  const before = text.slice(Math.max(0, start - 80), start);
  if (WORD_CHARACTER.test(before.slice(-1) + text.charAt(end)) || before.endsWith('[ref=')) return false;
  return reach === 'word' || LABEL.test(before);
}

/** The part of the base64 text that the secret alone decides, for each of its three possible alignments. */
function base64Forms(secret: string): string[] {
  const bytes = Buffer.from(secret);
  const cores = [0, 1, 2].map((offset) =>
    Buffer.concat([Buffer.alloc(offset), bytes])
      .toString('base64')
      .slice(Math.ceil((offset * 4) / 3), Math.floor(((offset + bytes.length) * 4) / 3)),
  );
  return [bytes.toString('base64'), ...cores]
    .filter((form) => form.length >= 8)
    .flatMap((form) => [form, form.replaceAll('+', '-').replaceAll('/', '_')]);
}

function plainForms(secret: string): string[] {
  const spellings = [
    secret,
    secret.trim().replace(/\s+/g, ' '), // in a snapshot
    secret.replaceAll(' ', '+'), // in a form
    secret.replaceAll("'", "''"), // in YAML
    JSON.stringify(secret).slice(1, -1).replaceAll("'", "''"), // in a snapshot's quoted name
  ];
  return [...new Set(spellings)].flatMap((form) => [...layersOf(form)].map((layer) => layer.text));
}

function blank(text: string, spans: Span[]): string {
  let result = '';
  let done = 0;
  for (const [start, end] of spans.sort((a, b) => a[0] - b[0])) {
    if (start >= done) result += text.slice(done, start) + REDACTED;
    done = Math.max(done, end);
  }
  return result + text.slice(done);
}

/** Removes secrets from text. One serves a whole run, and only ever learns more. */
export class Redactor {
  readonly #secrets = new Set<string>();
  readonly #passwords = new Set<string>();
  readonly #refreshTokens = new Set<string>();
  readonly #needles = new Needles<Reach>();
  readonly #respelled = new Respelled();

  /** Grows with each new secret, so that a holder of redacted text can tell when to redact it again. */
  get size(): number {
    return this.#secrets.size;
  }

  /** A known secret, such as a password. */
  add(secret: string): void {
    if (secret.trim() === '') return;
    this.#passwords.add(secret);
    this.#remember(secret);
  }

  /** A known secret that the app is meant to get back, such as the token in an e-mailed link. */
  hide(secret: string): void {
    this.#remember(secret);
  }

  /** A cookie, storage or header value, which is a secret only if its name or its look says so. */
  learn(name: string, value: string, source: Source = 'storage'): void {
    for (const [label, secret] of harvest(name, value, source)) {
      this.#remember(secret);
      if (namesRefreshToken(label)) this.#refreshTokens.add(secret);
    }
  }

  isRefreshToken(value: string): boolean {
    return this.#refreshTokens.has(value);
  }

  /** Whether a value is one that `add` was given, and too particular to be sent for any other reason. */
  isPassword(value: string): boolean {
    return this.#passwords.has(value) && reachOf(value) !== 'labelled' && !/^\d+$/.test(value);
  }

  /** Whether a value, as a whole, is a known secret, however weak. */
  isSecret(value: string): boolean {
    return this.#secrets.has(value);
  }

  /** Whether a known secret occurs. */
  contains(text: string): boolean {
    return [...layersOf(text)].some((layer) => !this.#knownSpans(layer.text).next().done);
  }

  redact(text: string): string {
    const spans: Span[] = [];
    for (const layer of layersOf(text)) {
      for (const [start, end] of [...this.#knownSpans(layer.text), ...tokenSpans(layer.text)]) {
        spans.push([layer.toSource(start), layer.toSource(end)]);
      }
    }
    return blank(text, spans);
  }

  /** Redacts texts that a page shows one after the other, such as those before, in and after a `<mark>`. */
  redactPieces(pieces: readonly string[]): string[] {
    const spans = [...this.#knownSpans(pieces.join(SEAM))].sort((a, b) => a[0] - b[0]);
    let offset = 0;
    return pieces.map((piece) => {
      const [from, to] = [offset, offset + piece.length];
      offset = to + SEAM.length;
      const within = spans.filter(([start, end]) => start < to && end > from);
      return (
        piece &&
        blank(
          piece,
          within.map(([start, end]) => [Math.max(start - from, 0), end - from]),
        )
      );
    });
  }

  /** A copy with every string in its arrays and plain objects redacted, keys included. */
  redactDeep<T>(value: T): T {
    if (typeof value === 'string') return this.redact(value) as T;
    if (Array.isArray(value)) return value.map((item: unknown) => this.redactDeep(item)) as T;
    if (typeof value !== 'object' || value === null) return value;
    const prototype: unknown = Object.getPrototypeOf(value);
    if (prototype !== Object.prototype && prototype !== null) return value;
    return Object.fromEntries(
      Object.entries(value).map(([key, item]) => [this.redact(key), this.redactDeep(item)]),
    ) as T;
  }

  #remember(secret: string): void {
    if (this.#secrets.has(secret)) return;
    this.#secrets.add(secret);
    for (const form of plainForms(secret)) this.#needles.add(form, reachOf(form));
    if (reachOf(secret) !== 'labelled') this.#respelled.add(secret);
    for (const form of base64Forms(secret)) this.#needles.add(form, 'anywhere');
    // Links and messages give an address without its origin.
    const path = /^https?:\/\/[^/]+(\/.+)$/i.exec(secret)?.[1];
    if (path) this.#remember(path);
  }

  *#knownSpans(text: string): Generator<Span> {
    for (const { start, end, value } of this.#needles.findIn(text)) {
      if (stands(value, text, start, end)) yield [start, end];
    }
    for (const { start, end, secret } of this.#respelled.findIn(text)) {
      if (stands(reachOf(secret), text, start, end)) yield [start, end];
    }
  }
}
