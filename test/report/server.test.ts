import { once } from 'node:events';
import { symlinkSync } from 'node:fs';
import { request, type IncomingMessage } from 'node:http';
import path from 'node:path';
import { text } from 'node:stream/consumers';
import { expect, onTestFinished, test } from 'vitest';
import { readRun } from '../../src/record/store.js';
import { serveUi } from '../../src/review/server/server.js';
import { scratch } from '../support/scratch.js';
import { run, save, simple } from './sample.js';

async function start() {
  const root = scratch({
    '.qa/auth/admin.json': 'canary',
    '.qa/runs/r1/download.html': '<script>alert(1)</script>',
    '.qa/runs/r0/run.json': '{',
  });
  const record = save(root, run([simple('T-1', 'fail')], { runId: 'r1' }));
  const recheck = () => Promise.reject(new Error('not asked for'));
  const services = { root, reviewer: 'lead', listJobs: () => [], jobLog: () => [], recheck };
  const server = await serveUi(services);
  onTestFinished(() => server.close());
  const { port, pathname, origin } = new URL(server.url);
  /** Sends the path as written, which fetch would tidy up. */
  async function ask(target: string, headers = {}, body?: string) {
    const whole = target.startsWith('/') ? target : pathname + target;
    const sent = request({ host: '127.0.0.1', port, path: whole, headers, method: body ? 'POST' : 'GET' }).end(body);
    const [response] = (await once(sent, 'response')) as [IncomingMessage];
    return { status: response.statusCode, headers: response.headers, body: await text(response) };
  }
  return { root, record, origin, port, services, ask };
}

test('needs the token, its own Host, and for a change its own Origin', async () => {
  const { root, record, origin, ask } = await start();
  const ruling = JSON.stringify({ ticketId: 'T-1', criterion: 1, seen: 'fail', verdict: 'pass', reason: 'x' });
  const refused = await Promise.all([
    ask('/'),
    ask('/wrong/api/runs'),
    ask('api/runs', { host: 'rebound.test' }),
    ask('api/runs', { host: 'localhost.rebound.test' }),
    ask('api/runs', { origin: 'http://127.0.0.1:1' }),
    ask('api/decision/r1', {}, ruling),
    ask('api/decision/r1', { origin: 'null' }, ruling),
  ]);
  expect(refused.map(({ status }) => status)).toEqual(Array(7).fill(403));
  for (const body of ['{', '{"ticketId":"T-1"}', ruling + ' '.repeat(70_000)]) {
    expect((await ask('api/decision/r1', { origin }, body)).status).toBe(400);
  }
  expect(readRun(root)).toEqual(record);
  expect((await ask('api/decision/r1', { origin }, ruling)).status).toBe(200);
});

test('serves the files of a run as inert data, and nothing else', async () => {
  const { root, ask } = await start();
  symlinkSync('../../auth/admin.json', path.join(root, '.qa/runs/r1/link.png'));
  symlinkSync('../../auth', path.join(root, '.qa/runs/r1/folder'));
  symlinkSync('../auth', path.join(root, '.qa/runs/linked'));
  const escapes = [
    'r1/../../auth/admin.json',
    'r1/..%2f..%2fauth%2fadmin.json',
    '..%2fauth/admin.json',
    '../auth/admin.json',
  ];
  for (const target of [
    ...escapes,
    'r1/link.png',
    'r1/folder/admin.json',
    'linked/admin.json',
    'r1/reports',
    'r1/%00',
    '%',
  ]) {
    const { status, body } = await ask(`files/${target}`);
    expect([400, 404], target).toContain(status);
    expect(body).not.toContain('canary');
  }
  expect(await ask('files/r1/download.html')).toMatchObject({
    status: 200,
    headers: { 'content-type': 'text/plain; charset=utf-8', 'x-content-type-options': 'nosniff' },
  });
});

test('a damaged run hides no other, an unchanged one is not sent again, and a taken port is named', async () => {
  const { ask, services, port } = await start();
  expect(JSON.parse((await ask('api/runs')).body)).toMatchObject({
    runs: [{ runId: 'r1', headline: '1 failed', open: 1 }],
    unreadable: [{ runId: 'r0', error: expect.stringContaining('damaged') }],
  });
  const { headers } = await ask('api/run/r1');
  expect((await ask('api/run/r1', { 'if-none-match': headers.etag })).status).toBe(304);
  await expect(serveUi(services, Number(port))).rejects.toThrow(`Port ${port} is in use.`);
});
