import { execa } from 'execa';
import { expect, onTestFinished, test, vi } from 'vitest';
import { startShop } from '../../fixtures/shop/shop.js';
import { Checkup } from '../../src/onboard/checkup.js';
import { examineCodex } from '../../src/onboard/doctor-codex.js';
import { configSchema } from '../../src/project/config/schema.js';
import { qa } from '../support/cli.js';
import { scriptedCodex } from '../support/codex.js';
import { startOp } from '../support/op.js';
import { scratch, writeFiles } from '../support/scratch.js';

test('a sound set-up is ready, and each fault of a broken one comes with its remedy', async () => {
  const shop = await startShop();
  onTestFinished(() => shop.close());
  const op = startOp({ 'op://QA/Shop/password': shop.accounts.admin.password });
  const codex = await scriptedCodex(() => {
    throw new Error('qa doctor asked the model.');
  });
  const config = `baseUrl: ${shop.url}
roles:
  admin: { password: op://QA/Shop/password, login: { url: /login }, signedIn: { url: /account, text: Signed in } }
`;
  const cwd = scratch({
    '.qa/config.yaml': config,
    '.qa/tickets/A-1.md': '# A\n\n## Acceptance criteria\n- It opens.\n',
  });
  const env = { ...op.env, ...codex.env };
  const sound = await qa(['doctor'], { cwd, env });
  expect(sound).toMatchObject({ exitCode: 0, stdout: expect.stringMatching(/ok +1Password +op 2\.30\.0/) });
  expect(shop.loginCount).toBe(0);

  op.update({ failure: 'signedOut' });
  await shop.close();
  await execa('git', ['init', '-q'], { cwd });
  writeFiles(cwd, {
    '.qa/config.yaml': `${config}agent: { effort: heroic, config: [model_provider="openai"] }`,
    '.qa/tickets/A-1.md': '# A\n',
    '.qa/auth/admin.storageState.json': '{"cookies": []}',
  });
  const broken = await qa(['doctor', '--json'], {
    cwd,
    env: { ...env, CODEX_API_KEY: '', CODEX_ACCESS_TOKEN: undefined },
  });
  const failed = JSON.parse(broken.stdout).checks.filter(({ status }) => status === 'failed');
  expect(Object.fromEntries(failed.map(({ name, detail, remedy }) => [name, `${detail} ${remedy}`]))).toEqual({
    Tickets: expect.stringContaining('A-1.md'),
    'Codex login': expect.stringContaining('codex login'),
    'Codex model': expect.stringContaining('agent.effort'),
    '1Password': expect.stringContaining('op signin'),
    'Saved logins': expect.stringContaining('.gitignore'),
    App: expect.stringContaining('ERR_CONNECTION_REFUSED'),
  });
  expect(broken.exitCode).toBe(4);
});

test('a model that Codex does not list is no failure, as the account may have it', async () => {
  await scriptedCodex(async () => {});
  for (const name of ['CODEX_API_KEY', 'CODEX_ACCESS_TOKEN', 'OPENAI_API_KEY']) vi.stubEnv(name, undefined);
  const checkup = new Checkup(new AbortController().signal, String, () => {});
  await examineCodex(checkup, configSchema.shape.agent.parse({ model: 'gpt-9', config: ['model_provider="openai"'] }));
  expect(checkup.diagnoses).toContainEqual(expect.objectContaining({ name: 'Codex model', status: 'warning' }));
});
