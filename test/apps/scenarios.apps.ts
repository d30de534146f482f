import { rmSync } from 'node:fs';
import path from 'node:path';
import { execa } from 'execa';
import { expect, onTestFinished, test } from 'vitest';
import { startGitea } from '../../fixtures/apps/gitea.js';
import { startMailpit } from '../../fixtures/apps/mailpit.js';
import { switchTo } from '../../fixtures/model/qa/scenario-playbook.js';
import { check, click, open, openCase, qaScript, type } from '../../fixtures/model/qa/tester.js';
import { findBrowser } from '../../src/browser/chromium/find.js';
import { ALL_DEFECTS, FAILING, scenarioProject } from '../scenarios/project.js';
import { exampleProject, needs } from '../support/apps.js';
import { qa } from '../support/cli.js';
import { scriptedCodex } from '../support/codex.js';
import { outcomeOf, ticket } from '../support/project.js';
import { REPO, scratch } from '../support/scratch.js';

const button = (name: string) => click(`getByRole('button', { name: '${name}' })`);

test('a ticket with two users and one with e-mail pass on Gitea', async (context) => {
  needs('gitea', context);
  needs('mailpit', context);
  const mailpit = await startMailpit();
  onTestFinished(() => mailpit.close());
  const gitea = await startGitea({ smtpPort: mailpit.smtpPort });
  onTestFinished(() => gitea.close());
  const cwd = scratch({
    '.qa/config.yaml': `${exampleProject('gitea', gitea.url)['.qa/config.yaml']}\nmail: { url: "${mailpit.url}" }\n`,
    '.qa/tickets/PRIVATE.md': ticket(['A private repository is hidden from the reporter.'], {
      roles: ['maintainer', 'reporter'],
      url: '/repo/create',
      changes: ['Create a private repository'],
      setup: 'exit 0',
    }),
    '.qa/tickets/ADDRESS.md': ticket(['A new address gets an e-mail.', 'Its link activates the address.'], {
      role: 'reporter',
      url: '/user/settings/account',
      changes: ['Add the address {{email}}'],
      setup: 'exit 0',
    }),
  });
  const { env } = await scriptedCodex(
    qaScript({
      PRIVATE: {
        moves: [
          openCase(1, 'The reporter browses the repositories'),
          type('#repo_name', 'secret-{{unique}}'),
          click('text=Make repository private'),
          button('Create Repository'),
          open('/explore/repos'),
          check(1, 'text', { expected: 'secret-{{unique}}' }),
          switchTo('reporter', '/explore/repos'),
          check(1, 'text', { expected: 'storefront' }),
          check(1, 'text', { expected: 'secret-{{unique}}', not: true }),
        ],
      },
      ADDRESS: {
        moves: [
          openCase(1, 'Add an address'),
          type('#email', '{{email}}', true),
          check(1, 'mail', { name: '{{email}}', expected: 'verify your email address' }),
          openCase(2, 'Follow the link'),
          ['qa_mail', { link: 1 }],
          check(2, 'text', { target: 'strong:text-is("{{email}}") + .label', expected: 'Activated' }),
        ],
      },
    }),
  );
  const { verdicts, run } = outcomeOf(
    await qa(['fanout', '--probe', 'quick', '--json'], { cwd, env: { ...env, ...gitea.env } }),
  );
  const reasons = run.tickets.flatMap(({ criteria }) => criteria.map(({ reason }) => reason)).join('\n');
  expect(verdicts, reasons).toEqual({ PRIVATE: 'pass/replayed', ADDRESS: 'pass/replayed pass/replayed' });
});

test("an agent finds each scenario's defect on the shop, and exported specs follow the shop", async (context) => {
  needs('mailpit', context);
  const project = await scenarioProject({ defects: ALL_DEFECTS });
  expect((await project.run('fanout', '--probe', 'quick')).verdicts).toEqual(FAILING);

  // Inside the repository, where the specs find their packages.
  const out = path.join(REPO, '.tmp', path.basename(project.root));
  onTestFinished(() => rmSync(out, { recursive: true, force: true }));
  expect((await project.start('export', '--out', out)).stdout).toContain('axe-core');
  async function specs() {
    const args = [path.join(REPO, 'node_modules/@playwright/test/cli.js'), 'test', '-c', out, '--reporter=json'];
    const env = { QA_BROWSER: findBrowser() };
    const { stdout } = await execa(process.execPath, [...args, '--output', scratch()], { reject: false, env });
    const { expected, unexpected } = JSON.parse(stdout).stats;
    return { expected, unexpected, errors: stdout.match(/"message": .*/g)?.join('\n') };
  }
  expect(await specs()).toMatchObject({ expected: 0, unexpected: ALL_DEFECTS.length });
  project.shop.setDefects([]);
  expect(await specs()).toEqual({ expected: ALL_DEFECTS.length, unexpected: 0 });
});
