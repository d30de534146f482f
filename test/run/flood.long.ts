import { setTimeout as sleep } from 'node:timers/promises';
import { execa } from 'execa';
import { expect, test } from 'vitest';
import { check } from '../../fixtures/model/qa/tester.js';
import { PATIENCE, serve } from '../support/browser.js';
import { shopProject, ticket } from '../support/project.js';

const FLOOD = `<h1>Noisy</h1><script>
  let [count, start] = [0, Date.now()];
  setInterval(() => {
    for (const due = (Date.now() - start) * 10; count < due; count++) console.error('Lost', Math.random().toString(36));
    if (count > 300_000 && !window.told) window.told = fetch('/flooded');
  }, 10);
</script>`;

test('10,000 errors a second cost a neighbour nothing and qa no memory, and SIGTERM still ends the run', async () => {
  const app = await serve({ '/': '<h1>Calm</h1>', '/noisy': FLOOD });
  const project = await shopProject({
    config: { baseUrl: app.url, roles: {} },
    shop: { login: 'none' },
    tickets: { NOISY: ticket(['It works.'], { url: '/noisy' }), CALM: ticket(['The page says "Calm".']) },
    playbook: { NOISY: () => new Promise(() => {}), CALM: { moves: [check(1, 'text', { expected: 'Calm' })] } },
  });
  const command = project.start('fanout');
  let said = '';
  for (const stream of [command.stdout, command.stderr]) stream.on('data', (text) => (said += text));
  await expect.poll(app.lines, { ...PATIENCE, timeout: 300_000 }).toContain('GET /flooded');
  await expect.poll(() => said, { ...PATIENCE, timeout: 200_000 }).toMatch(/pass +CALM/i);
  const megabytes = Number((await execa('ps', ['-o', 'rss=', '-p', String(command.pid)])).stdout) / 1024;
  expect(megabytes).toBeLessThan(700);

  command.kill('SIGTERM');
  expect(await Promise.race([command, sleep(90_000, 'still there', { ref: false })])).toMatchObject({ exitCode: 143 });
});
