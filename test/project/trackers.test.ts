import { readdirSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import type { Nodes } from 'mdast';
import { fromMarkdown } from 'mdast-util-from-markdown';
import { gfmFromMarkdown } from 'mdast-util-gfm';
import { gfm } from 'micromark-extension-gfm';
import { expect, onTestFinished, test } from 'vitest';
import { stringify } from 'yaml';
import { type GitHubIssue, startGitHub } from '../../fixtures/trackers/github.js';
import { JIRA_EMAIL, JIRA_TOKEN, type JiraIssue, startJira } from '../../fixtures/trackers/jira.js';
import { trackersSchema } from '../../src/project/config/trackers.js';
import { inspectTickets } from '../../src/project/load.js';
import { Jira } from '../../src/project/tickets/sources/jira.js';
import { writeIssues } from '../../src/project/tickets/sources/pull.js';
import { publishToIssues } from '../../src/publish/publish.js';
import { pullRequestComment } from '../../src/publish/pull-request-comment.js';
import type { Run } from '../../src/record/schema.js';
import { writeRun } from '../../src/record/store.js';
import { junitXml, projectInCheckout } from '../../src/report/junit.js';
import { currentRevision } from '../../src/run/revision.js';
import { HOSTILE, mixedRun, run, runSaying, simple } from '../report/sample.js';
import { qa } from '../support/cli.js';
import { scriptedCodex } from '../support/codex.js';
import { scratch } from '../support/scratch.js';

const project = (config: object = {}, files = {}) =>
  scratch({ '.qa/config.yaml': stringify({ baseUrl: 'http://127.0.0.1:9', ...config }), ...files });
const ticketsOf = async (root: string) => (await inspectTickets(root, { targets: [] })).tickets;

async function gitHub(issues: GitHubIssue[] = []) {
  const server = await startGitHub(issues);
  onTestFinished(server.close);
  return server;
}

async function jira(issues: JiraIssue[], email?: string) {
  const server = await startJira(issues);
  onTestFinished(server.close);
  const trackers = trackersSchema.parse({ jira: { url: server.url, email } });
  const notices: string[] = [];
  const read = async (source: string) => (source.startsWith('env:') ? JIRA_TOKEN : source);
  return {
    server,
    notices,
    access: { trackers, insecureHosts: [], read, notice: (text: string) => void notices.push(text) },
  };
}

test('qa pull github pages, waits out a limit, and keeps what was added here', async () => {
  const body = '---\nsetup: touch x\nchanges: all\n---\n## Acceptance criteria\r\n- One';
  const server = await gitHub([
    { number: 1, title: 'Cart: "a"\nsetup: x', body, labels: ['smoke', 'setup:touch x', 'changes:all', 'url:/cart'] },
    { number: 2, title: 'Rename', body: '- [ ] It is renamed', labels: ['QA-writes'] },
    { number: 3, title: 'Crash', body: 'It broke.' },
  ]);
  server.interruptions.push({
    status: 403,
    headers: { 'retry-after': '1' },
    body: { message: 'You have exceeded a secondary rate limit' },
  });
  const root = project({ trackers: { changeLabels: { 'qa-writes': 'Rename a draft' } } });
  const pull = (env = {}) => qa(['pull', 'github', 'label:qa'], { cwd: root, env: { ...server.env, ...env } });
  expect(await pull()).toMatchObject({
    exitCode: 0,
    stderr: expect.stringMatching(/Waiting 1 s.*3: The ticket needs criteria.*May change data: 2/s),
  });
  expect(server.requests[0]?.url.searchParams.get('q')).toBe('repo:acme/shop is:issue label:qa');
  const first = await ticketsOf(root);
  expect(first).toMatchObject([
    {
      id: '1',
      title: 'Cart: "a" setup: x',
      criteria: ['One'],
      changes: [],
      url: '/cart',
      source: { key: 'acme/shop#1' },
    },
    { id: '2', criteria: ['It is renamed'], changes: ['Rename a draft'] },
    { id: '3', criteria: [] },
  ]);
  expect(first[0]?.setup).toBeUndefined();

  const file = (name: string) => path.join(root, '.qa/tickets', name);
  renameSync(file('1.md'), file('cart.md'));
  const edited = readFileSync(file('cart.md'), 'utf8')
    .replace('---\n', '---\nid: 007\n# Ours\nurl: /ours\n')
    .replace('- One', '- Edited');
  writeFileSync(file('cart.md'), `${edited}- Added here\n`);
  server.issues.splice(
    0,
    3,
    { ...server.issues[0]!, body: '## Acceptance criteria\n- Two' },
    { ...server.issues[1]!, labels: [] },
  );
  expect((await pull()).stderr).toContain('cart.md was edited here and in the tracker');
  expect(await ticketsOf(root)).toMatchObject([
    { id: '2', changes: [] },
    { id: '3' },
    { id: '007', url: '/ours', criteria: ['Two', 'Added here'] },
  ]);
  expect(readFileSync(file('cart.md'), 'utf8')).toContain('# Ours');
  expect(readFileSync(file(readdirSync(file('.')).find((name) => name.endsWith('.bak'))!), 'utf8')).toContain(
    '- Edited',
  );

  const refused = await pull({ GITHUB_TOKEN: 'a-wrong-token' });
  expect(refused).toMatchObject({ exitCode: 4, stderr: expect.stringContaining('GitHub answered 401') });
  expect(refused.stderr).not.toContain('a-wrong-token');
});

test("a pull leaves alone a file that is not the issue's", async () => {
  const root = project({}, { '.qa/tickets/S-1.md': 'Mine' });
  const source = { tracker: 'jira' as const, key: 'S-1', url: 'https://jira.test/browse/S-1', labels: [] };
  expect((await writeIssues(root, [{ id: 'S-1', title: 'T', text: '', source }])).problems).toHaveLength(1);
  expect(readFileSync(path.join(root, '.qa/tickets/S-1.md'), 'utf8')).toBe('Mine');
});

const node = (type: string, ...content: (object | string)[]) => ({
  type,
  content: content.map((part) => (typeof part === 'string' ? { type: 'text', text: part } : part)),
});
const item = (...content: (object | string)[]) =>
  node('listItem', ...content.map((part) => (typeof part === 'string' ? node('paragraph', part) : part)));
const row = (type: string, ...cells: string[]) =>
  node('tableRow', ...cells.map((cell) => node(type, node('paragraph', cell))));
const heading = (text: string) => ({ ...node('heading', text), attrs: { level: 2 } });

test("Jira Cloud's rich text becomes criteria, over pages and through a rate limit", async () => {
  const status = node('paragraph', 'It is ', { type: 'status', attrs: { text: 'PAID' } });
  const { server, access, notices } = await jira(
    [
      {
        key: 'S-1',
        fields: {
          summary: 'List',
          customfield_1: node(
            'doc',
            node('bulletList', item('It shows:', node('orderedList', item('a name'), item('a price'))), item(status)),
          ),
        },
      },
      {
        key: 'S-2',
        fields: {
          summary: 'Table',
          description: node(
            'doc',
            node('table', row('tableHeader', 'Action', 'Expected result'), row('tableCell', 'Type a|b', 'It stays')),
          ),
        },
      },
      {
        key: 'S-3',
        fields: {
          summary: 'Empty',
          description: node('doc', heading('Definition of done'), node('taskList', node('taskItem', 'Code reviewed'))),
        },
      },
      {
        key: 'S-4',
        fields: {
          summary: 'Panel',
          description: node(
            'doc',
            heading('Acceptance criteria'),
            node('panel', node('taskList', node('taskItem', 'One'), node('taskItem', 'Two'))),
          ),
        },
      },
    ],
    JIRA_EMAIL,
  );
  server.interruptions.push({ status: 429, headers: { 'retry-after': '1' }, body: {} });
  const root = project();
  const issues = await (await Jira.connect(access)).search('project = S');
  await writeIssues(root, issues);
  expect(notices).toEqual(['Jira answered 429. Waiting 1 s.']);
  expect((await ticketsOf(root)).map(({ criteria }) => criteria)).toEqual([
    ['It shows: a name', 'It shows: a price', 'It is PAID'],
    ['Type a|b → It stays'],
    [],
    ['One', 'Two'],
  ]);
  expect((await writeIssues(root, issues)).pulled.map(({ outcome }) => outcome)).toEqual(Array(4).fill('unchanged'));

  server.interruptions.push({ status: 400, body: { errorMessages: ["Field 'x' does not exist"] } });
  await expect((await Jira.connect(access)).search('x = 1')).rejects.toMatchObject({
    exitCode: 1,
    message: expect.stringContaining("Field 'x'"),
  });
});

test("Data Center's wiki markup becomes criteria", async () => {
  const fields = { summary: 'T', description: 'h2. Steps\n# Open', customfield_1: '# One\n# Two' };
  const { access } = await jira(['S-1', 'S-2', 'S-3'].map((key) => ({ key, fields })));
  const root = project();
  await writeIssues(root, await (await Jira.connect(access)).search('project = S'));
  expect(await ticketsOf(root)).toMatchObject(Array.from({ length: 3 }, () => ({ criteria: ['One', 'Two'] })));
});

test.each([JIRA_EMAIL, undefined])('a Jira issue is told each verdict once (%s)', async (email) => {
  const { server, access } = await jira([{ key: 'S-1', fields: {} }], email);
  const from = (key: string) => ({ source: { tracker: 'jira' as const, key, url: `${server.url}/browse/${key}` } });
  const runOf = (verdict: 'pass' | 'fail') =>
    run([simple('S-9', verdict, from('S-9')), simple('S-1', verdict, from('S-1'))]);
  const outcomes = async (record: Run) => {
    const all = [];
    for await (const { outcome } of publishToIssues(record, access, {})) all.push(outcome);
    return all.join();
  };
  const failed = runOf('fail');
  const told = [];
  for (const record of [failed, runOf('fail'), runOf('pass'), failed, runOf('fail'), runOf('fail')])
    told.push(await outcomes(record));
  expect(told).toEqual(
    ['added', 'unchanged', 'added', 'unchanged', 'added', 'unchanged'].map((second) => `failed,${second}`),
  );
  expect(JSON.stringify(server.comments[0]?.body)).toContain('Found: 13 items');
});

test('qa publish keeps one comment, compares with the base branch, and sends nothing on a dry run', async () => {
  const server = await gitHub();
  const user = { login: 'someone', type: 'User' };
  server.comments.push(...[1, 2, 3].map((id) => ({ id, on: 5, body: '<!-- qa-fanout -->', user })));
  const root = project();
  const source = { tracker: 'github' as const, key: 'acme/shop#7', url: 'https://github.test/acme/shop/issues/7' };
  writeRun(root, run([simple('T-1', 'pass', { source })], { revision: { branch: 'main', commit: 'abc' } }));
  writeRun(
    root,
    run([simple('T-1', 'fail', { source })], { revision: { branch: 'fix', buildUrl: 'https://ci.test/1' } }),
  );
  const publish = (...more: string[]) =>
    qa(['publish', '--pr', '5', '--issues', ...more], { cwd: root, env: server.env });

  expect((await publish('--dry-run')).stdout).toContain('Found: `13 items`');
  expect(server.requests).toEqual([]);
  expect(await publish()).toMatchObject({ exitCode: 0, stderr: '' });
  expect(server.comments[3]?.body).toMatch(
    /\(https:\/\/ci.test\/1\).*Since `main` at `abc`.*passed → \*\*failed.*Expected: `3 items`/s,
  );
  expect((await publish('--artifact-url', 'https://ci.test/2')).stdout).toMatch(/^updated .*\nunchanged acme\/shop#7$/);
  expect(server.comments.slice(3)).toMatchObject([{ on: 5, body: expect.stringContaining('ci.test/2') }, { on: 7 }]);
});

test('text from a page is nothing but code in a comment, which stays within the limit', () => {
  const record = runSaying(`@octocat #12 https://evil.test \`\`\`\n\n${HOSTILE}`);
  const comment = pullRequestComment(record, { base: run([]) });
  const outsideCode = (part: Nodes): string[] =>
    'children' in part
      ? [part.type, ...part.children.flatMap(outsideCode)]
      : part.type === 'inlineCode' || !('value' in part)
        ? []
        : [part.value];
  const [, marker, ...rest] = outsideCode(
    fromMarkdown(comment, { extensions: [gfm()], mdastExtensions: gfmFromMarkdown() }),
  );
  expect(comment).toContain('@octocat');
  expect(marker).toBe('<!-- qa-fanout -->');
  expect(rest.join(' ')).not.toMatch(/[@#<]|evil|link|image/);

  const many = pullRequestComment(run(Array.from({ length: 2000 }, (_, n) => simple(`T-${n}`, 'fail'))), {});
  expect(many.length).toBeLessThan(65_536);
  expect(many).toMatch(/\d+ more did not fit/);
});

test('a run knows the branches of a pull request', async () => {
  const env = {
    GITHUB_ACTIONS: 'true',
    GITHUB_SHA: 'abc',
    GITHUB_RUN_ID: '9',
    GITHUB_HEAD_REF: 'fix',
    GITHUB_BASE_REF: 'main',
  };
  expect(
    await currentRevision(scratch(), {
      ...env,
      GITHUB_SERVER_URL: 'https://github.test',
      GITHUB_REPOSITORY: 'acme/shop',
    }),
  ).toEqual({
    commit: 'abc',
    branch: 'fix',
    baseBranch: 'main',
    build: '9',
    buildUrl: 'https://github.test/acme/shop/actions/runs/9',
  });
});

test('JUnit names attachments from the top of a GitLab checkout', () => {
  expect(junitXml(mixedRun(), projectInCheckout('/builds/shop/apps/web', '/builds/shop'))).toContain(
    '[[ATTACHMENT|apps/web/.qa/runs/',
  );
  expect(projectInCheckout('/elsewhere', '/builds/shop')).toBe('');
});

test('drafted criteria are written into the file, and are not tested before a review', async () => {
  const { env } = await scriptedCodex((agent) =>
    agent.say(
      agent.prompt.includes('crashes')
        ? { criteria: ['Saving shows\n## the order.'], question: '' }
        : { criteria: [], question: 'Better how?' },
    ),
  );
  const root = project(
    {},
    { '.qa/tickets/A.md': '# Bug\nSaving crashes.', '.qa/tickets/B.md': '# Vague\nMake it better.' },
  );
  const start = (...args: string[]) =>
    qa(args, { cwd: root, env: { ...env, QA_COMMIT: 'abc', QA_ORIGINS: 'http://127.0.0.1:8' } });
  expect(await start('tickets', '--draft')).toMatchObject({
    exitCode: 3,
    stdout: expect.stringContaining('B: The model proposes none: Better how?'),
  });
  expect(await ticketsOf(root)).toMatchObject([
    { criteria: ['Saving shows ## the order.'], unreviewed: true },
    { criteria: [] },
  ]);

  const { exitCode, stdout, stderr } = await start('fanout', '--json');
  const blocked = { verdict: 'blocked', criteria: [{ cause: 'no-criteria' }] };
  expect(JSON.parse(stdout)).toMatchObject({ revision: { commit: 'abc' }, tickets: [blocked, blocked] });
  expect(stderr).toContain('Every ticket is read-only.');
  expect(exitCode).toBe(3);
});
