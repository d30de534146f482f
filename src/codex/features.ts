import { mkdirSync } from 'node:fs';
import { cachedUnlessFailed } from '../cached.js';
import { EnvironmentError } from '../errors.js';
import { askCodex } from './binary.js';
import type { UserConfig } from './user-config.js';

/** How Codex reaches its provider and keeps its login and threads. None of these gives the model a tool. */
const PLUMBING = new Set([
  ...['respect_system_proxy', 'secret_auth_storage', 'use_agent_identity', 'use_legacy_landlock'],
  ...['local_thread_store_compression', 'prevent_idle_sleep'],
]);

const lists = new Map<string, Promise<string[]>>();

async function enabledFeatures(binary: string, cwd: string, env: NodeJS.ProcessEnv): Promise<string[]> {
  const { ok, stdout, stderr } = await askCodex(binary, ['features', 'list'], { cwd, env });
  if (!ok) throw new EnvironmentError(`Codex could not read its config: ${stderr}`, "Correct Codex's config file.");
  return [...stdout.matchAll(/^(\S+) .* true$/gm)].map((match) => match[1]!);
}

/**
 * The features that are on for this user and off in the empty home `blank`. Any of them may add a tool, and each Codex
 * has new ones, so they are found and not listed. Asked once a process.
 */
export function featuresTurnedOn(
  binary: string,
  { features = {} }: UserConfig,
  env: NodeJS.ProcessEnv,
  blank: string,
): Promise<string[]> {
  if (!Object.values(features).some(Boolean)) return Promise.resolve([]);
  const key = JSON.stringify([binary, env.CODEX_HOME]);
  const compare = async (): Promise<string[]> => {
    mkdirSync(blank, { recursive: true });
    const [theirs, stock] = await Promise.all([
      enabledFeatures(binary, blank, env),
      enabledFeatures(binary, blank, { ...env, CODEX_HOME: blank }),
    ]);
    return theirs.filter((name) => !stock.includes(name) && !PLUMBING.has(name));
  };
  return cachedUnlessFailed(lists, key, compare);
}
