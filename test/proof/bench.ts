import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { rmSync } from 'node:fs';
import path from 'node:path';
import { afterAll, onTestFinished } from 'vitest';
import type { Policy, SavedState } from '../../src/browser/guarded.js';
import { SharedBrowser } from '../../src/browser/chromium/shared-browser.js';
import type { CheckRequest } from '../../src/proof/checks/check.js';
import type { Entry } from '../../src/proof/recording/entry.js';
import { StepExecutor } from '../../src/proof/steps/executor.js';
import { Recorder } from '../../src/proof/recording/recorder.js';
import { replay } from '../../src/proof/recording/replay.js';
import { AgentPageSession } from '../../src/proof/session/agent-page-session.js';
import type { Step } from '../../src/proof/steps/schema.js';
import { criteriaIn } from '../../src/proof/recording/cases.js';
import { outlineOf, renderOutline } from '../../src/gateway/replies/outline.js';
import { replayOutcome } from '../../src/verdict/replay-outcome.js';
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
    return AgentPageSession.open(guarded, await guarded.context.newPage(), {
      checkMs,
      variables,
      redactor,
      screenshotPath,
    });
  }

  async function live(baseUrl: string, setting?: Setting) {
    const session = await open(baseUrl, setting);
    const recorder = new Recorder(session);
    const executor = new StepExecutor(session, options);
    const step = async (taken: Step) => {
      await executor.perform(taken);
      await recorder.step(taken);
    };
    return {
      session,
      recorder,
      step,
      entries: recorder.entries,
      goto: (route: string) => step({ action: 'goto', url: baseUrl + route }),
      click: async (given: string) => step({ action: 'click', target: await recorder.target(given) }),
      type: async (given: string, text: string) =>
        step({ action: 'type', target: await recorder.target(given), text: session.fill(text) }),
      check: (request: Omit<CheckRequest, 'criterion'> & { criterion?: number }) =>
        recorder.check({ criterion: 1, ...request }),
      /** The ref on the first line of a new snapshot that has this text. */
      async ref(text: string) {
        const snapshot = renderOutline(outlineOf(await session.snapshot()), Infinity);
        const ref = /\[ref=(\w+)\]/.exec(snapshot.split('\n').find((line) => line.includes(text)) ?? '')?.[1];
        if (!ref) throw new Error(`No ref for ${text} in:\n${snapshot}`);
        return ref;
      },
    };
  }

  async function again(baseUrl: string, entries: Entry[], setting?: Setting & { actionMs?: number }) {
    const session = await open(baseUrl, setting);
    const replayed = await replay(session, entries, {
      ...options,
      actionMs: setting?.actionMs ?? options.actionMs,
      screenshots: 'failed',
    });
    const resultOf = (number: number) => ({
      ...replayOutcome({ ...replayed, events: session.host.log }, number),
      checks: replayed.checks.filter(({ check }) => check.criterion === number).map(({ result }) => result),
    });
    const criteria = new Map(criteriaIn(entries).map((number) => [number, resultOf(number)]));
    const outcomes = [...criteria.values()].map(({ outcome }) => outcome);
    return { criteria, outcomes, closedCovers: replayed.closedCovers, steps: replayed.steps.map(({ text }) => text) };
  }

  return { redactor, folder, open, live, again };
}
