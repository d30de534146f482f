import { readFileSync } from 'node:fs';
import path from 'node:path';
import { parse, type TomlTable } from 'smol-toml';
import { codeOf, EnvironmentError, messageOf } from '../errors.js';
import { askCodex } from './binary.js';

interface NamesVariables {
  env_key?: string;
  bearer_token_env_var?: string;
  env_http_headers?: Record<string, string>;
  env_vars?: unknown[];
}

/** The keys of Codex's `config.toml` that decide how a job must be started. */
export interface UserConfig {
  model_provider?: string;
  model_providers?: Record<string, NamesVariables & { requires_openai_auth?: boolean }>;
  mcp_servers?: Record<string, NamesVariables & { enabled?: boolean }>;
  shell_environment_policy?: { exclude?: string[] };
  cli_auth_credentials_store?: string;
}

export function readUserConfig(home: string): UserConfig {
  const file = path.join(home, 'config.toml');
  try {
    return parse(readFileSync(file, 'utf8'));
  } catch (error) {
    if (codeOf(error) === 'ENOENT') return {};
    // The rest of the parser's message quotes the file, which may hold keys.
    const line = (error as { line?: number }).line;
    const where = line ? `${file}:${line}` : file;
    throw new EnvironmentError(`${where}: ${messageOf(error).split('\n')[0]}`, "Correct Codex's config file.");
  }
}

/** The config as Codex sees it after `key=value` overrides. */
export function withOverrides(config: UserConfig, overrides: string[]): UserConfig {
  return overrides.map(parseOverride).reduce(merge, config as TomlTable);
}

function parseOverride(override: string): TomlTable {
  const [key = '', ...value] = override.split('=');
  const dotted = key.split('.').map((part) => JSON.stringify(part.trim()));
  try {
    return parse(`${dotted.join('.')}=${value.join('=')}`);
  } catch {
    // Codex takes a value that is not TOML as a string.
    return parse(`${dotted.join('.')}=${JSON.stringify(value.join('='))}`);
  }
}

function merge(base: TomlTable, over: TomlTable): TomlTable {
  const isTable = (value: unknown): value is TomlTable => typeof value === 'object' && !Array.isArray(value);
  const merged = { ...base };
  for (const [key, value] of Object.entries(over)) {
    const old = base[key];
    merged[key] = isTable(old) && isTable(value) ? merge(old, value) : value;
  }
  return merged;
}

/** The variables that Codex itself needs: for its login, its provider, and MCP servers that an override turns on. */
export function variablesCodexNeeds(config: UserConfig, overrides: string[]): string[] {
  const { model_provider: name = 'openai', model_providers, mcp_servers } = withOverrides(config, overrides);
  const wanted = Object.keys(withOverrides({}, overrides).mcp_servers ?? {});
  const named = [model_providers?.[name], ...wanted.map((server) => mcp_servers?.[server])].flatMap((user) => [
    user?.env_key,
    user?.bearer_token_env_var,
    ...Object.values(user?.env_http_headers ?? {}),
    ...(user?.env_vars ?? []),
  ]);
  const cloud = Object.keys(process.env).filter((key) => name.includes('bedrock') && key.startsWith('AWS_'));
  const login = ['CODEX_API_KEY', 'CODEX_ACCESS_TOKEN', 'OPENAI_API_KEY'];
  return [...login, ...cloud, ...named.filter((variable) => typeof variable === 'string')];
}

const serverLists = new Map<string, Promise<string[]>>();

/** The MCP servers that Codex would start in `cwd`, from every layer of its config. Asked once a process. */
export function listMcpServers(binary: string, cwd: string, env: NodeJS.ProcessEnv): Promise<string[]> {
  const key = JSON.stringify([binary, cwd, env.CODEX_HOME]);
  const list =
    serverLists.get(key) ??
    askCodex(binary, ['mcp', 'list', '--json', '--disable', 'plugins'], { cwd, env }).then(({ ok, stdout, stderr }) => {
      if (ok) return (JSON.parse(stdout) as { name: string }[]).map((server) => server.name);
      serverLists.delete(key);
      throw new EnvironmentError(`Codex could not read its config: ${stderr}`, "Correct Codex's config file.");
    });
  serverLists.set(key, list);
  return list;
}
