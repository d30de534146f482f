import path from 'node:path';
import { execa } from 'execa';
import { expect, onTestFinished, test, vi } from 'vitest';
import { checkCodex, findCodex } from '../../src/codex/binary.js';
import { withoutSecrets } from '../../src/codex/environment.js';
import { loginStatus, sandboxStatus } from '../../src/codex/health.js';
import { knownModels, runsScripts } from '../../src/codex/models.js';
import { configSchema } from '../../src/project/config/schema.js';
import { readUserConfig, variablesCodexNeeds } from '../../src/codex/user-config.js';
import { DEFAULT_EFFORT, DEFAULT_MODEL } from '../../src/jobs/job.js';
import { startModel } from '../../fixtures/model/server.js';
import { writeCodexHome } from '../../fixtures/model/codex-home.js';
import { findBrowser } from '../../src/browser/chromium/find.js';
import { scriptedCodex } from '../support/codex.js';
import { REPO, scratch, writeFiles } from '../support/scratch.js';

test('the pinned Codex is new enough, knows the default model, and has a working sandbox', async () => {
  await scriptedCodex(async () => {});
  expect(await checkCodex()).toMatch(/^\d+\.\d+\.\d+$/);
  const model = (await knownModels()).find(({ name }) => name === DEFAULT_MODEL);
  expect(model, 'the default model is current').toMatchObject({ legacy: false, listed: true });
  expect(model!.efforts).toContain(DEFAULT_EFFORT);
  expect(configSchema.shape.agent.parse({}).model).toBe(DEFAULT_MODEL);
  const scripts = [DEFAULT_MODEL, 'gpt-5.5', 'unheard-of'].map((name) => runsScripts(name, findCodex(), []));
  expect(await Promise.all(scripts)).toEqual([true, false, false]);
  expect(await sandboxStatus()).toMatchObject({ ok: true });
});

test('the login is judged by the provider in use, and no key is shown', async () => {
  const { env } = await scriptedCodex(async () => {});
  for (const name of ['CODEX_API_KEY', 'CODEX_ACCESS_TOKEN', 'OPENAI_API_KEY']) vi.stubEnv(name, undefined);
  const status = (...overrides: string[]) => loginStatus(findCodex(), overrides);
  const needsLogin = 'model_providers.mock.requires_openai_auth=true';

  expect(await status()).toMatchObject({ ok: true });
  expect(await status('model_providers.mock.env_key=UNSET_KEY')).toMatchObject({ ok: false, remedy: 'Set UNSET_KEY.' });
  expect(await status(needsLogin)).toMatchObject({ ok: false, remedy: expect.stringContaining('codex login') });
  writeFiles(env.CODEX_HOME, { 'auth.json': '{"OPENAI_API_KEY":"sk-made-up-0123456789"}' });
  expect(await status(needsLogin)).toEqual({ ok: true, detail: 'API key configured' });
});

test('a broken config is named with its line, and not quoted', () => {
  const home = scratch({ 'config.toml': 'model = "x"\ntoken = SECRET\n' });
  expect(() => readUserConfig(home)).toThrow(/config\.toml:2: (?![^]*SECRET)/);
});

test("Codex gets its own provider's key and no other secret", () => {
  const providers = { mine: { env_key: 'MY_KEY' }, other: { env_key: 'OTHER_KEY' } };
  vi.stubEnv('OPENAI_IDENTITY_TOKEN_FILE', 'x');
  onTestFinished(() => void vi.unstubAllEnvs());
  const keep = variablesCodexNeeds({ model_provider: 'other', model_providers: providers }, ['model_provider=mine']);
  const kept = ['MY_KEY', 'OPENAI_IDENTITY_TOKEN_FILE', 'PATH', 'PWD', 'OLDPWD', 'GIT_AUTHOR_NAME', 'GIT_CONFIG_KEY_0'];
  const withheld = ['OTHER_KEY', 'OP_ACCOUNT', 'PGPASSWORD', 'MYSQL_PWD', 'npm_config__authToken', 'ADMIN_PW', 'NAMED'];
  const env = Object.fromEntries([...kept, ...withheld].map((name) => [name, 'x']));
  expect(Object.keys(withoutSecrets(env, ['NAMED'], keep))).toEqual(kept);
});

test('the scripted model drives a stock Playwright MCP under a stock Codex, and refuses what was not advertised', async () => {
  let seen = '';
  const model = await startModel(async (agent) => {
    await agent.call('browser_navigate', { url: 'data:text/html,<h1>Stock</h1>' });
    seen = (await agent.call('browser_snapshot')).text;
    await agent.call('qa_check');
  });
  const dir = scratch();
  const server = [path.join(REPO, 'node_modules/@playwright/mcp/cli.js'), '--headless', '--isolated', '--no-sandbox'];
  const args = JSON.stringify([...server, '--executable-path', findBrowser()]);
  const toml = `[mcp_servers.browser]\ncommand = "${process.execPath}"\nargs = ${args}\nrequired = true\nstartup_timeout_sec = 60\ndefault_tools_approval_mode = "approve"`;
  const env = { CODEX_HOME: writeCodexHome(path.join(dir, 'codex'), model, toml) };

  const { exitCode } = await execa(findCodex(), ['exec', '--skip-git-repo-check', '-m', DEFAULT_MODEL, 'Go'], {
    cwd: dir,
    env,
    stdin: 'ignore',
    reject: false,
  });

  await expect(model.close()).rejects.toThrow('qa_check, which was not advertised');
  expect(seen).toContain('heading "Stock"');
  expect(exitCode).toBe(1);
});
