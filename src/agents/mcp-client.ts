import { once } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import { StdioServerTransport } from '@modelcontextprotocol/sdk/server/stdio.js';
import { createMcpServer, type McpToolset } from '../gateway/mcp-server.js';
import type { Reply } from '../gateway/tool.js';
import { listingOf, toolsFor } from '../gateway/toolset.js';
import type { Project } from '../project/project.js';
import type { Ticket } from '../project/tickets/ticket.js';
import type { Agent, Briefing } from './agent.js';
import { instructions } from './prompts.js';
import type { Fault } from '../verdict/evidence.js';

/** Under the minute after which most clients give up on a call. */
const PATIENCE_MS = 50_000;
const TICKET_TOOL = {
  name: 'qa_ticket',
  description: 'Call this first. Gives the rules, the ticket to test and the open page; after qa_finish, the result.',
  inputSchema: { type: 'object' as const },
};

/** Lets any MCP client be a ticket's first agent. Its tools can be listed at once; calls wait for the browser. */
export class McpClient {
  private readonly toolset: McpToolset;
  private readonly changes = new EventTarget();
  private briefing: Briefing | undefined;
  private briefed = false;
  private attempts = 0;
  private outcome: string | undefined;

  constructor(
    private readonly project: Project,
    ticket: Ticket,
    private readonly gone: AbortSignal,
  ) {
    const tools = toolsFor({ criteria: ticket.criteria, allowEvaluate: project.config.guard.evaluate });
    this.toolset = {
      instructions: `A guarded browser for testing the ticket ${ticket.id}. Call qa_ticket first.`,
      tools: [TICKET_TOOL, ...tools.map(listingOf)],
      call: (name, args) => this.call(name, args),
    };
  }

  readonly agent: Agent = async (briefing): Promise<Fault | undefined> => {
    const { gateway } = briefing;
    Object.assign(this, { briefing, briefed: ++this.attempts === 1 });
    this.changes.dispatchEvent(new Event('change'));
    const ended = AbortSignal.any([briefing.signal, gateway.exhausted, this.gone]);
    await new Promise<void>((resolve) => {
      void gateway.concluded.then(resolve);
      ended.addEventListener('abort', () => resolve());
      if (ended.aborted) resolve();
    });
    this.briefing = undefined;
    if (gateway.evidence.conclusion) return undefined;
    if (this.gone.aborted) return { cause: 'no-verdict', message: 'The MCP client left without a verdict.' };
    return { cause: 'timeout', message: String(gateway.exhausted.reason) };
  };

  /** Serves the client on stdin and stdout. */
  connect(): Promise<void> {
    return createMcpServer(this.toolset).connect(new StdioServerTransport());
  }

  /** Tells the client how the run ended. */
  end(outcome: string): void {
    this.outcome = outcome;
    this.changes.dispatchEvent(new Event('change'));
  }

  private async call(name: string, args: unknown): Promise<Reply> {
    const briefing = await this.nextBriefing();
    if (!briefing)
      return {
        text: this.outcome ?? 'Signing in or re-verifying is still under way. Call qa_ticket again.',
        isError: name !== TICKET_TOOL.name,
      };
    if (name === TICKET_TOOL.name) {
      this.briefed = true;
      return { text: `${instructions(this.project.root, false)}\n${briefing.prompt}` };
    }
    if (!this.briefed)
      return { text: 'The attempt was void, and a new browser is open. Start again with qa_ticket.', isError: true };

    const reply = await briefing.gateway.call(name, args);
    if (!briefing.gateway.evidence.conclusion) return reply;
    if (this.briefing === briefing) this.briefing = undefined;
    if (await this.nextBriefing())
      return { text: 'The login had ended, so this attempt is void. Start again with qa_ticket.', isError: true };
    return { text: `${reply.text}\n${this.outcome ?? 'Re-verifying is under way. Call qa_ticket for the result.'}` };
  }

  private async nextBriefing(): Promise<Briefing | undefined> {
    if (!this.briefing && this.outcome === undefined) {
      await Promise.race([once(this.changes, 'change'), sleep(PATIENCE_MS, undefined, { ref: false })]);
    }
    return this.briefing;
  }
}
