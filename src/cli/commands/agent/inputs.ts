import { readFileSync } from 'node:fs';
import path from 'node:path';
import { text } from 'node:stream/consumers';
import { codeOf, messageOf, UsageError } from '../../../errors.js';
import { parseJson } from '../../../or-undefined.js';

/** Codex's own limit. */
const LONGEST_PROMPT = 1_048_576;

function readNamed(what: string, file: string): string {
  try {
    return new TextDecoder().decode(readFileSync(file));
  } catch (error) {
    const cause = codeOf(error) === 'ENOENT' ? 'does not exist' : `cannot be read (${messageOf(error)})`;
    throw new UsageError(`The ${what} ${file} ${cause}.`, 'Check the path, which counts from the current folder.');
  }
}

export async function readPrompt(argument: string | undefined, file: string | undefined): Promise<string> {
  const ways = 'Give it as one quoted argument, as - with the text on stdin, or with --prompt-file.';
  if (argument !== undefined && file !== undefined) throw new UsageError('There are two prompts.', ways);
  const prompt = file ? readNamed('prompt file', file) : argument === '-' ? await text(process.stdin) : argument;
  const source = file ? `The prompt file ${file}` : 'The prompt';
  if (!prompt?.trim()) throw new UsageError(`${source} is ${prompt === undefined ? 'missing' : 'empty'}.`, ways);
  if (prompt.includes('\0')) throw new UsageError(`${source} is not UTF-8 text.`, 'Save it as UTF-8.');
  if (prompt.length > LONGEST_PROMPT)
    throw new UsageError(
      `${source} has ${prompt.length} characters, and Codex takes ${LONGEST_PROMPT}.`,
      'Put the material in a file, and name that file in the prompt.',
    );
  return prompt;
}

/** Gives the absolute path of a file that looks like Playwright's storage state. */
export function checkStorageState(file: string): string {
  const { cookies, origins } = (parseJson(readNamed('storage state', file)) ?? {}) as Record<string, unknown>;
  if (Array.isArray(cookies) || Array.isArray(origins)) return path.resolve(file);
  throw new UsageError(`${file} is not a Playwright storage state.`, '`qa auth capture` saves one under .qa/auth/.');
}
