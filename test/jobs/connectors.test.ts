import { appendFileSync } from 'node:fs';
import path from 'node:path';
import { expect, test, vi } from 'vitest';
import { serve } from '../support/browser.js';
import { writeFiles } from '../support/scratch.js';
import { agentCli } from './agent-cli.js';

const encode = (part: object) => Buffer.from(JSON.stringify(part)).toString('base64url');

test("a coding job does not reach a ChatGPT account's connectors unless it is told to", async () => {
  const account = await serve();
  const { json, env } = await agentCli(async () => {}, {
    toml: `chatgpt_base_url = "${account.url}/backend-api"`,
  });
  // A made-up login. Whatever else Codex would ask on its behalf ends at this server too.
  for (const name of ['HTTPS_PROXY', 'https_proxy', 'CODEX_REFRESH_TOKEN_URL_OVERRIDE']) vi.stubEnv(name, account.url);
  const claims = { chatgpt_plan_type: 'plus', chatgpt_account_id: 'a', chatgpt_user_id: 'u' };
  const token = `${encode({ alg: 'none' })}.${encode({ exp: 4e9, 'https://api.openai.com/auth': claims })}.x`;
  const tokens = { id_token: token, access_token: token, refresh_token: 'r', account_id: 'a' };
  writeFiles(env.CODEX_HOME, { 'auth.json': JSON.stringify({ tokens, last_refresh: new Date() }) });
  appendFileSync(path.join(env.CODEX_HOME, 'config.toml'), 'apps = true\n');
  const asked = () => account.lines().filter((line) => /\/(apps|mcp|connectors)\b/.test(line));

  expect((await json('run', '--wait', 'Go')).value.report).toBeDefined();
  expect(asked()).toEqual([]);
  await json('run', '--wait', '--config', 'features.apps=true', 'Go');
  expect(asked(), account.lines().join()).not.toEqual([]);
});
