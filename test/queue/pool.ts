import { cpSync, mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { unzipSync } from 'fflate';
import { globSync } from 'tinyglobby';
import { expect, onTestFinished, vi, type TestContext } from 'vitest';
import { startRedis, whyNoRedis } from '../../fixtures/redis.js';
import { endFamily, processInfo } from '../../src/jobs/process/processes.js';
import { qa } from '../support/cli.js';
import { scratch, writeFiles } from '../support/scratch.js';

export const until = (condition: () => unknown, timeout = 150_000) =>
  vi.waitUntil(condition, { timeout, interval: 50 });

/** A Redis for one test. Without redis-server the test is skipped, saying so, except on CI. */
export async function redisFor({ skip, task }: TestContext) {
  const reason = whyNoRedis();
  if (reason) {
    expect(process.env.CI, `This test may not be skipped on CI: ${reason}`).not.toBe('true');
    process.stderr.write(`Skipped "${task.name}": ${reason}\n`);
    skip(reason);
  }
  const dir = scratch();
  const redis = await startRedis(dir);
  onTestFinished(() => redis.kill().then(() => {}));
  /** All that was ever written to it, with the traces among that unpacked. */
  function everWritten() {
    const files = globSync('**/*.aof', { cwd: dir, absolute: true });
    const text = files.map((file) => readFileSync(file, 'utf8')).join('');
    const zips = [...text.matchAll(/\.zip":"([^"]+)"/g)].map(([, zip]) => unzipSync(Buffer.from(zip!, 'base64')));
    return text + zips.flatMap((zip) => Object.values(zip).map((file) => Buffer.from(file).toString())).join('');
  }
  return { ...redis, everWritten };
}

/** A command that runs beside the test, and is killed with all that it started when the test ends. */
export function background(args: string[], cwd: string, env: Record<string, string> = {}) {
  const temporary = mkdtempSync(path.join(tmpdir(), 'qa-'));
  const child = qa(args, { cwd, env: { ...env, TMPDIR: temporary } });
  let log = '';
  child.stderr.on('data', (chunk) => (log += chunk));
  const started = processInfo(child.pid!);
  const kill = () => endFamily(started ? [started] : []);
  onTestFinished(async ({ task }) => {
    await kill();
    rmSync(temporary, { recursive: true, force: true, maxRetries: 3 });
    if (task.result?.state === 'fail') process.stderr.write(`--- qa ${args[0]}\n${log}`);
  });
  return {
    cwd,
    ended: child.then((result) => result),
    kill,
    interrupt: () => (child.kill('SIGINT'), child.then((result) => result)),
    log: () => log,
    says: (text: string) => until(() => log.includes(text)),
  };
}

/** A worker with a checkout and a job store of its own. `files` are laid over the checkout. */
export function startWorker(
  project: { root: string; env: Record<string, string> },
  url: string,
  { concurrency = 1, files = {} } = {},
) {
  const checkout = scratch();
  const filter = (file: string) => !/\.qa\/(runs|auth|recordings|reports|screenshots|traces)$/.test(file);
  cpSync(project.root, checkout, { recursive: true, filter });
  writeFiles(checkout, files);
  const env = { ...project.env, QA_HOME: scratch(), POOL_URL: url };
  return background(['worker', '--queue', 'env:POOL_URL', '--concurrency', String(concurrency)], checkout, env);
}
