import type { CallToolResult } from '@modelcontextprotocol/sdk/types.js';
import type { createConnection } from '@playwright/mcp';
import type { Page } from 'playwright';
import { onTrace } from '../browser/trace/off-trace.js';

type TheirContext = Awaited<ReturnType<NonNullable<Parameters<typeof createConnection>[1]>>>;

// The server saves console output and downloads as they are, tokens included. Nothing can be made under this path.
const NOWHERE = '/dev/null/playwright-mcp';
const CALL_LIMIT_MS = 600_000;

/**
 * Calls a tool of the real Playwright MCP server, in this process, on one tab, and gives its result. The server lives
 * for that call alone: it would otherwise keep its own account of dialogs and tabs, beside the session's.
 */
export async function callPlaywrightMcp(
  page: Page,
  name: string,
  args: Record<string, unknown>,
): Promise<string | undefined> {
  const [playwrightMcp, { Client }, { InMemoryTransport }] = await Promise.all([
    import('@playwright/mcp'),
    import('@modelcontextprotocol/sdk/client/index.js'),
    import('@modelcontextprotocol/sdk/inMemory.js'),
  ]);
  const server = await playwrightMcp.createConnection(
    { outputDir: NOWHERE, snapshot: { mode: 'none' }, codegen: 'none', webmcp: false, timeouts: { settle: 0 } },
    () => Promise.resolve(page.context() as unknown as TheirContext),
  );
  const [ours, theirs] = InMemoryTransport.createLinkedPair();
  const client = new Client({ name: 'qa-fanout', version: '1' });
  async function call(tool: string, input: Record<string, unknown>): Promise<string | undefined> {
    const result = (await onTrace(() =>
      client.callTool({ name: tool, arguments: input }, undefined, { timeout: CALL_LIMIT_MS }),
    )) as CallToolResult;
    const text = result.content.map((part) => (part.type === 'text' ? part.text : '')).join('\n');
    const section = (heading: string): string | undefined =>
      text
        .split(/^### /m)
        .find((one) => one.startsWith(`${heading}\n`))
        ?.slice(heading.length)
        .trim();
    if (result.isError) throw new Error(section('Error') ?? text);
    return section('Result');
  }
  await server.connect(theirs);
  await client.connect(ours);
  try {
    // The server knows no tab until it has listed them.
    await call('browser_tabs', { action: 'list' });
    await call('browser_tabs', { action: 'select', index: page.context().pages().indexOf(page) });
    return await call(name, args);
  } finally {
    await client.close();
  }
}
