import { chmodSync, readFileSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { expect, test, vi } from 'vitest';
import { createJob } from '../../src/jobs/create.js';
import { findParent } from '../../src/jobs/parent.js';
import { fromPs, processInfo } from '../../src/jobs/process/processes.js';
import { jobIds } from '../../src/jobs/store/store.js';
import { scratch } from '../support/scratch.js';
import { agentCli } from './agent-cli.js';

test('wrong usage exits 1 with one JSON value, and starts nothing', async () => {
  const { json } = await agentCli(async () => {}, { files: { 'a.txt': 'session=SECRET', 'empty.md': ' \n' } });
  const cases: [string[], string][] = [
    [[], 'prompt is missing'],
    [['--prompt-file', 'empty.md'], 'empty.md is empty'],
    [['Work', '--prompt-file', 'a.txt'], 'two prompts'],
    [['Work', '--config', '--oss=1'], 'not key=value'],
    [['Work', '--sandbox', 'danger-full-access'], 'Allowed choices'],
    [['Work', '--idle-timeout', '30'], 'with its unit'],
    [['Work', '--cd', 'nowhere'], 'nowhere is not a folder'],
    [['Work', '--cd', scratch(), '--worktree'], 'needs a git repository'],
    [['Work', '--playwright-storage-state', 'gone.json'], 'gone.json does not exist'],
    [['Work', '--playwright-storage-state', 'a.txt'], 'a.txt is not a Playwright storage state.'],
    [['Work', '--allow-changes'], 'this job has none'],
  ];
  for (const [args, message] of cases)
    expect(await json('run', ...args)).toMatchObject({
      exitCode: 1,
      value: { error: expect.stringContaining(message) },
    });
  expect(jobIds()).toEqual([]);
});

test('an unknown job, and a missing or old Codex, exit 4', async () => {
  const { json } = await agentCli(async () => {});
  for (const args of [
    ['status', '../jobs'],
    ['send', '0123abcd', 'More'],
    ['rm', '0123abcd'],
  ])
    expect(await json(...args)).toMatchObject({ exitCode: 4, value: { error: `There is no job ${args[1]}.` } });

  const codex = path.join(scratch(), 'codex');
  vi.stubEnv('QA_CODEX', codex);
  expect(await json('run', 'Work')).toMatchObject({ exitCode: 4, stderr: expect.stringContaining('could not be run') });
  writeFileSync(codex, '#!/bin/sh\necho codex-cli 0.99.0\n');
  chmodSync(codex, 0o755);
  expect(await json('run', 'Work')).toMatchObject({ exitCode: 4, stderr: expect.stringContaining('0.99.0') });
});

test('list shortens, filters and groups, and a job that cannot be read hides no other', async () => {
  const { json, text, repo, editSaved } = await agentCli(async () => {});
  const add = async (intent: string, parent?: string) =>
    (await createJob({ profile: 'coding', cwd: repo, intent, parent })).shortId;
  const [long, newer] = [
    await add(`Long\n${'word '.repeat(99)}`, 'one'),
    await add('Newer'),
    await add('Short', 'two'),
  ];
  editSaved(long!, { state: 'done' });
  editSaved(newer!, { version: 2 });

  const all = await json('list');
  expect(all.value).toHaveLength(2);
  expect(all.stderr).toContain('written by a newer qa-fanout');
  const [listed] = (await json('list', '--parent', 'one', '--state', 'done')).value;
  expect(listed.intent).toMatch(/^Long word .{69}…$/);
  expect(listed).not.toHaveProperty('report');
  expect((await json('list', '--group')).value).toContainEqual({ parentSessionID: 'one', jobs: [listed] });
  expect((await text('list', '--group')).stdout).toMatch(new RegExp(`^one\\n${long}  done `, 'm'));
  expect((await json('status', newer!)).exitCode).toBe(4);
});

test('logs gives the last 50 raw events, or a readable view that a model cannot use to drive the terminal', async () => {
  const { json, text, file } = await agentCli(async (agent) => {
    await agent.shell('echo out; exit 3');
    await agent.finish({ summary: 'Fine\u001b]0;title\u0007\u001b[2J\r\u009b' });
  });
  const id = (await json('run', '--wait', 'Work')).value.shortId;
  const log = file(id, 'turn-1.jsonl');
  writeFileSync(log, readFileSync(log, 'utf8').repeat(10));

  const lines = (await text('logs', id)).stdout.split('\n');
  expect(lines).toHaveLength(50);
  expect((await json('logs', id, '--tail', '1')).value).toEqual([JSON.parse(lines.at(-1)!)]);
  expect((await text('logs', id, '--pretty', '--tail', '4')).stdout).toMatch(
    /^shell {3}echo out; exit 3\n {8}out\n {8}exit 3\nsay {5}success: Fine\nend {5}turn 1: completed \([\d.]+ s\)$/,
  );
  expect((await text('status', id)).stdout).toMatch(/^Report {5}success: Fine$/m);
});

test('the parent is the nearest known agent, by its session if it names one', () => {
  const env = { CLAUDE_CODE_SESSION_ID: 'outer', CODEX_THREAD_ID: 'inner' };
  const tree = [
    { name: 'bash', pid: 9 },
    { name: 'codex', pid: 8 },
    { name: 'claude', pid: 7 },
  ];
  expect(findParent(env, tree)).toBe('inner');
  expect(findParent({}, tree)).toBe('codex:8');
  expect(findParent({ CLAUDE_CODE_SESSION_ID: 'outer' }, [])).toBe('outer');
  expect(findParent({}, tree.slice(0, 1))).toBeUndefined();
});

test('ps, which macOS uses, finds the same process as /proc', () => {
  const { pid, parent, group } = processInfo(process.pid)!;
  expect(fromPs(pid)).toMatchObject([{ pid, parent, group, started: expect.stringMatching(/\d\d:\d\d:\d\d \d{4}$/) }]);
});
