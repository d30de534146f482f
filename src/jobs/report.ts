import * as z from 'zod';
import { answerFormat } from './answer-format.js';

const reportSchema = z.strictObject({
  status: z.enum(['success', 'partial', 'failure']).describe('success only if all that was asked for is done'),
  summary: z.string().describe('What was done and found, for someone who has not seen this conversation'),
  filesChanged: z
    .array(z.string())
    .describe('Every file that you added, changed or deleted in this turn, relative to the working directory'),
  commits: z.array(z.strictObject({ sha: z.string(), message: z.string() })).describe('Commits made in this turn'),
  testsRun: z.strictObject({ command: z.string(), passed: z.boolean() }).nullable().describe('null if none were run'),
  openQuestions: z.array(z.string()),
});

/** What the model says of its turn. */
export type Report = z.infer<typeof reportSchema>;

export const REPORT = answerFormat(reportSchema);
