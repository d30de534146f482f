import { readFile } from 'node:fs/promises';
import { Server } from '@modelcontextprotocol/sdk/server/index.js';
import {
  CallToolRequestSchema,
  ListToolsRequestSchema,
  type CallToolResult,
  type Tool as ListedTool,
} from '@modelcontextprotocol/sdk/types.js';
import { AjvJsonSchemaValidator } from '@modelcontextprotocol/sdk/validation/ajv';
import type { Reply } from './tool.js';

// The SDK would otherwise build one for each server, and there is a server for each HTTP request.
const jsonSchemaValidator = new AjvJsonSchemaValidator();

/** Tells a client that waits for a call what is being done. */
export type OnProgress = (message: string) => void;

export interface McpToolset {
  tools: ListedTool[];
  call(name: string, args: unknown, onProgress: OnProgress): Promise<Reply>;
  instructions?: string;
}

/** An MCP server for these tools, to be connected to any transport. */
export function createMcpServer(toolset: McpToolset): Server {
  const server = new Server(
    { name: 'browser', version: '1' },
    { capabilities: { tools: {} }, instructions: toolset.instructions, jsonSchemaValidator },
  );
  server.setRequestHandler(ListToolsRequestSchema, () => ({ tools: toolset.tools }));
  server.setRequestHandler(CallToolRequestSchema, async ({ params }, { sendNotification }): Promise<CallToolResult> => {
    const progressToken = params._meta?.progressToken;
    let progress = 0;
    const onProgress: OnProgress = (message) => {
      if (progressToken === undefined) return;
      const notification = { progressToken, progress: ++progress, message };
      sendNotification({ method: 'notifications/progress', params: notification }).catch(() => undefined);
    };
    const { text, images = [], isError } = await toolset.call(params.name, params.arguments, onProgress);
    const content: CallToolResult['content'] = [{ type: 'text', text }];
    for (const image of images)
      content.push({ type: 'image', mimeType: 'image/jpeg', data: await readFile(image, 'base64') });
    return { content, isError };
  });
  return server;
}
