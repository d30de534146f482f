import { once } from 'node:events';
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { buildSync } from 'esbuild';
import { writeRecordings } from '../../fixtures/recordings.js';
import type { Entry } from '../../src/proof/recording/entry.js';

const TASKS = 10;

/** The hardest ticket for a replay: one case of 30 steps, on a React app that never keeps Playwright waiting. */
export async function sampleProject(): Promise<{ root: string; close(): void }> {
  const [script] = buildSync({
    entryPoints: [path.join(import.meta.dirname, 'app.jsx')],
    bundle: true,
    minify: true,
    jsx: 'automatic',
    write: false,
  }).outputFiles;
  const files: Record<string, [type: string, body: string]> = {
    '/app.js': ['text/javascript', script!.text],
    '/tasks.json': ['application/json', JSON.stringify(Array.from({ length: 40 }, (_, n) => ({ name: `Chore ${n}` })))],
  };
  const server = createServer(({ url = '/' }, response) => {
    const [type, body] = files[url] ?? ['text/html', '<!doctype html><body><script src="/app.js"></script>'];
    response.writeHead(200, { 'content-type': type }).end(body);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;

  const root = mkdtempSync(path.join(tmpdir(), 'qa-bench-'));
  mkdirSync(path.join(root, '.qa/tickets'), { recursive: true });
  writeFileSync(path.join(root, '.qa/config.yaml'), `baseUrl: ${url}\n`);
  writeFileSync(path.join(root, '.qa/tickets/T.md'), '# Tasks\n\n## Acceptance criteria\n- A new task is counted.\n');
  const entries = Array.from({ length: TASKS }, (_, at): Entry[] => [
    { step: { action: 'click', target: [{ role: 'button', name: 'Add' }] } },
    { step: { action: 'type', target: [{ role: 'textbox', name: 'Name' }], text: `Task ${at + 1}` } },
    { step: { action: 'click', target: [{ role: 'button', name: 'Save' }] } },
    { check: { criterion: 1, kind: 'text', expected: `${41 + at} open` } },
  ]);
  await writeRecordings(root, { T: [{ step: { action: 'goto', url: '/' } }, ...entries.flat()] });

  return {
    root,
    close() {
      server.close();
      rmSync(root, { recursive: true, force: true });
    },
  };
}
