import type { Tool as ListedTool } from '@modelcontextprotocol/sdk/types.js';
import * as z from 'zod';
import { cached } from '../cached.js';
import type { Assignment } from './tool-context.js';
import type { Tool } from './tool.js';
import { inspectTool } from './tools/inspect.js';
import { navigationTools } from './tools/navigation.js';
import { pointingTools } from './tools/pointing.js';
import { provingTools } from './tools/proving.js';
import { evaluateTool, readingTools } from './tools/reading.js';
import { readTool } from './tools/remembering.js';
import { typingTools } from './tools/typing.js';
import { mailTool } from './tools/mail.js';
import { switchRoleTool } from './tools/roles.js';
import { simulateTool } from './tools/simulate.js';

const listings = new WeakMap<Tool, ListedTool>();

/** The only tools that an agent can reach. Whatever else Playwright MCP offers is never passed on. */
export function toolsFor({
  criteria,
  allowEvaluate,
  roles = [],
  readsMail,
}: Pick<Assignment, 'criteria' | 'allowEvaluate' | 'roles' | 'readsMail'>): Tool[] {
  return [
    ...navigationTools,
    ...pointingTools,
    ...typingTools,
    ...readingTools,
    inspectTool,
    simulateTool,
    ...(roles.length > 1 ? [switchRoleTool] : []),
    ...(readsMail ? [mailTool] : []),
    ...(criteria.length > 0 ? [readTool, ...provingTools] : []),
    ...(allowEvaluate ? [evaluateTool] : []),
  ];
}

/** A tool as MCP lists it. Bounds are left out: every model request pays for them, and a call is validated anyway. */
export function listingOf(tool: Tool): ListedTool {
  return cached(listings, tool, () => {
    const { $schema: _, ...inputSchema } = z.toJSONSchema(tool.input, {
      io: 'input',
      override({ jsonSchema }) {
        for (const bound of ['minimum', 'maximum', 'exclusiveMinimum', 'minLength', 'maxLength', 'maxItems'])
          delete jsonSchema[bound];
      },
    });
    return { name: tool.name, description: tool.description, inputSchema: inputSchema as ListedTool['inputSchema'] };
  });
}
