import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import path from 'node:path';
import type { Variables } from './variables.js';

/** Linux refuses to start a program with a variable of over 128 KB. */
const MOST_BYTES = 120_000;

export interface HookVariables {
  env: { QA_VARIABLES: string; QA_VARIABLES_FILE?: string };
  /** The names that are only in the file. */
  leftOut: string[];
  remove: () => void;
}

/** The variables as a setup or teardown gets them. Where they are too large for the environment, a file has them all. */
export function hookVariables(variables: Variables): HookVariables {
  const all = JSON.stringify(variables);
  if (Buffer.byteLength(all) <= MOST_BYTES) return { env: { QA_VARIABLES: all }, leftOut: [], remove: () => {} };

  const bySize = Object.entries(variables)
    .map((entry) => ({ entry, bytes: Buffer.byteLength(JSON.stringify(entry)) }))
    .sort((one, other) => one.bytes - other.bytes);
  let total = 0;
  const count = bySize.filter(({ bytes }) => (total += bytes) <= MOST_BYTES).length;
  const folder = mkdtempSync(path.join(tmpdir(), 'qa-variables-'));
  const file = path.join(folder, 'variables.json');
  writeFileSync(file, all, { mode: 0o600 });
  const fitting = Object.fromEntries(bySize.slice(0, count).map(({ entry }) => entry));
  return {
    env: { QA_VARIABLES: JSON.stringify(fitting), QA_VARIABLES_FILE: file },
    leftOut: bySize.slice(count).map(({ entry }) => entry[0]),
    remove: () => rmSync(folder, { recursive: true, force: true }),
  };
}
