import type { SavedState } from '../../browser/guarded.js';
import { parseJson } from '../../or-undefined.js';

const TOKEN = /^[\w.~+/=%|:-]{12,}$/;
const REFRESH = /refresh|(^|[\W_])rt($|[\W_])/i;
const NO_CREDENTIAL = /[cx]srf|expir|(^|\/)_(ga|gid|pk_|hj)/i;

/** Every value in a state that could be a token, by a name that says where it is kept. */
function tokensOf(state: SavedState): Map<string, string> {
  const tokens = new Map<string, string>();
  const visit = (value: unknown, name: string): void => {
    if (typeof value === 'string') {
      const nested = /^[[{"]/.test(value) && parseJson(value);
      if (nested) visit(nested, name);
      else if (TOKEN.test(value) && !NO_CREDENTIAL.test(name) && !/^[\d:.TZ+-]+$/.test(value)) tokens.set(name, value);
    } else if (typeof value === 'object' && value) {
      // Cookies, storage entries and IndexedDB records carry their name beside their value.
      const { name: own, key, k } = value as Record<string, unknown>;
      const label = [own, key, k].find((part) => typeof part === 'string');
      const here = label ? `${name}/${label}` : name;
      for (const [part, inner] of Object.entries(value)) visit(inner, Array.isArray(value) ? here : `${here}/${part}`);
    }
  };
  visit(state, '');
  return tokens;
}

export function holdsRefreshToken(state: SavedState): boolean {
  return [...tokensOf(state).keys()].some((name) => REFRESH.test(name));
}

/**
 * What using a state did to it. `spent`: its refresh token was exchanged for another, so every copy holds a used one.
 * `renewed`: some other token was replaced, which may or may not have ended the old one.
 */
export function tokenRotation(before: SavedState, after: SavedState): 'none' | 'renewed' | 'spent' {
  const now = tokensOf(after);
  const replaced = [...tokensOf(before)].filter(([name, value]) => now.has(name) && now.get(name) !== value);
  if (replaced.some(([name]) => REFRESH.test(name))) return 'spent';
  return replaced.length > 0 ? 'renewed' : 'none';
}
