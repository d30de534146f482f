import * as z from 'zod';
import { checkSchema } from '../checks/schema.js';
import { stepSchema } from '../steps/schema.js';
import { effectFields } from './effects.js';

/** Where a step reveals an id that the server generated: in the page's URL, or in the answer to a write. */
const sourceSchema = z.union([
  /** The path and query, with `*` for the id. */
  z.strictObject({ url: z.string() }),
  /** As `url`, for the write's Location header. */
  z.strictObject({ location: z.string() }),
  /** The keys that lead to it in the write's JSON answer. */
  z.strictObject({ json: z.array(z.string()) }),
]);

const stepEntrySchema = z.strictObject({
  step: stepSchema,
  /** A write reached the app. */
  wrote: z.boolean().optional(),
  /** The guard stopped something that the step set off. With no guard, it would happen. */
  refused: z.boolean().optional(),
  /** Cookies or web storage changed, so later pages may depend on the step. */
  stored: z.boolean().optional(),
  /** A server was asked for a page or for data. */
  asked: z.boolean().optional(),
  learns: z.record(z.string(), sourceSchema).optional(),
  ...effectFields,
});

/** Opens a case: the steps and checks up to the next one. */
const caseEntrySchema = z.strictObject({
  case: z.strictObject({
    criterion: z.int().min(1),
    title: z.string().optional(),
    /** Its point is that its actions leave something as it was. */
    unchanged: z.boolean().optional(),
    /** Why it shows a defect that no criterion rules out. Its number then lies beyond the ticket's criteria. */
    finding: z.string().optional(),
  }),
});

export const entrySchema = z.union([stepEntrySchema, z.strictObject({ check: checkSchema }), caseEntrySchema]);

export type IdSource = z.infer<typeof sourceSchema>;
export type StepEntry = z.infer<typeof stepEntrySchema>;
export type CaseOpening = z.infer<typeof caseEntrySchema>['case'];
export type Entry = z.infer<typeof entrySchema>;
