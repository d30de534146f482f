import { rmSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { endFamily, familyOf, processInfo } from '../../src/jobs/process/processes.js';
import { connect } from '../support/mcp-client.js';
import { shopProject, ticket } from '../support/project.js';
import { scratch } from '../support/scratch.js';
import { filesIn, search, type Source } from './search.js';

const PASSWORD = 'Pw7canary4Xq9Lm';

test('qa mcp, killed between a verdict and its replay, leaks no secret and is resumed', async () => {
  const setup = 'if [ -e hold ]; then touch held; sleep 600; fi';
  const project = await shopProject({
    shop: { session: 'indexedDB', accounts: { admin: { password: PASSWORD } } },
    tickets: { LEAK: ticket(['It says "Your token is".'], { url: '/lab/token-leak', setup }) },
    playbook: {},
  });
  const { shop, root, env } = project;
  env.TMPDIR = scratch();
  const replies: string[] = [];
  const leaks = () => {
    const files = [root, env.TMPDIR!].flatMap(filesIn).filter(([file]) => !file.includes('/.qa/auth/'));
    const told: Source = ['replies', Buffer.from(replies.join('\n'))];
    return search([...files, told], [PASSWORD, ...shop.issuedTokens.map((token) => token.slice(-32))]);
  };

  const call = await connect(project);
  const steps = [['text', 'Your token is'], ['snapshot'], ['inspect', '#result'], ['console_messages']];
  replies.push(await call('qa_ticket'), await call('qa_case', { criterion: 1, title: 'Shown', steps }));
  expect(replies[1]).toContain('Your token is [redacted]');
  writeFileSync(path.join(root, 'hold'), '');
  const finishing = call('qa_finish', { summary: '', criteria: [{ criterion: 1, verdict: 'pass' }] }).catch(String);
  await expect.poll(() => project.has('held'), { timeout: 60_000 }).toBe(true);
  const family = familyOf([processInfo(call.pid)!]);
  process.kill(call.pid, 'SIGKILL');
  await endFamily(family);
  expect(await finishing).toContain('Connection closed');
  expect(project.list(`.qa/runs/${project.list('.qa/runs')[0]}/awaiting`)).toEqual(['LEAK.json']);
  expect(leaks()).toEqual([]);

  rmSync(path.join(root, 'hold'));
  const resumed = await connect(project, ['--resume']);
  replies.push(await resumed('qa_ticket'));
  expect(replies[2]).toMatch(/^LEAK: pass\n1. pass \(replayed\)/);
  expect(leaks()).toEqual([]);
});
