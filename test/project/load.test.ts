import { symlinkSync } from 'node:fs';
import path from 'node:path';
import { afterEach, describe, expect, test, vi } from 'vitest';
import { UsageError } from '../../src/errors.js';
import { findRoot, loadPlan, loadProject } from '../../src/project/load.js';
import { scratch } from '../support/scratch.js';

const ROLE = '{ login: { url: /login }, signedIn: { url: /me, text: Hello } }';
const CONFIG = `baseUrl: https://shop.test\nroles:\n  admin: ${ROLE}\n  clerk: ${ROLE}\n`;
const ticket = (settings = '') => `---\n${settings}\n---\n# Cart\n## Acceptance criteria\n- One\n- Two\n`;

function project(tickets: Record<string, string>, config = CONFIG) {
  const files = Object.entries(tickets).map(([name, text]) => [path.join('.qa/tickets', name), text]);
  return scratch({ '.qa/config.yaml': config, ...Object.fromEntries(files) });
}

async function refusal(root: string, targets: string[] = [], tags?: string[]) {
  const error = await loadPlan(root, { targets, tags }).catch((error) => error);
  expect(error).toBeInstanceOf(UsageError);
  return `${error.message} ${error.remedy}`.replace(/\s+/g, ' ');
}

const settingsOf = async (settings: string) =>
  (await loadPlan(project({ 'A.md': ticket(settings) }), { targets: [] })).tickets[0];

afterEach(() => void vi.unstubAllEnvs());

describe('the config', () => {
  test('is found from a folder below, with defaults, and values are typed by their place', async () => {
    const yaml =
      '\ufeffbaseUrl: https://shop.test\r\nconcurrency: "4"\r\norigins: https://api.test\r\nguard:\r\nbrowser: { viewport: 390x844 }\r\nroles:\r\n  a:\r\n    username: 007\r\n    login: { url: /, shared: no }\r\n    signedIn: { url: /, text: 1.50 }\r\n';
    const root = project({ 'A.md': '' }, yaml);
    expect(await loadProject(path.join(root, '.qa/tickets'))).toMatchObject({
      root,
      config: {
        concurrency: 4,
        origins: ['https://api.test'],
        guard: { evaluate: false },
        browser: { viewport: { width: 390, height: 844 } },
        agent: { effort: 'high' },
        roles: { a: { username: '007', login: { shared: false }, signedIn: { text: '1.50' } } },
      },
    });
    expect(() => findRoot('/')).toThrow(/no \.qa folder/);
  });

  test('takes its base URL from QA_BASE_URL', async () => {
    const root = project({ 'A.md': ticket() });
    vi.stubEnv('QA_BASE_URL', 'http://localhost:1');
    expect((await loadProject(root)).config.baseUrl).toBe('http://localhost:1');
    vi.stubEnv('QA_BASE_URL', 'localhost:1');
    expect(await refusal(root)).toMatch(/^QA_BASE_URL: baseUrl is not a web address/);
  });

  test('takes its further origins from QA_ORIGINS, in place of those in the file', async () => {
    const root = scratch({ '.qa/config.yaml': 'baseUrl: https://shop.test\norigins: [https://api.shop.test]' });
    expect((await loadProject(root)).config.origins).toEqual(['https://api.shop.test']);
    vi.stubEnv('QA_ORIGINS', 'https://api.pr-7.test, https://cdn.pr-7.test');
    expect((await loadProject(root)).config.origins).toEqual(['https://api.pr-7.test', 'https://cdn.pr-7.test']);
    vi.stubEnv('QA_ORIGINS', 'api.pr-7.test');
    expect(await refusal(root)).toMatch(/QA_ORIGINS: origins.* is not a web address/);
  });

  test('takes its model from QA_MODEL, and keeps the other settings of the agent', async () => {
    vi.stubEnv('QA_MODEL', 'another');
    const { config } = await loadProject(project({ 'A.md': ticket() }));
    expect(config.agent).toMatchObject({ model: 'another', effort: 'high' });
  });

  test('and the tickets report all their problems at once', async () => {
    const config = [
      'baseUrl: https://shop.test',
      'concurency: 3',
      'browser: { locale: de_DE, timezone: Berlin, viewport: wide }',
      'agent: { config: [--yolo=1, verbose] }',
      'guard: { allow: [{ method: PSOT, path: api }] }',
      'roles:',
      '  admin:',
      '    password: op://QA/only-two',
      '    signedIn: { url: /me }',
      `  ../x: ${ROLE}`,
      `  Admin: ${ROLE}`,
      'version: 2',
    ].join('\n');
    const settings = [
      'rol: admin',
      'role: amdin',
      'url: //other.test/x',
      'writes: { path: /x }',
      'expect: [pass]',
      'uploads: no.png',
      'device: Pixle 7',
    ];
    const message = await refusal(project({ 'A.md': ticket(settings.join('\n')) }, config));
    for (const part of [
      'config.yaml:2: Unknown key "concurency". Did you mean "concurrency"?',
      'config.yaml:3: browser.locale is not a locale',
      'config.yaml:3: browser.timezone is not a time zone',
      'such as 390x844',
      'config.yaml:4: agent.config[0] is not key=value',
      'config.yaml:4: agent.config[1] is not key=value',
      'config.yaml:5: guard.allow[0].method is not a method',
      'config.yaml:5: guard.allow[0].path can match no request',
      'config.yaml:7: roles.admin has no way to log in',
      'config.yaml:8: roles.admin.password is not a well-formed',
      'config.yaml:9: roles.admin.signedIn has neither text nor selector',
      "config.yaml:10: roles.../x can't be a role's name",
      'config.yaml:11: roles.Admin differs from another role only in letter case',
      'config.yaml:12: version is newer',
      'A.md:2: Unknown key "rol". Did you mean "role"?',
      'A.md:3: Unknown role "amdin". Did you mean "admin"?',
      'A.md:4: url leads to https://other.test',
      'A.md:5: writes is set, but',
      'A.md:6: expect lists 1',
      'A.md:7: The upload "no.png" is not a file',
      'A.md:8: Unknown device "Pixle 7". Did you mean "Pixel 7"?',
    ]) {
      expect(message).toContain(part);
    }
  });

  test.each([
    'basicAuth: { username: a, password: hunter2 }',
    'basicAuth: { username: a, password:hunter2 }',
    'basicAuth: { username: a, password: *hunter2 }',
    'basicAuth: { username: a, password: !hunter2 }',
    'basicAuth: { username: a, password: "hunter2 }',
    'basicAuth: { username: a, password: x,hunter2 }',
    'basicAuth: { username: a, password: {hunter2} }',
    'basicAuth: a:hunter2',
    'origins: https://a:hunter2@api.test',
    'roles: { a: { otp: hunter2 } }',
    'roles: { a: { password: "env: hunter2" } }',
    'roles: { a: { login: { url: /, steps: [{ fill: "#password", value: hunter2 }] }, signedIn: { url: /, text: a } } }',
  ])('is refused without repeating the secret in %s', async (line) => {
    const message = await refusal(project({ 'A.md': ticket() }, `baseUrl: https://shop.test\n${line}`));
    expect(message).toContain('config.yaml:2:');
    expect(message).not.toContain('hunter2');
  });
});

