import { askCodex, findCodex, codexHome } from './binary.js';
import { readUserConfig, withOverrides } from './user-config.js';

export interface HealthCheck {
  ok: boolean;
  detail: string;
  remedy?: string;
}

/** Whether Codex has credentials for its provider. Only a request can show that they still work. */
export async function loginStatus(binary: string = findCodex(), overrides: string[] = []): Promise<HealthCheck> {
  const config = withOverrides(readUserConfig(codexHome()), overrides);
  const name = config.model_provider ?? 'openai';
  const provider = config.model_providers?.[name];
  if (name !== 'openai' && !provider?.requires_openai_auth) {
    const key = provider?.env_key;
    if (!key) return { ok: true, detail: `The provider "${name}" needs no Codex login` };
    if (process.env[key]) return { ok: true, detail: `The provider "${name}" has its key in ${key}` };
    return { ok: false, detail: `The provider "${name}" has no key`, remedy: `Set ${key}.` };
  }
  const variable = ['CODEX_API_KEY', 'CODEX_ACCESS_TOKEN', 'OPENAI_FEDERATION_RULE_ID'].find((key) => process.env[key]);
  if (variable) return { ok: true, detail: `Signed in through ${variable}` };
  const { ok, stdout, stderr } = await askCodex(binary, ['login', 'status', ...overrides.flatMap((o) => ['-c', o])]);
  // What follows the dash is part of the key.
  const said = `${stdout}\n${stderr}`.trim().replace(/ - .*/g, '');
  const detail = said.split('\n').filter((line) => !line.startsWith('WARNING'))[0] ?? '';
  return ok ? { ok, detail } : { ok, detail, remedy: 'Run `codex login`, or set CODEX_API_KEY.' };
}

/** Whether Codex's sandbox can run a command here. Coding jobs need it; QA jobs have no shell. */
export async function sandboxStatus(binary: string = findCodex()): Promise<HealthCheck> {
  const { ok, stderr } = await askCodex(binary, ['sandbox', '-P', ':read-only', '--', '/bin/sh', '-c', 'true']);
  if (ok) return { ok, detail: 'The sandbox runs commands' };
  return {
    ok,
    detail: `The sandbox cannot run a command: ${stderr}`,
    remedy: 'On Linux it needs unprivileged user namespaces. Allow them on this machine or in this container.',
  };
}
