import { homedir } from 'node:os';
import path from 'node:path';

/** Where Codex keeps the user's login, config and threads. */
export function codexHome(): string {
  return path.resolve(process.env.CODEX_HOME || path.join(homedir(), '.codex'));
}
