import * as z from 'zod';
import { aimSource } from '../../proof/rules/aim.js';
import { sourceRequestSchema } from '../../proof/rules/source.js';
import { describeReading } from '../../proof/rules/wording.js';
import { takeStep } from '../act.js';
import { defineTool } from '../tool.js';

export const readTool = defineTool({
  name: 'qa_read',
  description:
    'Remember what target shows now, for rule checks and as {{name}}; replays read it anew. as: text (default)|number|date|duration|count|width|height|left|top|style:<property>|attribute:<name>|ms (from the last action until it changed). all: a list, of a selector or a list/table ref. column: a header. after: words before the value.',
  input: z.object({ name: z.string(), ...sourceRequestSchema.shape }),
  async handle(context, { name, ...request }) {
    const { session, redactor } = context;
    await takeStep(context, { action: 'read', ...(await session.ask(aimSource(session, name, request))) });
    return { text: `${name} = ${describeReading(session.remembered.get(name)!, (text) => redactor.redact(text))}` };
  },
});
