import { readFile } from 'node:fs/promises';
import path from 'node:path';
import * as z from 'zod';
import type { SavedState } from '../../browser/guarded.js';
import { codeOf, EnvironmentError } from '../../errors.js';
import { replaceFile } from '../../replace-file.js';

const VERSION = 2;
const REMEDY = "Name a file that Playwright's storageState() or `qa auth capture` wrote.";

/** A login that was confirmed. */
export interface Login {
  state: SavedState;
  /** The origins that signing in passed through. */
  loginOrigins: string[];
  /** The origin of the app that it was saved for. Files of version 1, and Playwright's, do not say. */
  savedFor?: string;
}

export class NewerState extends EnvironmentError {}

const fileSchema = z.object({
  cookies: z.array(z.looseObject({ name: z.string(), value: z.string() })),
  origins: z.array(z.looseObject({ origin: z.string() })).default([]),
  sessionStorage: z.record(z.string(), z.record(z.string(), z.string())).optional(),
  loginOrigins: z.array(z.string()).default([]),
  seenAtLogin: z.array(z.string()).optional(),
  savedFor: z.string().optional(),
});

export function stateFile(root: string, name: string): string {
  return path.join(root, '.qa', 'auth', `${name}.storageState.json`);
}

/** Playwright reads the file as it is: it passes over the keys that it does not know. */
export function saveLogin(file: string, { state, loginOrigins, savedFor }: Login): void {
  replaceFile(file, `${JSON.stringify({ version: VERSION, ...state, loginOrigins, savedFor }, null, 2)}\n`, {
    mode: 0o600,
  });
}

/** Gives `undefined` where there is no file. */
export async function loadLogin(file: string): Promise<Login | undefined> {
  let json: { version?: unknown } | null;
  try {
    json = JSON.parse(new TextDecoder().decode(await readFile(file))) as typeof json;
  } catch (error) {
    if (codeOf(error) === 'ENOENT') return undefined;
    // The parser's own message would quote the file, and so a cookie.
    throw error instanceof SyntaxError ? new EnvironmentError(`${file} is not JSON.`, REMEDY) : error;
  }
  if (typeof json?.version === 'number' && json.version > VERSION)
    throw new NewerState(
      `${file} has version ${json.version}, and this qa reads version ${VERSION}.`,
      'Update qa-fanout, or delete the file and capture the login again.',
    );
  const parsed = fileSchema.safeParse(json);
  if (!parsed.success) throw new EnvironmentError(`${file} is not a storageState file.`, REMEDY);
  const { loginOrigins, savedFor, ...state } = parsed.data;
  return { state: state as unknown as SavedState, loginOrigins, savedFor };
}
