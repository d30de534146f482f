import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StdioClientTransport } from '@modelcontextprotocol/sdk/client/stdio.js';
import { onTestFinished } from 'vitest';
import { QA } from './cli.js';

/** Starts `qa mcp` in a project, and gives a function that calls its tools. Its `pid` is the server's. */
export async function connect(project: { root: string; env: object }, args: string[] = [], progress: unknown[] = []) {
  const client = new Client({ name: 'test', version: '1' });
  const env = { ...(process.env as Record<string, string>), ...project.env };
  const command = { command: process.execPath, args: [QA, 'mcp', ...args], cwd: project.root, env };
  const transport = new StdioClientTransport({ ...command, stderr: 'ignore' });
  await client.connect(transport);
  onTestFinished(() => client.close());
  await client.listTools();
  async function call(name: string, input = {}): Promise<string> {
    const onprogress = ({ message }: { message?: string }) => progress.push(message);
    const { content } = await client.callTool({ name, arguments: input }, undefined, { onprogress });
    const { text } = (content as { text: string }[])[0]!;
    return text.includes('is under way') ? call('qa_ticket') : text;
  }
  return Object.assign(call, { pid: transport.pid! });
}
