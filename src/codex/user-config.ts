import { readFileSync } from 'node:fs';
import path from 'node:path';
import { parse, type TomlTable } from 'smol-toml';
import { codeOf, EnvironmentError, messageOf } from '../errors.js';
import { orUndefined } from '../or-undefined.js';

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
  features?: Record<string, unknown>;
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
  const setTo = (text: string): TomlTable => parse(`${dotted.join('.')}=${text}`);
  // Codex takes a value that is not TOML as a string.
  return orUndefined(() => setTo(value.join('='))) ?? setTo(JSON.stringify(value.join('=')));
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

/** With these a CI job signs in to OpenAI without a key. */
const WORKLOAD_IDENTITY = /^(OPENAI_(IDENTITY|FEDERATION|WORKLOAD_IDENTITY|SPIFFE)_|SPIFFE_ENDPOINT_SOCKET$)/;
/** Providers that sign in through their cloud's own variables. */
const CLOUDS = [
  [/bedrock/i, /^AWS_/],
  [/azure/i, /^AZURE_(FEDERATED_TOKEN_FILE|CLIENT_|TENANT_ID|AUTHORITY_HOST)/],
  [/gcp|vertex|google/i, /^GOOGLE_APPLICATION_CREDENTIALS$/],
] as const;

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
  const cloud = Object.keys(process.env).filter(
    (key) => WORKLOAD_IDENTITY.test(key) || CLOUDS.some(([provider, keys]) => provider.test(name) && keys.test(key)),
  );
  const login = ['CODEX_API_KEY', 'CODEX_ACCESS_TOKEN', 'OPENAI_API_KEY'];
  return [...login, ...cloud, ...named.filter((variable) => typeof variable === 'string')];
}
