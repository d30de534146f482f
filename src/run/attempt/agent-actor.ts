import type { Agent } from '../../agents/agent.js';
import { codexAgent } from '../../agents/codex.js';
import { ticketPrompt } from '../../agents/prompts.js';
import { limitsFor } from '../../gateway/budget.js';
import { QaError } from '../../errors.js';
import type { AgentPlan } from '../../verdict/evidence.js';
import type { TicketRun } from '../ticket/ticket-run.js';
import type { Actor } from './actor.js';

/** Where another client is the first agent, Codex is only asked for a second opinion, and the run can do without. */
const codexIfThere: Agent = (briefing) =>
  codexAgent(briefing).catch((error: unknown) => {
    if (error instanceof QaError) return { cause: 'model', message: error.message };
    throw error;
  });

/** Has an agent test some criteria in a fresh thread. The second agent is told nothing of the first. */
export function agentActor(ticketRun: TicketRun, { kind, criteria: asked, recorded }: AgentPlan): Actor {
  const { runContext, ticket } = ticketRun;
  const { project, runId, redactor, settings } = runContext;
  const { root, config } = project;
  const { client } = settings;
  const agent = client ? (kind === client.as ? client.agent : codexIfThere) : codexAgent;
  const model = (kind === 'second' && config.agent.secondModel) || config.agent.model;
  const effort = kind === 'agent' ? config.agent.effort : config.agent.secondEffort;

  const limits = limitsFor(asked.length, { calls: config.agent.maxToolCalls, seconds: config.timeouts.job });

  return async ({ task, guarded, session, variables, signal }) => {
    // Loaded here, so that a run of recordings never pays for it.
    const { Gateway } = await import('../../gateway/gateway.js');
    const gateway = new Gateway({
      guarded,
      session,
      redactor,
      onCall: (tool) => runContext.emit({ type: 'action', id: ticket.id, action: tool }),
      assignment: {
        criteria: ticket.criteria,
        ticketText: [ticket.title, ticket.description, ...ticket.criteria, ...ticket.changes].join('\n'),
        asked,
        variables,
        uploads: ticket.uploads,
        root,
        allowEvaluate: config.guard.evaluate,
        roles: ticket.roles,
        readsMail: config.mail !== undefined,
        credential: ticketRun.credential,
        maxToolCalls: limits.calls,
        // Another client goes at its own pace, and may have a person behind it.
        maxSeconds: agent === client?.agent ? undefined : limits.seconds,
        timeouts: runContext.timeouts,
      },
    });
    const { evidence } = gateway;
    try {
      const page = await gateway.open(ticket.url ?? config.baseUrl);
      const prompt = redactor.redact(
        ticketPrompt(root, ticket, { asked, variables, page, recorded, limits: gateway.limits }),
      );
      const onJob = ticketRun.noteJob.bind(ticketRun, task);
      const ended = agent({ project, runId, ticket, task, gateway, prompt, model, effort, redactor, signal, onJob });
      ticketRun.closing.push(Promise.allSettled([ended]));
      // Once the verdicts are in, verifying them need not wait for the agent's closing words.
      const ending = await Promise.race([ended, gateway.concluded]);
      const fault = ending?.cause === 'timeout' && gateway.keepFinished(ending) ? undefined : ending;
      const wantsLastLook = !evidence.conclusion && !signal.aborted && !gateway.exhausted.aborted;
      const lastLook = wantsLastLook ? await session.screenshot() : undefined;
      for (const stack of evidence.bugs) ticketRun.warn(`qa-fanout has a bug, which a tool call ran into: ${stack}`);
      const { entries, steps, checks, setbacks, conclusion, scripted } = evidence;
      const screenshots = [...evidence.screenshots, ...(lastLook ? [lastLook] : [])];
      return { entries, steps, checks, setbacks, conclusion, scripted, screenshots, fault: fault ?? undefined };
    } finally {
      gateway.close();
    }
  };
}
