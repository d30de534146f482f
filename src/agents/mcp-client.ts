import { EventEmitter, once } from 'node:events';
import { StdioServerTransport } from '@modelcontextprotocol/sdk/server/stdio.js';
import { createMcpServer, type OnProgress } from '../gateway/mcp-server.js';
import type { Reply } from '../gateway/tool.js';
import { listingOf, toolsFor } from '../gateway/toolset.js';
import type { Project } from '../project/project.js';
import type { Ticket } from '../project/tickets/ticket.js';
import type { Fault } from '../verdict/evidence.js';
import type { Agent, Briefing } from './agent.js';
import { instructions } from './prompts.js';

/** Under the minute after which most clients give up on a call. */
const PATIENCE_MS = 50_000;
const TICKET_TOOL = {
  name: 'qa_ticket',
  description: 'Call this first, and after each qa_finish. Gives results, and the next ticket with its open page.',
  inputSchema: { type: 'object' as const },
};

/** Lets any MCP client be the agent of a run's tickets, one after another. Nothing starts until it asks. */
export class McpClient {
  private readonly changes = new EventEmitter();
  private briefing: Briefing | undefined;
  /** The briefing that the client has read, if it has read any. */
  private briefed: Briefing | undefined;
  /** It has asked for a ticket, and none has begun since. */
  private isAsking = false;
  private isTicketUnderWay = false;
  private ticketsLeft: number;
  private status = 'Signing in';
  /** Results that it has yet to read. */
  private readonly unread: string[] = [];
  private outcome: string | undefined;

  constructor(
    private readonly project: Project,
    private readonly tickets: Ticket[],
    private readonly gone: AbortSignal,
  ) {
    this.ticketsLeft = tickets.length;
  }

  /** Serves the client on stdin and stdout. */
  connect(): Promise<void> {
    const { project, tickets } = this;
    const tools = tickets.flatMap((ticket) =>
      toolsFor({
        criteria: ticket.criteria,
        allowEvaluate: project.config.guard.evaluate,
        roles: ticket.roles,
        readsMail: project.config.mail !== undefined,
      }),
    );
    const server = createMcpServer({
      instructions: 'A guarded browser for testing tickets. Call qa_ticket first.',
      tools: [TICKET_TOOL, ...new Map(tools.map((tool) => [tool.name, listingOf(tool)])).values()],
      call: (name, args, onProgress) => this.call(name, args, onProgress),
    });
    return server.connect(new StdioServerTransport());
  }

  /** Waits until the client asks for a ticket. False: it has left, or `stop` came first. */
  async asks(stop = this.gone): Promise<boolean> {
    const ended = AbortSignal.any([this.gone, stop]);
    await this.until(() => this.isAsking, ended);
    return !ended.aborted;
  }

  /** As `asks`, for a ticket that then begins. */
  async takesTicket(stop: AbortSignal): Promise<boolean> {
    const takes = await this.asks(stop);
    [this.isAsking, this.isTicketUnderWay] = [false, takes];
    return takes;
  }

  readonly agent: Agent = async (briefing): Promise<Fault | undefined> => {
    const { gateway } = briefing;
    this.briefing = briefing;
    this.changes.emit('change');
    const ended = AbortSignal.any([briefing.signal, gateway.exhausted, this.gone]);
    await Promise.race([gateway.concluded, this.until(() => false, ended)]);
    if (this.briefing === briefing) this.briefing = undefined;
    if (gateway.evidence.conclusion) return undefined;
    if (this.gone.aborted) return { cause: 'no-verdict', message: 'The MCP client left without a verdict.' };
    return { cause: 'timeout', message: String(gateway.exhausted.reason) };
  };

  /** Says what the run is busy with. */
  report(status: string): void {
    this.status = status;
    this.changes.emit('status', status);
  }

  endTicket(result: string): void {
    this.unread.push(result);
    [this.isTicketUnderWay, this.ticketsLeft] = [false, this.ticketsLeft - 1];
    this.changes.emit('change');
  }

  endRun(outcome: string): void {
    this.outcome = outcome;
    this.changes.emit('change');
  }

  private async call(name: string, args: unknown, onProgress: OnProgress): Promise<Reply> {
    if (name === TICKET_TOOL.name) return { text: await this.nextTicket(onProgress) };
    const { briefing } = this;
    if (!briefing || briefing !== this.briefed) {
      const why = briefing ? 'A new browser is open, for a new attempt.' : (this.outcome ?? 'No ticket is open.');
      return { text: `${why} Call qa_ticket.`, isError: true };
    }
    const reply = await briefing.gateway.call(name, args);
    if (!briefing.gateway.evidence.conclusion) return reply;
    if (this.briefing === briefing) this.briefing = undefined;

    const isBetweenTickets = (): boolean => !this.isTicketUnderWay && this.ticketsLeft > 0;
    await this.waitFor(isBetweenTickets, onProgress);
    let next = this.outcome ?? `${this.status}. It stops if you leave, so call qa_ticket for the result.`;
    if (isBetweenTickets() && !this.outcome) next = 'Call qa_ticket for the next ticket.';
    if (this.briefing) next = 'The ticket needs another attempt, in a new browser. Call qa_ticket.';
    return { text: [reply.text, ...this.unread.splice(0), next].join('\n') };
  }

  private async nextTicket(onProgress: OnProgress): Promise<string> {
    if (!this.isTicketUnderWay) this.isAsking = true;
    this.changes.emit('change');
    // A ticket may end with no need of the client, as when its setup fails or only its replay was left.
    const hasEnded = (): boolean => !this.isAsking && !this.isTicketUnderWay;
    await this.waitFor(() => hasEnded() && this.ticketsLeft > 0, onProgress);
    const { briefing, briefed } = this;
    const unread = this.unread.splice(0);
    if (!briefing) {
      const next = hasEnded() ? 'Call qa_ticket for the next ticket.' : `${this.status}. Call qa_ticket again.`;
      return [...unread, this.outcome ?? next].join('\n');
    }
    this.briefed = briefing;
    // A client that asks twice for one ticket may have lost the rules too.
    const rules =
      !briefed || briefed === briefing ? instructions(this.project.root, false) : 'The rules are as before.';
    return [...unread, rules, briefing.prompt].join('\n');
  }

  /** Waits for a browser to open, the run to end or `isDone`, for as long as a client will. */
  private async waitFor(isDone: () => boolean, onProgress: OnProgress): Promise<void> {
    this.changes.on('status', onProgress);
    const isOver = (): boolean => this.briefing !== undefined || this.outcome !== undefined || isDone();
    await this.until(isOver, AbortSignal.timeout(PATIENCE_MS));
    this.changes.off('status', onProgress);
  }

  private async until(isDone: () => boolean, signal: AbortSignal): Promise<void> {
    while (!isDone() && !signal.aborted) await once(this.changes, 'change', { signal }).catch(() => undefined);
  }
}
