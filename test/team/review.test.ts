import { expect, test } from 'vitest';
import type { Agent } from '../../fixtures/model/agent.js';
import { writeFiles } from '../support/scratch.js';
import { repository, teamIn } from './setup.js';

const APPROVE = { verdict: 'approve', summary: 'Fine.', findings: [] };
const findings = (...texts: string[]) => ({
  verdict: 'request-changes',
  summary: 'Not yet.',
  findings: texts.map((text) => ({ file: 'sum.txt', line: 1, text })),
});
const isReviewer = (agent: Agent) => agent.prompt.startsWith('# Review');

test('a lazy and a meddling reviewer are thrown away, and findings reach the implementer word for word', async () => {
  const root = repository({
    'task.md': 'Write the sum.',
    'sum.txt': '0\n',
    'clean.txt': 'clean\n',
    '.gitignore': '.env\nnotes/\nnode_modules/\n',
  });
  writeFiles(root, { '.env': 'ignored\n', 'notes/2026/plan.txt': 'mine\n', 'node_modules/a.js': '' });
  const finding = 'It says 3, not <4> & "{{four}}".\n  See `cat sum.txt`.';
  const reviews = [
    (agent: Agent) => agent.say(APPROVE),
    async (agent: Agent) => {
      expect(agent.prompt).toContain('approved without running a command');
      await agent.shell('echo 9 > sum.txt; rm -r clean.txt notes node_modules');
      // The user, meanwhile.
      writeFiles(root, { 'task.md': 'My edit', 'idea.txt': 'My idea' });
      await agent.say(APPROVE);
    },
    async (agent: Agent) => {
      expect((await agent.shell('cat sum.txt')).text).toContain('9');
      expect(agent.prompt).toContain('- clean.txt');
      await agent.say(findings(finding, 'Use Roman numerals.'));
    },
    async (agent: Agent) => {
      expect(agent.prompt).toContain('declined. Nobody reads them.');
      await agent.shell('grep 4 sum.txt > test-output.log');
      await agent.say(APPROVE);
    },
  ];
  const team = await teamIn(root, async (agent) => {
    expect(agent.effort).toBe(isReviewer(agent) ? 'high' : 'medium');
    if (isReviewer(agent)) return reviews.shift()!(agent);
    await agent.shell('echo 3 > sum.txt');
    expect(await agent.finish()).toContain(finding);
    await agent.shell('echo 4 > sum.txt');
    const answers = [
      { finding: 1, action: 'fixed', reason: 'Now 4.' },
      { finding: 2, action: 'declined', reason: 'Nobody reads them.' },
    ];
    return agent.say({ summary: 'Fixed.', answers });
  });

  const { exitCode, result } = await team.json('review', 'task.md');
  expect(result).toMatchObject({
    outcome: 'approved',
    changed: ['clean.txt', 'idea.txt', 'sum.txt', 'task.md', 'test-output.log'],
    uncommitted: [{ path: 'notes/2026/plan.txt', wiped: true }],
    open: [],
    declined: [{ text: 'Use Roman numerals.' }],
    discarded: [{ reason: expect.stringContaining('without running') }, { reason: 'files changed during it' }],
  });
  expect(exitCode).toBe(0);
  expect(['task.md', 'idea.txt', result.uncommitted[0].copy].map(team.read)).toEqual(['My edit', 'My idea', 'mine\n']);
  expect([team.read('sum.txt'), team.read('.env')]).toEqual(['4\n', 'ignored\n']);
  expect(['sum.txt', 'clean.txt'].map((name) => team.read(`${result.setAside[0]}/${name}`))).toEqual([
    '3\n',
    'clean\n',
  ]);
});

test('an interrupted review resumes without implementing again, and the limit leaves its findings open', async () => {
  const seen: string[] = [];
  const team = await teamIn(repository({ 'task.md': 'Write the sum.' }), async (agent) => {
    seen.push(isReviewer(agent) ? 'review' : 'implement');
    if (isReviewer(agent)) await (seen.length === 2 ? agent.stall() : agent.say(findings('It is missing.')));
  });
  const running = team.start('review', 'task.md', '--rounds', '1');
  await expect.poll(() => seen.length, { timeout: 120_000 }).toBe(2);
  running.kill('SIGINT');
  expect(await running).toMatchObject({ exitCode: 130, stdout: expect.stringContaining('again to go on') });

  const { exitCode, stdout } = await team.start('review', 'task.md', '--rounds', '1');
  expect(stdout).toContain('Open findings\n  sum.txt:1: It is missing.');
  expect(exitCode).toBe(2);
  expect(seen).toEqual(['implement', 'review', 'review']);
});
