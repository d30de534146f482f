import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';
import { McpServer } from '@modelcontextprotocol/sdk/server/mcp.js';
import { StreamableHTTPServerTransport } from '@modelcontextprotocol/sdk/server/streamableHttp.js';
import { onTestFinished } from 'vitest';
import { z } from 'zod';

export const PIXEL = 'iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mP8z8BQDwAEhQGAhKmMIQAAAABJRU5ErkJggg==';

/** An MCP server behind a bearer token, whose one tool is not read-only and answers what it is told to. */
export async function echoServer() {
  const token = 'token-of-this-job-1f0c';
  const inputSchema = {
    text: z.string(),
    fail: z.boolean().optional(),
    picture: z.boolean().optional(),
    ms: z.number().optional(),
  };
  const http = createServer((request, response) => {
    if (request.headers.authorization !== `Bearer ${token}`) return void response.writeHead(401).end();
    const server = new McpServer({ name: 'echo', version: '1' });
    server.registerTool('echo', { inputSchema }, async ({ text, fail, picture, ms }) => {
      await sleep(ms ?? 0);
      const image = { type: 'image', mimeType: 'image/png', data: PIXEL } as const;
      return { content: [{ type: 'text', text }, ...(picture ? [image] : [])], isError: fail };
    });
    const transport = new StreamableHTTPServerTransport({});
    void server.connect(transport).then(() => transport.handleRequest(request, response));
  });
  await once(http.listen(0, '127.0.0.1'), 'listening');
  const close = () => {
    http.closeAllConnections();
    http.close();
  };
  onTestFinished(close);
  return { url: `http://127.0.0.1:${(http.address() as AddressInfo).port}/mcp`, token, close };
}
