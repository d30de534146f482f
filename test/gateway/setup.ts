import path from 'node:path';
import { onTestFinished } from 'vitest';
import type { Assignment } from '../../src/gateway/tool-context.js';
import { Gateway } from '../../src/gateway/gateway.js';
import { AgentPageSession } from '../../src/proof/session/agent-page-session.js';
import { serve, useBrowser } from '../support/browser.js';
import { scratch } from '../support/scratch.js';

export const refOf = (text: string, pattern: RegExp) =>
  /\[ref=(\w+)\]/.exec(text.split('\n').find((line) => pattern.test(line))!)![1]!;

/** One browser for a test file. `sit` opens a gateway on a site of the given pages, at `/`. */
export function useGateway() {
  const { open, redactor } = useBrowser();
  async function sit(routes: Parameters<typeof serve>[0], more: Partial<Assignment> = {}) {
    const site = await serve(routes);
    const { guarded, page } = await open(site.url);
    const root = scratch({ 'logo.txt': 'logo', 'private.txt': 'private' });
    let shots = 0;
    const screenshotPath = () => path.join(root, `${++shots}.jpg`);
    const session = await AgentPageSession.open(guarded, page, {
      checkMs: 600,
      variables: {},
      redactor,
      screenshotPath,
    });
    const timeouts = { actionMs: 20_000, navigationMs: 30_000, checkMs: 600 };
    const assignment = {
      criteria: ['It works.'],
      variables: {},
      uploads: [],
      root,
      allowEvaluate: false,
      maxToolCalls: 100,
      timeouts,
      ...more,
    };
    const gateway = new Gateway({ guarded, session, redactor, assignment });
    onTestFinished(() => gateway.close());
    const call = async (tool: string, args: object = {}) => (await gateway.call(tool, args)).text;
    const finish = (verdict: string, claim = {}, rest = {}) =>
      call('qa_finish', { summary: '', criteria: [{ criterion: 1, verdict, note: 'A note.', ...claim }], ...rest });
    const check = (kind: string, rest: object) => call('qa_check', { criterion: 1, kind, ...rest });
    return { site, gateway, call, check, finish, first: await call('browser_navigate', { url: '/' }) };
  }
  return { sit, redactor };
}
