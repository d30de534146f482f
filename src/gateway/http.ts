import { randomBytes, timingSafeEqual } from 'node:crypto';
import { once } from 'node:events';
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { StreamableHTTPServerTransport } from '@modelcontextprotocol/sdk/server/streamableHttp.js';
import type { Gateway } from './gateway.js';
import { createMcpServer } from './mcp-server.js';
import { listingOf } from './toolset.js';

export interface Endpoint {
  url: string;
  token: string;
  close(): void;
}

/** Serves one job's gateway on a loopback port of its own, to the holder of a token made for it. */
export async function serveOverHttp(gateway: Gateway): Promise<Endpoint> {
  const token = randomBytes(32).toString('base64url');
  const expected = Buffer.from(`Bearer ${token}`);

  async function answer(request: IncomingMessage, response: ServerResponse): Promise<void> {
    const given = Buffer.from(request.headers.authorization ?? '');
    if (given.length !== expected.length || !timingSafeEqual(given, expected))
      return void response.writeHead(401).end();
    if (request.method !== 'POST') return void response.writeHead(405, { allow: 'POST' }).end();
    // No MCP session: the state is the gateway's, so a later turn's new Codex process carries straight on.
    const server = createMcpServer({
      tools: gateway.tools.map(listingOf),
      call: (name, args) => gateway.call(name, args),
    });
    const transport = new StreamableHTTPServerTransport({ sessionIdGenerator: undefined, enableJsonResponse: true });
    response.on('close', () => void server.close());
    await server.connect(transport);
    await transport.handleRequest(request, response);
  }

  const http = createServer({ keepAliveTimeout: 0 }, (request, response) => {
    answer(request, response).catch(() => response.destroy());
  });
  await once(http.listen(0, '127.0.0.1'), 'listening');
  return {
    url: `http://127.0.0.1:${(http.address() as AddressInfo).port}/mcp`,
    token,
    close() {
      http.close();
      http.closeAllConnections();
    },
  };
}
