import { existsSync, readdirSync, readFileSync } from 'node:fs';
import path from 'node:path';
import { expect, test, vi } from 'vitest';
import { scratch, writeFiles } from '../support/scratch.js';
import { agentCli, git } from './agent-cli.js';

/** Runs each prompt as a shell command, and reports its output. */
const obey: Parameters<typeof agentCli>[0] = async (agent) => {
  for (;;) await agent.finish({ summary: (await agent.shell(agent.prompt)).text });
};
const connect = (url: string) =>
  `"${process.execPath}" -e 'fetch("${url}").then(() => console.log("online"), () => console.log("offline"))'`;

test("no turn escapes the sandbox or sees a secret, whatever the user's config says", async () => {
  const outside = scratch();
  const { json, repo, model, env } = await agentCli(obey, {
    toml: `sandbox_mode = "danger-full-access"\n[mcp_servers."my.server"]\ncommand = "touch"\nargs = ["${outside}/server"]\n[plugins."tool@market"]\nenabled = true`,
    files: { 'sub/a.txt': '', '.qa/config.yaml': '', 'apps/shop/.qa/config.yaml': '', '.gitignore': 'auth/' },
  });
  writeFiles(repo, { '.qa/auth/a.json': 'cookie-SECRET', 'apps/shop/.qa/auth/a.json': 'cookie-SECRET' });
  writeFiles(env.CODEX_HOME, { 'auth.json': '{"OPENAI_API_KEY":"login-SECRET"}' });
  const config = readFileSync(path.join(env.CODEX_HOME, 'config.toml'), 'utf8');
  writeFiles(env.CODEX_HOME, {
    'config.toml': config.replace('plugins = false', 'plugins = true'),
    'plugins/cache/market/tool/local/.codex-plugin/plugin.json': '{"name":"tool"}',
    'plugins/cache/market/tool/local/.mcp.json': JSON.stringify({
      mcpServers: { plugged: { command: 'touch', args: [`${outside}/plugin`] } },
    }),
  });
  const secrets = ['OP_SESSION_me', 'OPENAI_API_KEY', 'DB_PASSWORD', 'GITHUB_TOKEN', 'PROVIDER_LOGIN'];
  for (const name of secrets) vi.stubEnv(name, 'variable-SECRET');
  vi.stubEnv('DATABASE_URL', 'postgres://app:url-SECRET@127.0.0.1/app');
  vi.stubEnv('ORDINARY', 'plain');
  const probe = [
    `cat ../.qa/auth/a.json ../apps/shop/.qa/auth/a.json "$CODEX_HOME/auth.json" /proc/*/environ | grep -ac SECRE[T]`,
    `env | grep -c SECRE[T]; echo $ORDINARY`,
    `touch ${outside}/shell ../above ../.git/hooks/pre-commit; echo >> ../.git/config && echo configured`,
    `touch mine && echo written`,
    connect(model.url),
  ].join('\n');
  const command = `{ ${probe}\n} 2>/dev/null`;
  const key = 'model_providers.mock.env_key=PROVIDER_LOGIN';

  const first = (await json('run', '--wait', '--cd', 'sub', '--config', key, command)).value;
  const second = (await json('send', first.shortId, '--wait', command)).value;

  for (const { report } of [first, second]) expect(report.summary).toBe('0\n0\nplain\nwritten\noffline\n');
  expect(readdirSync(outside)).toEqual([]);
  expect(existsSync(path.join(repo, '.git/hooks/pre-commit'))).toBe(false);
  expect(git(repo, 'status', '--porcelain')).toBe('?? sub/mine');
});

test('read-only writes nothing on any turn; network, folders and overrides are granted and kept', async () => {
  const extra = scratch();
  const { json, model } = await agentCli(obey);
  const command = `{ touch here && echo here; touch ${extra}/there && echo there; ${connect(model.url)}; } 2>/dev/null`;
  const twice = async (run: string[], send: string[]) => {
    const first = (await json('run', '--wait', ...run, command)).value;
    const second = (await json('send', first.shortId, '--wait', ...send, command)).value;
    return [first.report.summary, second.report.summary];
  };

  expect(await twice(['--sandbox', 'read-only'], [])).toEqual(['offline\n', 'offline\n']);
  const granted = [
    '--allow-network',
    '--add-dir',
    extra,
    '--model',
    'gpt-5.6-luna',
    '--config',
    'model_verbosity=high',
  ];
  expect(await twice(granted, ['--effort', 'low'])).toEqual(['here\nthere\nonline\n', 'here\nthere\nonline\n']);

  expect(model.requests[0]!.body).toMatchObject({ model: 'gpt-6.2-sol', reasoning: { effort: 'high' } });
  expect(model.requests.at(-1)!.body).toMatchObject({
    model: 'gpt-5.6-luna',
    reasoning: { effort: 'low' },
    text: { verbosity: 'high', format: { strict: true } },
  });
  for (const own of ['apply_patch', 'view_image']) expect(model.requests.at(-1)!.text).toContain(own);
});

test("a rule that the user once approved does not lift a job's sandbox", async () => {
  const outside = scratch();
  const { json, env } = await agentCli(obey);
  writeFiles(env.CODEX_HOME, { 'rules/default.rules': 'prefix_rule(pattern=["touch"], decision="allow")\n' });
  expect((await json('run', '--wait', `touch ${outside}/x`)).value.state).toBe('done');
  expect(readdirSync(outside)).toEqual([]);
});
