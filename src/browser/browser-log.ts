import { REDACTED, type Redactor } from '../redact/redactor.js';
import type { BrowserEvent } from './guarded.js';

/** For each kind of entry between two actions, so that a flood of one kind hides no other, and no later one. */
const MAX_OF_A_KIND = 500;
const MAX_REPEATS = 20;
const MAX_TEXT = 2000;
/** Far enough past the end of what is shown that no secret is cut in half before it is found. */
const MAX_KEPT = 20_000;
const TEXTS = ['url', 'text', 'rule', 'what', 'name', 'error'];

function kindOf(entry: BrowserEvent): string {
  if (entry.type !== 'response') return entry.type;
  return `${entry.own} ${entry.status >= 400} ${/^(document|fetch|xhr)$/.test(entry.resource)}`;
}

const isVital = (entry: BrowserEvent): boolean =>
  entry.type === 'write' || (entry.type === 'refusal' && !entry.harmless);

/** A rule must still match once its secrets are gone. In YAML, a value that starts with `*` needs quotes. */
const withWildcards = (rule: string): string => rule.replaceAll(REDACTED, '*').replace(/: (\*[^ ,]*)/g, ': "$1"');

/** A context's log: bounded against a page that floods it, and redacted with all that is known when it is read. */
export class BrowserLog {
  readonly entries: BrowserEvent[] = [];
  lastRefusalAt = -Infinity;
  readonly #counts = new Map<string, number>();

  constructor(private readonly redactor: Redactor) {}

  add(entry: BrowserEvent): void {
    if (entry.type === 'refusal') this.lastRefusalAt = performance.now();
    if (!isVital(entry) && !this.#hasRoomFor(entry)) return;
    for (const [key, value] of Object.entries(entry)) {
      if (TEXTS.includes(key)) Object.defineProperty(entry, key, { get: this.#reader(key, value as string) });
    }
    this.entries.push(entry);
  }

  /** Called at each action and navigation, whose number a job's own limits bound. */
  makeRoom(): void {
    this.#counts.clear();
  }

  #hasRoomFor(entry: BrowserEvent): boolean {
    const kind = kindOf(entry);
    const same = JSON.stringify({ ...entry, download: undefined }).slice(0, 500);
    const [ofKind, repeats] = [this.#counts.get(kind) ?? 0, this.#counts.get(same) ?? 0];
    if (ofKind >= MAX_OF_A_KIND || repeats >= MAX_REPEATS) return false;
    this.#counts.set(kind, ofKind + 1).set(same, repeats + 1);
    return true;
  }

  /** A page may log a token a moment before the redactor learns it. */
  #reader(key: string, whole: string): () => string {
    const raw = Buffer.from(whole.slice(0, MAX_KEPT)).toString();
    let cached = { size: -1, text: '' };
    return () => {
      if (cached.size !== this.redactor.size) {
        const text = this.redactor.redact(raw).slice(0, MAX_TEXT);
        cached = { size: this.redactor.size, text: key === 'rule' ? withWildcards(text) : text };
      }
      return cached.text;
    };
  }
}
