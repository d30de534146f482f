import { onTestFinished } from 'vitest';
import type { Guarded } from '../../src/browser/guarded.js';
import { Gateway } from '../../src/gateway/gateway.js';
import type { Entry } from '../../src/proof/recording/entry.js';
import { bench } from '../proof/bench.js';

/** One browser for a test file, in which an agent calls the tools and what it did is replayed. */
export function useAgent() {
  const { open, again, redactor, folder } = bench();
  async function agentAt(baseUrl: string, setting: Parameters<typeof open>[1] & { actionMs?: number } = {}) {
    const session = await open(baseUrl, setting);
    const assignment = {
      criteria: ['It works.', 'So does this.'],
      variables: {},
      uploads: [],
      root: folder,
      allowEvaluate: false,
      maxToolCalls: 100,
      timeouts: { actionMs: setting.actionMs ?? 10_000, navigationMs: 60_000, checkMs: session.options.checkMs },
    };
    const gateway = new Gateway({ guarded: session.host as Guarded, session, redactor, assignment });
    onTestFinished(() => gateway.close());
    const call = async (tool: string, args: object = {}) => (await gateway.call(tool, args)).text;
    const check = (args: object) => call('qa_check', { criterion: 1, ...args });
    return { session, call, check, entries: gateway.evidence.entries as Entry[], evidence: gateway.evidence };
  }
  return { agentAt, again, redactor };
}
