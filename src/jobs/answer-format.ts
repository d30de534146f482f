import * as z from 'zod';
import { parseJson } from '../or-undefined.js';

/** A schema for a turn's last message, and the reader of that message. */
interface AnswerFormat<Answer> {
  outputSchema: object;
  read: (message?: string) => Answer | undefined;
}

/** Codex passes the schema on to the model, but does not check the answer against it. */
export function answerFormat<Answer>(schema: z.ZodType<Answer>): AnswerFormat<Answer> {
  const { $schema: _dialect, ...outputSchema } = z.toJSONSchema(schema);
  return { outputSchema, read: (message) => schema.safeParse(parseJson(message)).data };
}
