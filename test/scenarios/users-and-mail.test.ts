import path from 'node:path';
import { expect, it, onTestFinished } from 'vitest';
import { sendMail, startMailpit } from '../../fixtures/apps/mailpit.js';
import { severalUsers } from '../../src/browser/several-users.js';
import { Gateway } from '../../src/gateway/gateway.js';
import { toolsFor } from '../../src/gateway/toolset.js';
import { Mailbox, markMail } from '../../src/mail/mailbox.js';
import { prune } from '../../src/proof/recording/prune.js';
import { replay } from '../../src/proof/recording/replay.js';
import { AgentPageSession } from '../../src/proof/session/agent-page-session.js';
import { needs } from '../support/apps.js';
import { serve, useBrowser } from '../support/browser.js';
import { scratch } from '../support/scratch.js';

const { open, redactor } = useBrowser();
const ROLES = ['author', 'reader'];
const EMAIL = 'guest@example.test';

async function sit(url: string, mailpit?: string) {
  const [root, variables] = [scratch(), { email: EMAIL }];
  const [author, reader] = [await open(url), await open(url)];
  const guarded = severalUsers(new Map(Object.entries({ author: author.guarded, reader: reader.guarded })));
  const mailbox = mailpit
    ? new Mailbox({ url: mailpit }, await markMail({ url: mailpit }), [EMAIL], (one) => redactor.hide(one))
    : undefined;
  const screenshotPath = () => path.join(root, 'shot.jpg');
  const options = { checkMs: 300, variables, redactor, screenshotPath, mailbox };
  const session = await AgentPageSession.open(guarded, author.page, options);
  const timeouts = { actionMs: 20_000, navigationMs: 30_000, checkMs: 300 };
  const rest = { variables, uploads: [], root, allowEvaluate: false, maxToolCalls: 100, timeouts };
  const assignment = { criteria: ['It works.'], roles: ROLES, readsMail: true, ...rest };
  const gateway = new Gateway({ guarded, session, redactor, assignment });
  onTestFinished(() => gateway.close());
  const call = async (tool: string, args: object = {}) => (await gateway.call(tool, args)).text;
  const play = (entries) =>
    replay(session, entries, { root, credential: async () => '', actionMs: 20_000, screenshots: 'failed' });
  return { gateway, call, play };
}

it('offers the tools for users and mail only where they can work', () => {
  const names = (more: object) => toolsFor({ criteria: ['A'], allowEvaluate: false, ...more }).map(({ name }) => name);
  expect(names({ roles: ['anonymous'] }).join()).not.toMatch(/qa_mail|qa_switch_role/);
  expect(names({ roles: ROLES, readsMail: true })).toEqual(expect.arrayContaining(['qa_mail', 'qa_switch_role']));
});

it("keeps users apart, counts what another user sees as news, and replays no role that isn't listed", async () => {
  const site = await serve({
    '/': `<h1>Sale</h1><button onclick="localStorage.mine = 'yes'">Keep</button>
      <script>document.body.append('Mine: ' + localStorage.mine)</script>`,
  });
  const { gateway, call, play } = await sit(site.url);
  const steps = [
    { tool: 'navigate', url: '/' },
    { tool: 'click', target: 'button' },
    { tool: 'switch_role', role: 'reader' },
    { tool: 'check', kind: 'text', expected: 'Sale' },
    { tool: 'check', kind: 'text', expected: 'Mine: undefined' },
  ];
  await call('qa_case', { criterion: 1, title: 'The reader sees it too', steps });
  const outcomes = gateway.evidence.checks.map(({ result, heldBefore }) => [result.outcome, Boolean(heldBefore)]);
  expect(outcomes).toEqual([
    ['held', false],
    ['held', false],
  ]);

  const check = { criterion: 1, kind: 'text', expected: 'Sale' };
  const { setbacks } = await play([{ step: { action: 'role', role: 'admin' } }, { check }]);
  expect(setbacks[0]!.detail).toContain('the ticket does not list the role "admin"');
});

it('enters an e-mailed code without seeing it, and a replay enters its own', async (context) => {
  needs('mailpit', context);
  const mailpit = await startMailpit();
  onTestFinished(() => mailpit.close());
  let code = 735_190;
  const site = await serve({
    '/': async (_request, response) => {
      await sendMail(mailpit.url, EMAIL, 'Confirm', `<p>Your code is ${++code}</p>`);
      response.end('<form action="/confirm"><input name="pin" aria-label="Digits"></form>');
    },
    '/confirm': (request, response) => response.end(request.url!.endsWith(`=${code}`) ? 'Confirmed' : 'Wrong'),
  });
  const { gateway, call } = await sit(site.url, mailpit.url);
  const check = (more: object) => call('qa_check', { criterion: 1, ...more });
  await call('browser_navigate', { url: '/' });
  expect(await call('qa_mail')).toMatch(/Your code is \[redacted\].*\{\{mailCode\}\}/s);
  await call('browser_type', { target: 'input', text: '{{mailCode}}', submit: true });
  expect(await check({ kind: 'text', expected: 'Confirmed' })).toContain('held');
  expect(await check({ kind: 'mail', name: '{{email}}', expected: 'Invoice', not: true })).toContain('held');
  const entries = prune(gateway.evidence.entries);
  expect(JSON.stringify(entries)).not.toContain(String(code));
  const again = await (await sit(site.url, mailpit.url)).play(entries);
  expect(again.checks.map(({ result }) => result.outcome)).toEqual(['held', 'held']);

  // With Mailpit gone, "no message" would be a guess.
  await mailpit.close();
  expect(await check({ kind: 'mail', name: '{{email}}', not: true })).toMatch(
    /not be evaluated.*Mailpit cannot be read/,
  );
});
