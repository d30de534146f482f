import type * as z from 'zod';
import type { ToolContext } from './tool-context.js';

export interface Reply {
  text: string;
  isError?: boolean;
  /** The paths of JPEGs to show with the text. */
  images?: string[];
}

export interface Tool<Input extends z.ZodType = z.ZodType> {
  name: string;
  description: string;
  input: Input;
  /** Whether it works while a native dialog blocks the page. */
  duringDialog?: boolean;
  /** It calls other tools, each of which has its own time limit. */
  takesSteps?: boolean;
  handle(context: ToolContext, input: z.output<Input>): Promise<Reply>;
}

export function defineTool<Input extends z.ZodType>(tool: Tool<Input>): Tool {
  return tool;
}
