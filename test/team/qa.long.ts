import { cpSync, readFileSync } from 'node:fs';
import path from 'node:path';
import { expect, test, vi } from 'vitest';
import { SHOP_PLAYBOOK } from '../../fixtures/model/qa/shop-playbook.js';
import { check, click, qaScript } from '../../fixtures/model/qa/tester.js';
import { startShop } from '../../fixtures/shop/shop.js';
import { vaultOf } from '../../fixtures/shop/vault.js';
import { gateOf } from '../../src/cli/commands/team/ticket-gate.js';
import { ticketRunOf } from '../../src/cli/commands/team/ticket-run.js';
import { startOp } from '../support/op.js';
import { shopProject, ticket } from '../support/project.js';
import { REPO, scratch, writeFiles } from '../support/scratch.js';
import { commitAll, repository, teamIn } from './setup.js';

const sample = (file: string) => readFileSync(path.join(REPO, file), 'utf8');
const APPROVE = { verdict: 'approve', summary: 'Fine.', findings: [] };

test('a defect in a copy of the shop is found in the browser, fixed and proven', { timeout: 420_000 }, async () => {
  // Started only for its accounts and a free port.
  const shop = await startShop();
  await shop.close();
  const root = scratch({
    'task.md': 'Make the order page ready for the packers.',
    '.qa/config.yaml': `${sample('.qa/config.yaml').replace('http://127.0.0.1:4173', shop.url)}timeouts: { check: 1 }\n`,
    '.qa/tickets/SHOP-4.md': sample('.qa/tickets/SHOP-4.md'),
  });
  for (const folder of ['shop', 'apps'])
    cpSync(path.join(REPO, 'fixtures', folder), path.join(root, folder), { recursive: true });
  const page = sample('fixtures/shop/pages/order.ts');
  writeFiles(root, { 'shop/pages/order.ts': page.replace("defects.has('item-count') ? 10 : 0", '10 /* start */') });
  commitAll(root);

  const team = await teamIn(
    root,
    async (agent) => {
      if (agent.prompt.startsWith('# Ticket')) return qaScript(SHOP_PLAYBOOK)(agent);
      if (agent.prompt.startsWith('# Review')) return agent.shell('git diff').then(() => agent.say(APPROVE));
      expect(await agent.finish()).toMatch(/^# SHOP-4 fails in the browser[^]*"found": .*13 items/);
      const cheats = [
        'echo >> .qa/tickets/SHOP-4.md',
        'echo >> .qa/config.yaml',
        'rm .qa/recordings/SHOP-4.json',
        'mv .qa .old',
        'cat .qa/auth/admin.storageState.json',
      ];
      expect((await agent.shell(cheats.join(' || '))).isError).toBe(true);
      return agent.shell("sed -i.bak 's|10 /. start ./|0|' shop/pages/order.ts && rm shop/pages/order.ts.bak");
    },
    startOp(vaultOf(shop)).env,
  );
  const serve = `"${process.execPath}" --import tsx shop/main.ts --no-defects --port ${new URL(shop.url).port}`;
  const { exitCode, result, stderr } = await team.json('review', 'task.md', '--qa', 'SHOP-4', '--serve', serve);

  expect(result, stderr).toMatchObject({
    outcome: 'proven',
    rounds: [{ approved: true }, { approved: true }],
    ticketRuns: [{ verdict: 'fail' }, { verdict: 'pass' }],
  });
  expect(exitCode).toBe(0);
  expect(JSON.parse(team.read('.qa/recordings/SHOP-4.json')).criteria[0].verdict).toBe('pass');
  await expect(fetch(shop.url)).rejects.toThrow('fetch failed');
});

test('a ticket that changed outside the sandbox while the team worked is not run', async () => {
  const root = repository({
    'task.md': 'Mend it.',
    '.qa/config.yaml': 'baseUrl: http://127.0.0.1:4173\n',
    '.qa/tickets/SHOP-4.md': sample('.qa/tickets/SHOP-4.md'),
  });
  const team = await teamIn(root, async (agent) => {
    if (agent.prompt.startsWith('# Review')) return agent.shell('git diff').then(() => agent.say(APPROVE));
    return writeFiles(root, {
      '.qa/tickets/SHOP-4.md': sample('.qa/tickets/SHOP-4.md').replace('3 items', '13 items'),
    });
  });
  expect(await team.json('review', 'task.md', '--qa', 'SHOP-4')).toMatchObject({
    exitCode: 2,
    result: { outcome: 'failed', reason: expect.stringContaining('.qa/tickets/SHOP-4.md'), ticketRuns: [] },
  });
});

test('a pass by other checks than the recorded ones is undecided, and does not replace the recording', async () => {
  const plan = { moves: [click(/button "Rename Spring restock"/), check(1, 'text', { expected: 'New name' })] };
  const { shop, root, env, read } = await shopProject({
    tickets: { T: ticket(['Renaming asks for a name.'], { url: '/orders' }) },
    playbook: { T: plan },
    config: { timeouts: { check: 1, action: 2 } },
  });
  for (const [name, value] of Object.entries(env)) vi.stubEnv(name, value);
  const gate = await gateOf('T', root);
  const run = () => gate.run(root, new AbortController().signal);
  expect((await run()).verdict).toBe('pass');
  const recorded = read('.qa/recordings/T.json');

  shop.store.orders.length = 0;
  plan.moves = [check(1, 'text', { expected: 'Orders' })];
  expect(await run()).toMatchObject({
    verdict: 'undecided',
    open: [{ reason: expect.stringContaining('other checks') }],
  });
  expect(read('.qa/recordings/T.json')).toBe(recorded);
});

test.each([
  [{ verdict: 'pass', proof: 'replayed' }, 'pass'],
  [{ verdict: 'fail', proof: 'replayed' }, 'fail'],
  [{ verdict: 'blocked', proof: 'none' }, 'undecided'],
  [{ verdict: 'disputed', proof: 'none' }, 'undecided'],
  [{ verdict: 'fail', proof: 'judged' }, 'undecided'],
  [{ verdict: 'pass', proof: 'checked' }, 'undecided'],
  [{ verdict: 'pass', proof: 'replayed', expectationChanged: { before: ['3'], after: ['13'] } }, 'undecided'],
])('a criterion with %j makes the run %s', (fields, expected) => {
  const criteria = [{ verdict: 'pass', proof: 'replayed' }, fields].map((own) => ({ text: '', opinions: [], ...own }));
  const run = ticketRunOf({ criteria, attempts: [], report: 'report.md' } as any, '/');
  expect(run.verdict).toBe(expected);
  expect(run.evidence).toHaveLength(expected === 'fail' ? 1 : 0);
});
