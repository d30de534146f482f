import { orUndefined, parseJson } from '../or-undefined.js';
import { isOpaque, isOrdinary, isUuid, namesData, namesSecret, namesToken } from './looks.js';

/** Where a value was found decides how little it takes to suspect it. */
export type Source = 'cookie' | 'storage' | 'response';

const MAX_DEPTH = 12;
/** Keys that say nothing, so that the enclosing key's name counts. */
const WRAPPERS = /^(v|value|valueEncoded|val|data|raw|current|o|a|\d+)$/;
const STATES = /^(undefined|anonymous|authenticated|required|disabled|loggedin)$/i;
const SCHEME = /^(?:Bearer|Basic|Token)\s+(\S+)$/i;

/** Names such as `password` and `token` also head a translation, a mask or a state. */
function couldBeToken(name: string, value: string, nested: boolean): boolean {
  if (!/^[!-~]+$/.test(value) || !/[a-z\d]/i.test(value) || STATES.test(value)) return false;
  if (nested)
    return !isOrdinary(value) && (/\d/.test(value) || isOpaque(value) || (value.length >= 12 && !/pass/i.test(name)));
  return !isOrdinary(value) || /^\w{8,}$/.test(value);
}

function isSecret(name: string, value: string, source: Source, nested: boolean): boolean {
  if (/^eyJ[\w-]+\.[\w-]+\./.test(value)) return true;
  if (namesToken(name)) return couldBeToken(name, value, nested || source === 'response');
  if (source === 'response') return namesSecret(name) && isOpaque(value) && !isUuid(value);
  if (namesSecret(name)) return couldBeToken(name, value, nested) && (source === 'cookie' || !isOrdinary(value));
  if (nested || namesData(name)) return false;
  return source === 'cookie' ? isOpaque(value, 12) : isOpaque(value, 20) && !isUuid(value);
}

const percentDecoded = (text: string): string => orUndefined(() => decodeURIComponent(text)) ?? text;

/** The secrets in a named value, which may be JSON to any depth, each with the name that it stands under. */
export function* harvest(
  name: string,
  value: unknown,
  source: Source,
  depth = 0,
  nested = false,
): Generator<[name: string, secret: string]> {
  if (depth > MAX_DEPTH) return;
  if (typeof value === 'object' && value !== null) {
    // Key-value rows, as IndexedDB stores and Playwright's encoding of them have.
    const row = value as Record<string, unknown>;
    const label = [row.k, row.key, row.name].find((key) => typeof key === 'string');
    for (const [key, inner] of Object.entries(row)) {
      if (!WRAPPERS.test(key)) yield* harvest(key, inner, source, depth + 1, true);
      else yield* harvest(label ?? name, inner, source, depth + 1, true);
    }
    return;
  }
  if (typeof value !== 'string') return;

  const text = source === 'cookie' ? percentDecoded(value) : value;
  const parsed = /^\s*[[{"]/.test(text) ? parseJson(text) : undefined;
  if (parsed !== undefined) {
    yield* harvest(name, parsed, source, depth + 1, nested);
    return;
  }
  const bare = SCHEME.exec(value)?.[1];
  if (bare !== undefined && !isOrdinary(bare)) yield [name, bare];
  if (!isSecret(name, value, source, nested)) return;
  yield [name, value];
  // A signed cookie wraps an id that the app also uses alone.
  if (source === 'cookie' && !value.startsWith('eyJ')) {
    yield* percentDecoded(value)
      .split(/[.:|&]|--/)
      .filter((part) => isOpaque(part, 20) && !isUuid(part))
      .map((part): [string, string] => [name, part]);
  }
}
