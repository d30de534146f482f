import * as z from 'zod';

const failure = z.object({ message: z.string() });

const itemSchema = z.discriminatedUnion('type', [
  z.object({ type: z.literal('agent_message'), text: z.string() }),
  z.object({ type: z.literal('reasoning'), text: z.string() }),
  z.object({
    type: z.literal('command_execution'),
    command: z.string(),
    aggregated_output: z.string(),
    exit_code: z.number().nullish(),
    status: z.string(),
  }),
  z.object({
    type: z.literal('mcp_tool_call'),
    server: z.string(),
    tool: z.string(),
    arguments: z.unknown(),
    result: z.object({ content: z.array(z.object({ type: z.string(), text: z.string().optional() })) }).nullish(),
    error: failure.nullish(),
    status: z.string(),
  }),
  z.object({
    type: z.literal('file_change'),
    changes: z.array(z.object({ path: z.string(), kind: z.string() })),
    status: z.string(),
  }),
  failure.extend({ type: z.literal('error') }),
]);

const eventSchema = z.discriminatedUnion('type', [
  z.object({ type: z.literal('thread.started'), thread_id: z.string() }),
  z.object({ type: z.literal('turn.started') }),
  z.object({ type: z.literal('item.started'), item: itemSchema }),
  z.object({ type: z.literal('item.completed'), item: itemSchema }),
  z.object({
    type: z.literal('turn.completed'),
    /** Of the whole thread, not of this turn. */
    usage: z.object({ input_tokens: z.number(), cached_input_tokens: z.number(), output_tokens: z.number() }),
  }),
  z.object({ type: z.literal('turn.failed'), error: failure }),
  /** Not terminal: Codex reports each reconnection this way. */
  failure.extend({ type: z.literal('error') }),
]);

export type CodexItem = z.infer<typeof itemSchema>;
/** A line of `codex exec --json`. Kinds that nothing here acts on, such as web searches, read as `other`. */
export type CodexEvent = z.infer<typeof eventSchema> | { type: 'other' };

export function toEvent(json: unknown): CodexEvent {
  return eventSchema.safeParse(json).data ?? { type: 'other' };
}

export function isProgress(event: CodexEvent): boolean {
  return event.type !== 'error' && !('item' in event && event.item.type === 'error');
}
