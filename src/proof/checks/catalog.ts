import type { AnyCheck, Kind } from './kind.js';
import * as declared from './kinds/index.js';

export const KINDS: Record<string, Kind> = { ...declared };

export function kindOf({ kind }: { kind: string }): Kind {
  return KINDS[kind]!;
}

/** Whether a check, with its variables filled in, says that something is not there. */
export function isAbsence(check: AnyCheck): boolean {
  return (kindOf(check).matchesNothing?.(check) ?? false) !== (check.not ?? false);
}
