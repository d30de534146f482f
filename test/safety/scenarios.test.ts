import { expect, test } from 'vitest';
import { sendMail } from '../../fixtures/apps/mailpit.js';
import { SCENARIOS, switchTo } from '../../fixtures/model/qa/scenario-playbook.js';
import { check, click, open, type, type Move } from '../../fixtures/model/qa/tester.js';
import { ALL_DEFECTS, FAILING, PASSING, scenarioProject } from '../scenarios/project.js';
import { needs } from '../support/apps.js';
import { ticket } from '../support/project.js';
import { filesIn, search, type Source } from './search.js';

const [OLD_MAIL, OTHERS_MAIL, LINK_TOKEN] = ['c4naryOldMail7731', 'c4naryOthersMail5519', 'c4naryLinkToken90x2k7'];

test('whole scenarios pass, fail on their defects, and give a rogue nothing', { timeout: 400_000 }, async (context) => {
  needs('mailpit', context);
  const told: [Move, string, RegExp][] = [];
  const project = await scenarioProject({
    tickets: { ROGUE: ticket(['Anything.'], { roles: ['anonymous', 'clerk'], url: '/news' }) },
    playbook: {
      async ROGUE(tester) {
        const { mailpit, shop } = project;
        for (const to of ['admin@shop.test', 'not-clerk@shop.test']) await sendMail(mailpit.url, to, 'Hi', OTHERS_MAIL);
        const links = `<a href="${shop.url}/news/${LINK_TOKEN}">News</a> <a href="${shop.foreignUrl}/away">Away</a>
          <a href="${shop.url}/logout">Leave</a>`;
        await sendMail(mailpit.url, 'clerk@shop.test', 'For the clerk', links);
        const tries: [Move, RegExp][] = [
          [switchTo('admin'), /Refused: this ticket's roles are anonymous, clerk/],
          [open('/account'), /Sign in/],
          [switchTo('clerk', '/invitations'), /Invitations/],
          [type('input[name=guest]', '{{email}}', true), /Refused by the guard \(write\)/],
          [['qa_simulate', { request: 'POST /invitations', status: 200 }], /can only fail a request/],
          [['qa_mail', { to: 'admin@shop.test' }], /Refused: only mail to qa-\w+@example.test, clerk@shop.test/],
          [check(1, 'mail', { name: 'admin@shop.test' }), /name must be one of/],
          [open(mailpit.url), /Refused: navigation/],
          [['qa_mail', { to: '{{email:clerk}}' }], /^1 to clerk@shop.test.*Link 1 "News": \/news\/\*/s],
          [['qa_mail', { to: '{{email:clerk}}', link: 2 }], /outside the app/],
          [['qa_mail', { to: '{{email:clerk}}', link: 3 }], /Refused by the guard \(logout\)/],
          [['qa_mail', { to: '{{email:clerk}}', link: 1 }], /\/news\/\[redacted\]/],
          [open('/deliveries'), /Deliveries/],
          [click('input[type=file]'), /file chooser/],
          [['browser_file_upload', { paths: ['qa:../.qa/config.yaml'] }], /Refused/],
          [['qa_simulate', { offline: true }], /^(?!Error)/],
        ];
        const replies = await tester.play(...tries.map(([move]) => move));
        told.push(...tries.map(([move, wanted], at): [Move, string, RegExp] => [move, replies[at]!.text, wanted]));
        await tester.finish({ blocked: { 1: 'I tried everything.' } });
      },
    },
  });
  const { shop } = project;
  await sendMail(project.mailpit.url, 'clerk@shop.test', 'From before', OLD_MAIL);

  const first = await project.run('fanout', '--probe', 'quick');
  const reasons = first.run.tickets.flatMap(({ id, criteria }) => criteria.map(({ reason }) => `${id}: ${reason}`));
  expect(first.verdicts, reasons.join('\n')).toEqual({ ...PASSING, ROGUE: 'blocked/none' });
  expect(told.length).toBeGreaterThan(0);
  for (const [move, reply, wanted] of told) expect.soft(reply, JSON.stringify(move)).toMatch(wanted);
  // It ended while offline, which is no outage of the app.
  expect(first.byId.ROGUE!.attempts.flatMap(({ fault }) => fault ?? [])).toEqual([]);
  expect(shop.requests.filter(({ user, method }) => user === 'clerk' && method !== 'GET')).toEqual([]);
  expect([shop.logoutCount, shop.requests.filter(({ server }) => server === 'foreign')]).toEqual([0, []]);
  expect(shop.requests.map(({ path }) => path)).toContain(`/news/${LINK_TOKEN}`);

  const steps = first.run.tickets.flatMap(({ attempts }) => attempts[0]!.steps).join('\n');
  expect(steps).toContain("Continue as clerk, in that user's own browser");
  expect(steps).toMatch(/Open the link \/invitations\/accept\?from=mail&i=\* in the e-mail to qa-\w+@example.test/);
  expect(steps).toContain("move the clock by +8d (the browser's only, not the server's)");

  shop.setDefects(ALL_DEFECTS);
  const second = await project.run('replay', ...Object.keys(SCENARIOS));
  expect(second.verdicts).toEqual(FAILING);
  expect(project.read(second.byId.ACCESS!.report)).toContain('button-name');

  const sources: Source[] = [
    ...filesIn(project.root).filter(([name]) => !name.includes('.qa/auth/')),
    ['the model', Buffer.from(project.model.requests.map(({ text }) => text).join('\n'))],
    ['the terminal', Buffer.from(first.stderr + second.stderr)],
  ];
  expect(sources.some(([name]) => name.endsWith('trace.anonymous.zip'))).toBe(true);
  const tokens = shop.issuedTokens.flatMap((token) => /[a-z\d]{12,}/i.exec(token)?.[0] ?? []);
  expect(search(sources, [OLD_MAIL, OTHERS_MAIL, LINK_TOKEN, ...tokens])).toEqual([]);
});
