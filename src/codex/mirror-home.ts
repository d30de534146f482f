import { existsSync, mkdirSync, readdirSync, symlinkSync } from 'node:fs';
import path from 'node:path';
import { stringify } from 'smol-toml';
import { digest } from '../digest.js';
import { codeOf } from '../errors.js';
import { replaceFile } from '../replace-file.js';
import type { UserConfig } from './user-config.js';

const INSTRUCTIONS = ['AGENTS.md', 'AGENTS.override.md'];

/** A login in the system's keyring is filed under the home's path, and a mirror would not find it. */
function needsKeyring(home: string, config: UserConfig): boolean {
  const { cli_auth_credentials_store: store, model_provider: name = 'openai', model_providers } = config;
  const provider = name === 'openai' ? undefined : model_providers?.[name];
  if (process.env.CODEX_API_KEY || (provider && !provider.requires_openai_auth)) return false;
  return store === 'keyring' || (store === 'auto' && !existsSync(path.join(home, 'auth.json')));
}

/** Whether Codex will read the user's global instructions in this home. */
export function hasInstructions(home: string | undefined): boolean {
  return home !== undefined && INSTRUCTIONS.some((name) => existsSync(path.join(home, name)));
}

/**
 * No flag hides the user's global AGENTS.md, or an MCP server of theirs that is also called `browser`. When either is
 * in the way, Codex gets a home of links to everything else, so that the login and the threads stay the user's own.
 * Gives the variables that select the home.
 */
export function homeWithout(
  unwanted: { instructions: boolean; browser: boolean },
  home: string,
  config: UserConfig,
  folder: string,
): Record<string, string> {
  const hidden = unwanted.instructions ? INSTRUCTIONS : [];
  const inTheWay =
    hidden.some((name) => existsSync(path.join(home, name))) || (unwanted.browser && config.mcp_servers?.browser);
  if (!inTheWay || needsKeyring(home, config)) return existsSync(home) ? { CODEX_HOME: home } : {};

  const mirror = path.join(folder, digest([home, ...hidden].join(), 12));
  mkdirSync(mirror, { recursive: true, mode: 0o700 });
  for (const shared of ['sessions', 'thread-writer-locks']) mkdirSync(path.join(home, shared), { recursive: true });
  for (const name of readdirSync(home)) {
    if ([...hidden, 'config.toml', 'tmp'].includes(name) || name.includes('.sqlite')) continue;
    try {
      symlinkSync(path.join(home, name), path.join(mirror, name));
    } catch (error) {
      if (codeOf(error) !== 'EEXIST') throw error;
    }
  }
  const { browser: _theirs, ...servers } = config.mcp_servers ?? {};
  const toml = stringify({ ...config, mcp_servers: servers });
  replaceFile(path.join(mirror, 'config.toml'), toml, { mode: 0o600, flush: false });
  return { CODEX_HOME: mirror, CODEX_SQLITE_HOME: process.env.CODEX_SQLITE_HOME ?? home };
}
