import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { rmSync } from 'node:fs';
import path from 'node:path';
import { afterAll, onTestFinished } from 'vitest';
import type { Policy, SavedState } from '../../src/browser/guarded.js';
import { SharedBrowser } from '../../src/browser/shared-browser.js';
import type { CheckRequest } from '../../src/proof/check.js';
import type { Entry } from '../../src/proof/journal.js';
import { Performer } from '../../src/proof/perform.js';
import { Recorder } from '../../src/proof/recorder.js';
import { replay } from '../../src/proof/replay.js';
import { Stage } from '../../src/proof/stage.js';
import type { Step } from '../../src/proof/step.js';
import { Redactor } from '../../src/redact/redactor.js';
import { makeFolder } from '../support/scratch.js';

export type Route = string | ((request: IncomingMessage, response: ServerResponse) => string | void);

/** A site on loopback. A route that returns text answers with that page. */
export async function serve(routes: Record<string, Route>) {
  const server = createServer((request, response) => {
    const route = routes[request.url!.split('?')[0]!] ?? routes['*'];
    response.setHeader('content-type', 'text/html; charset=utf-8');
    if (route === undefined) return void response.writeHead(404).end('<h1>Not found</h1>');
    const html = typeof route === 'string' ? route : route(request, response);
    if (typeof html === 'string') response.end(`<!doctype html>${html}`);
  });
  await new Promise<void>((resolve) => server.listen(0, '127.0.0.1', resolve));
  const close = () => (server.closeAllConnections(), void server.close());
  onTestFinished(close);
  return { url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`, close };
}

interface Setting {
  checkMs?: number;
  variables?: Record<string, string>;
  writes?: Policy['writes'];
  state?: SavedState;
}

/** One browser for a test file, and an agent's seat in it. */
export function bench() {
  const redactor = new Redactor();
  const browser = new SharedBrowser({ redactor });
  const folder = makeFolder();
  let shots = 0;
  afterAll(async () => {
    await browser.close();
    rmSync(folder, { recursive: true, force: true });
  });
  const options = { root: folder, credential: async () => '', actionMs: 10_000 };

  async function open(baseUrl: string, { checkMs = 400, variables = {}, writes = 'any', state }: Setting = {}) {
    const guarded = await browser.open({
      site: { baseUrl, origins: [new URL(baseUrl).origin], insecureHosts: [], headers: {} },
      emulation: {},
      state,
      policy: { writes, testsLogin: false, loginOrigins: [], allow: [], drop: [], logout: [] },
      timeouts: { actionMs: 20_000, navigationMs: 60_000 },
    });
    onTestFinished(() => guarded.close());
    const screenshotPath = () => path.join(folder, `${++shots}.jpg`);
    return Stage.open(guarded, await guarded.context.newPage(), { checkMs, variables, redactor, screenshotPath });
  }

  async function live(baseUrl: string, setting?: Setting) {
    const stage = await open(baseUrl, setting);
    const recorder = new Recorder(stage);
    const performer = new Performer(stage, options);
    const step = async (taken: Step) => {
      await performer.perform(taken);
      await recorder.step(taken);
    };
    return {
      stage,
      recorder,
      step,
      entries: recorder.entries,
      goto: (route: string) => step({ action: 'goto', url: baseUrl + route }),
      click: async (given: string) => step({ action: 'click', target: await recorder.target(given) }),
      type: async (given: string, text: string) =>
        step({ action: 'type', target: await recorder.target(given), text: stage.fill(text) }),
      check: (request: Omit<CheckRequest, 'criterion'> & { criterion?: number }) =>
        recorder.check({ criterion: 1, ...request }),
      /** The ref on the first line of a new snapshot that has this text. */
      async ref(text: string) {
        const snapshot = await stage.snapshot();
        const ref = /\[ref=(\w+)\]/.exec(snapshot.split('\n').find((line) => line.includes(text)) ?? '')?.[1];
        if (!ref) throw new Error(`No ref for ${text} in:\n${snapshot}`);
        return ref;
      },
    };
  }

  async function again(baseUrl: string, entries: Entry[], setting?: Setting & { actionMs?: number }) {
    const stage = await open(baseUrl, setting);
    const replayed = await replay(stage, entries, {
      ...options,
      actionMs: setting?.actionMs ?? options.actionMs,
      screenshots: 'failed',
    });
    return { ...replayed, outcomes: [...replayed.criteria.values()].map(({ outcome }) => outcome) };
  }

  return { redactor, folder, open, live, again };
}
