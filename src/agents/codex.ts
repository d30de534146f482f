import path from 'node:path';
import { secretVariables } from '../auth/logins.js';
import { awakeNow } from '../awake-clock.js';
import { checkCodex, findCodex, codexHome } from '../codex/binary.js';
import { runsScripts } from '../codex/models.js';
import { usageOnFile } from '../codex/usage.js';
import { EnvironmentError } from '../errors.js';
import { createJob, type ToolsOnlySpec } from '../jobs/create.js';
import type { Job } from '../jobs/job.js';
import { emptyDir } from '../jobs/store/store.js';
import type { TurnResult } from '../jobs/turn/conclude.js';
import { runTurn } from '../jobs/turn/turn.js';
import type { Project } from '../project/project.js';
import type { Cause } from '../record/schema.js';
import { NO_USAGE } from '../record/totals.js';
import type { Briefing } from './agent.js';
import { followUpPrompt, instructions } from './prompts.js';
import type { Fault } from '../verdict/evidence.js';

/** How long an agent may go on after its verdicts were accepted. */
const CLOSING_MS = 60_000;
const METER_MS = 3000;

const CAUSES: Record<TurnResult['ending'], Cause> = {
  completed: 'no-verdict',
  stopped: 'stopped',
  stalled: 'timeout',
  silent: 'timeout',
  timeout: 'timeout',
  crashed: 'codex',
  failed: 'model',
};

/** What every job that a project's config starts has in common. */
export function jobSpecOf({ root, config }: Project): Omit<ToolsOnlySpec, 'intent' | 'instructions'> {
  const { model, effort, config: overrides, codex: named } = config.agent;
  const codex = named?.includes('/') ? path.resolve(root, named) : named;
  return { profile: 'tools-only', cwd: emptyDir(), model, effort, config: overrides, codex };
}

/** Asks Codex now what the first job would have to wait for. The job itself reports what is wrong. */
export async function prepareCodex(project: Project): Promise<void> {
  const { model, config } = project.config.agent;
  const ask = async (): Promise<unknown> => {
    const binary = findCodex(jobSpecOf(project).codex);
    return Promise.all([checkCodex(binary), runsScripts(model, binary, config)]);
  };
  await ask().catch(() => undefined);
}

/** Runs a Codex job that has no tool but the gateway. One that ends without a verdict gets one more turn. */
export async function codexAgent(briefing: Briefing): Promise<Fault | undefined> {
  const { project, runId, ticket, task, gateway, prompt, model, effort, redactor, signal } = briefing;
  const { root, config } = project;
  const { serveOverHttp } = await import('../gateway/http.js');
  const endpoint = await serveOverHttp(gateway);
  let meter: NodeJS.Timeout | undefined;
  try {
    const spec = jobSpecOf(project);
    const job = await createJob({
      ...spec,
      intent: redactor.redact(`${task}: ${ticket.title}`),
      model,
      effort,
      parent: `run:${runId}`,
      instructions: instructions(root, await runsScripts(model, findCodex(spec.codex), config.agent.config)),
    });
    const count = (usage: Job['usage'] | undefined): void => usage && briefing.onJob({ jobId: job.shortId, usage });
    count(NO_USAGE);
    let threadId: string | undefined;
    meter = setInterval(() => count(threadId ? usageOnFile(codexHome(), threadId) : undefined), METER_MS);

    const stop = new AbortController();
    const concluded = (): boolean => gateway.evidence.conclusion !== undefined;
    void gateway.concluded.then(() => setTimeout(() => stop.abort(), CLOSING_MS).unref());
    gateway.exhausted.addEventListener('abort', () => {
      if (!concluded()) stop.abort();
    });
    const deadline = awakeNow() + gateway.limits.seconds * 1000;
    const take = async (text: string): Promise<TurnResult> => {
      const turn = await runTurn(job, text, {
        signal: AbortSignal.any([signal, stop.signal]),
        browser: endpoint,
        idleTimeoutMs: config.timeouts.idle * 1000,
        timeoutMs: Math.max(deadline - awakeNow(), 1),
        withhold: secretVariables(config),
        redact: (stored) => redactor.redact(stored),
        onEvent(event) {
          if (event.type === 'thread.started') threadId = event.thread_id;
        },
      });
      count(job.usage);
      return turn;
    };

    let turn = await take(prompt);
    if (turn.ending === 'completed' && !concluded())
      turn = await take(redactor.redact(followUpPrompt(root, ticket, gateway.asked)));
    if (concluded()) return undefined;
    if (turn.fault) throw new EnvironmentError(`Codex cannot run: ${turn.reason}`, turn.fault.remedy);
    if (gateway.exhausted.aborted) return { cause: 'timeout', message: String(gateway.exhausted.reason) };
    const message =
      turn.ending === 'completed'
        ? 'The agent ended without an accepted verdict, even after a reminder.'
        : `The job ended without a verdict (${turn.ending}): ${turn.reason}`;
    return { cause: CAUSES[turn.ending], message };
  } finally {
    clearInterval(meter);
    endpoint.close();
  }
}
