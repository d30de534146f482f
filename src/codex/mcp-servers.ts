import { cachedUnlessFailed } from '../cached.js';
import { EnvironmentError } from '../errors.js';
import { askCodex } from './binary.js';

interface Server {
  name: string;
  enabled: boolean;
  disabled_reason?: string | null;
}

const lists = new Map<string, Promise<string[]>>();

async function ask(binary: string, cwd: string, env: NodeJS.ProcessEnv, browserUrl?: string): Promise<string[]> {
  // With a token's variable named, Codex does not ask the server how to sign in.
  const browser = `mcp_servers.browser={url=${JSON.stringify(browserUrl)},bearer_token_env_var="UNSET",enabled=true}`;
  const args = ['mcp', 'list', '--json', '--disable', 'plugins', ...(browserUrl ? ['-c', browser] : [])];
  const { ok, stdout, stderr } = await askCodex(binary, args, { cwd, env });
  if (!ok) throw new EnvironmentError(`Codex could not read its config: ${stderr}`, "Correct Codex's config file.");
  const servers = JSON.parse(stdout) as Server[];
  const ours = browserUrl ? servers.find(({ name }) => name === 'browser') : undefined;
  // Codex would start without it and say nothing, although the server is marked as required.
  if (ours && !ours.enabled)
    throw new EnvironmentError(
      `Codex turns off the MCP server "browser", which gives an agent its browser, because of its ${ours.disabled_reason ?? 'config'}.`,
      'Ask whoever keeps requirements.toml to allow a server named browser, whose URL begins with http://127.0.0.1: and any port.',
    );
  return servers.map(({ name }) => name);
}

/**
 * The MCP servers that Codex would start in `cwd`, from every layer of its config. Throws if it would refuse ours at
 * `browserUrl`. Asked once a process.
 */
export function listMcpServers(
  binary: string,
  cwd: string,
  env: NodeJS.ProcessEnv,
  browserUrl?: string,
): Promise<string[]> {
  const key = JSON.stringify([binary, cwd, env.CODEX_HOME, Boolean(browserUrl)]);
  return cachedUnlessFailed(lists, key, () => ask(binary, cwd, env, browserUrl));
}
