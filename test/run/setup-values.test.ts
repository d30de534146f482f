import { expect, test } from 'vitest';
import { ticketPrompt } from '../../src/agents/prompts.js';
import { runHook } from '../../src/export/runtime/hooks.js';
import { loadPlan } from '../../src/project/load.js';
import { tokensPrinted } from '../../src/redact/printed.js';
import { startOf } from '../../src/run/attempt/start.js';
import { qa } from '../support/cli.js';
import { ticket } from '../support/project.js';
import { scratch } from '../support/scratch.js';

const UUID = '3f9a1c77-b2e0-4d6a-9c1e-5b7d2a8c4e60';
const role = (name: string) => `${name}: { storageState: a.json, signedIn: { url: /, text: Hi } }`;
const projectOf = (text: string) =>
  scratch({
    '.qa/config.yaml': `baseUrl: https://shop.test\nroles: { ${role('admin')}, ${role('clerk')} }`,
    '.qa/tickets/A.md': text,
  });

test.each([
  ['inviteUrl', `https://shop.test/join/${UUID}`, [UUID]],
  ['link', '/reset/3f9a1c77b2e04d6a?next=home', ['3f9a1c77b2e04d6a']],
  ['resetCode', 'k3J9x2Qm', ['k3J9x2Qm']],
  ['orderUrl', `https://shop.test/orders/${UUID}`, []],
  ['inviteId', UUID, []],
  ['inviteName', 'Draft 2', []],
])('%s = %s holds the tokens %j', (name, value, tokens) => expect(tokensPrinted(name, value)).toEqual(tokens));

test('a run keeps a printed value only where its steps show it anyway', () => {
  const asked = { title: '', description: 'Use {{phrase}}.', criteria: ['{{order}} is listed.'], setup: 'seed' };
  const steps = [{ at: 0, text: 'Click "Draft two" of Ann' }];
  const variables = { phrase: 'open sesame', order: 'Draft two', owner: 'Ann' };
  expect(startOf(asked, variables, { steps, checks: [] }).variables).toEqual([{ name: 'order', value: 'Draft two' }]);
});

test('a prompt has room for what the ticket names, however much the setup prints', async () => {
  const root = projectOf(ticket(['{{last}} is listed in {{rows}}.']));
  const many = Object.fromEntries(Array.from({ length: 5000 }, (_, at) => [`row${at}`, 'some words']));
  const variables = { ...many, rows: 'x'.repeat(140_000), last: 'Zoe' };
  const prompt = ticketPrompt(root, (await loadPlan(root, { targets: [] })).tickets[0]!, { variables, page: '' });
  expect(prompt).toContain('{{rows}} = (140000 characters); {{last}} = "Zoe"');
  expect(prompt.length).toBeLessThan(5000);
});

test("an exported spec's teardown gets a value that is too large for the environment", async () => {
  const place = { root: scratch(), env: {}, seconds: 120 };
  const node = (script: string) => `"${process.execPath}" -p 'JSON.stringify(${script})'`;
  const printed = await runHook(node('{ id: 7, rows: "x".repeat(140000) }'), {}, place);
  const teardown = node(
    '{ small: process.env.QA_VARIABLES, size: require(process.env.QA_VARIABLES_FILE).rows.length }',
  );
  expect(await runHook(teardown, printed, place)).toEqual({ small: '{"id":"7"}', size: '140000' });
});

test('--dry-run lists every role of a ticket', async () => {
  const cwd = projectOf(ticket(['It works.'], { roles: ['admin', 'clerk', 'anonymous'] }));
  const { stdout } = await qa(['fanout', '--dry-run'], { cwd });
  expect(stdout).toMatch(/Capture: {2}admin, clerk\n.*\(agent, admin \+ clerk \+ anonymous, read-only\)/s);
});