describe('front matter', () => {
  test('has defaults, and takes one value for a list', async () => {
    expect(await settingsOf('')).toMatchObject({
      id: 'A',
      role: 'admin',
      changes: [],
      testsLogin: false,
      file: '.qa/tickets/A.md',
    });
    const settings =
      'id: 007\ntitle: Other\nrole: Clerk\nowns: x\nchanges: No more than a rename\ntags: a, b\nviewport: 390x844\ntimezone: europe/berlin\nexpect: FAIL\nwrites: { method: post, path: /x }';
    expect(await settingsOf(settings)).toMatchObject({
      id: '007',
      title: 'Other',
      role: 'clerk',
      owns: ['x'],
      changes: ['No more than a rename'],
      tags: ['a', 'b'],
      browser: { viewport: { width: 390, height: 844 }, timezone: 'Europe/Berlin' },
      expect: 'fail',
      writes: [{ method: 'POST', path: '/x' }],
    });
  });

  test.each([
    'false',
    'No',
    'none',
    '[None]',
    '""',
    '',
    '~',
    '[]',
    '0',
    'off',
    '"-"',
    'n/a',
    'nein',
    'keine',
    'read-only',
    'None (only looks)',
    'no changes',
    'No, it only reads',
    'do not change anything',
    'Don’t modify anything.',
  ])('changes: %s leaves a ticket read-only', async (value) =>
    expect((await settingsOf(`changes: ${value}`))?.changes).toEqual([]),
  );

  test('changes that may be a refusal are an error that names the words', async () => {
    expect(await refusal(project({ 'A.md': ticket('changes: The order must not be touched') }))).toMatch(
      /A.md:2: changes.* is ambiguous: "not" reads as a refusal/,
    );
  });

  test('changes: true is refused', async () => {
    expect(await refusal(project({ 'A.md': ticket('changes: true') }))).toContain('does not say what may change');
  });

  test('uploads stay inside the project and out of .qa/auth, through links too', async () => {
    const root = project({ 'A.md': ticket('uploads: [.qa/auth/a.json, in.png, out.png]'), '../auth/a.json': '{}' });
    symlinkSync(path.join(root, '.qa/auth/a.json'), path.join(root, 'in.png'));
    symlinkSync(path.join(scratch({ x: '' }), 'x'), path.join(root, 'out.png'));
    expect(await refusal(root)).toMatch(/a.json" is under .qa\/auth.*in.png" is under .qa\/auth.*out.png" is outside/);
  });

  test.each([
    ['a', 'also that of .qa/tickets/A.md:1, but for letter case'],
    ['A.2', 'later attempt at "A"'],
    ['../x', "can't be a file's name"],
    ['Probe', 'kept for the probe'],
    ['probe-clerk', 'kept for the probe'],
  ])('the id %s is refused', async (id, cause) => {
    const message = await refusal(project({ 'A.md': ticket(), 'B.md': ticket(`id: ${id}`) }));
    expect(message).toMatch(/^\.qa\/tickets\/B.md:2: /);
    expect(message).toContain(cause);
  });
});

describe('selection', () => {
  const tickets = {
    'S-2.md': ticket('tags: smoke\nuploads: people.csv'),
    'S-10.md': ticket(),
    'cart/My cart (1).md': ticket('tags: cart'),
    'export.csv': 'Key,Criteria\nJ-1,One\nJ-2,Two',
    'people.csv': 'Name,Expected\nA,B',
    'README.md': '# Tickets\n- Keep them short',
    'logo.png': 'png',
  };

  test('everything by default, with a word on each file that is no ticket', async () => {
    const plan = await loadPlan(project(tickets), { targets: [] });
    expect(plan.tickets.map(({ id }) => id)).toEqual(['My-cart-1', 'J-1', 'J-2', 'S-2', 'S-10']);
    expect(plan.tickets[3]?.uploads).toEqual(['.qa/tickets/people.csv']);
    expect(plan.notes.join('\n')).toMatch(
      /logo.png: Skipped.*\n.*people.csv: Skipped. It is an upload of S-2.\n.*README.md: Skipped/,
    );
  });

  test.each([
    [['s-10', 'J-2', 'S-10'], [], ['S-10', 'J-2']],
    [['S-*'], [], ['S-2', 'S-10']],
    [['.qa/tickets/cart'], [], ['My-cart-1']],
    [['cart'], [], ['My-cart-1']],
    [['.qa/tickets/cart/My cart (1).md'], [], ['My-cart-1']],
    [['.qa/**/S-*.md'], [], ['S-2', 'S-10']],
    [['.qa/tickets/README.md', '.qa/tickets/people.csv', '.qa/tickets/S-2.md'], [], ['S-2']],
    [[], ['Smoke', 'cart'], ['My-cart-1', 'S-2']],
  ])('%j with tags %j', async (targets, tags, ids) => {
    expect((await loadPlan(project(tickets), { targets, tags })).tickets.map(({ id }) => id)).toEqual(ids);
  });

  test('what matches nothing is an error', async () => {
    const message = await refusal(project(tickets), ['S-2', 'S-11', 'x/*.md'], ['smoek']);
    expect(message).toMatch(
      /S-11: This matches no .* Did you mean "S-10"\? x\/\*.md: This matches no .* Did you mean "smoke"/,
    );
    expect(await refusal(project({ 'README.md': 'Hello' }))).toContain('There are no tickets here');
  });

  test('a broken ticket stops only the runs that select it', async () => {
    const root = project({ 'A.md': ticket(), 'B.md': ticket('rol: x') });
    expect((await loadPlan(root, { targets: ['A'] })).tickets).toHaveLength(1);
    expect(await refusal(root)).toContain('B.md:2');
  });

  test('a ticket without criteria is listed beside the others, and is an error by itself', async () => {
    const root = project({ 'A.md': ticket(), 'B.md': '# Empty' });
    expect(await loadPlan(root, { targets: [] })).toMatchObject({
      tickets: [{ id: 'A' }, { id: 'B', criteria: [] }],
      notes: [expect.stringContaining('B.md:1: The ticket needs criteria')],
    });
    expect(await refusal(root, ['B'])).toContain('"B" has no criteria');
  });
});
