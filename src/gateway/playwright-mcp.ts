import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { InMemoryTransport } from '@modelcontextprotocol/sdk/inMemory.js';
import type { CallToolResult } from '@modelcontextprotocol/sdk/types.js';
import { createConnection } from '@playwright/mcp';
import type { BrowserContext } from 'playwright';
import { onTrace } from '../browser/off-trace.js';

type TheirContext = Awaited<ReturnType<NonNullable<Parameters<typeof createConnection>[1]>>>;

// The server saves console output and downloads as they are, tokens included. Nothing can be made under this path.
const NOWHERE = '/dev/null/playwright-mcp';
const CALL_LIMIT_MS = 600_000;

/** The real Playwright MCP server, in this process, on one job's context. */
export class PlaywrightMcp {
  private constructor(private readonly client: Client) {}

  static async connect(
    context: BrowserContext,
    timeouts: { actionMs: number; navigationMs: number },
  ): Promise<PlaywrightMcp> {
    // Each connection listens on the process until it is closed.
    process.setMaxListeners(0);
    const server = await createConnection(
      {
        outputDir: NOWHERE,
        snapshot: { mode: 'none' },
        codegen: 'none',
        webmcp: false,
        // The gateway has already matched uploads against the ticket's list, and passes on no other path.
        allowUnrestrictedFileAccess: true,
        timeouts: { action: timeouts.actionMs, navigation: timeouts.navigationMs, settle: 0 },
      },
      () => Promise.resolve(context as unknown as TheirContext),
    );
    const [ours, theirs] = InMemoryTransport.createLinkedPair();
    const client = new Client({ name: 'qa-fanout', version: '1' });
    await server.connect(theirs);
    await client.connect(ours);
    return new PlaywrightMcp(client);
  }

  /** Calls a tool and gives its reply's sections by heading. Throws what the tool reports as an error. */
  async call(name: string, args: Record<string, unknown>): Promise<Map<string, string>> {
    const result = (await onTrace(() =>
      this.client.callTool({ name, arguments: args }, undefined, { timeout: CALL_LIMIT_MS }),
    )) as CallToolResult;
    const text = result.content.map((part) => (part.type === 'text' ? part.text : '')).join('\n');
    const sections = new Map(
      text.split(/^### /m).map((section) => {
        const [heading = '', ...lines] = section.split('\n');
        return [heading, lines.join('\n').trim()];
      }),
    );
    if (result.isError) throw new Error(sections.get('Error') ?? text);
    return sections;
  }

  close(): Promise<void> {
    return this.client.close();
  }
}
