import * as z from 'zod';
import { targetSchema } from '../locators/target.js';
import { sourceRequestSchema, sourceSchema } from '../rules/source.js';

const shared = {
  criterion: z.int().min(1),
  kind: z.string(),
  not: z.boolean().optional(),
  name: z.string().optional(),
  exact: z.boolean().optional(),
  tolerance: z.number().min(0).optional(),
  during: z.enum(['now', 'action', 'load']).optional(),
};

/** What an agent sends to `qa_check`. */
export const requestFields = z.object({
  ...shared,
  target: z.string().optional(),
  other: z.string().optional(),
  expected: z.union([z.string(), z.number(), z.array(z.string())]).optional(),
  values: z.record(z.string(), sourceRequestSchema).optional(),
});

/** A check as it is stored: targets are durable, and texts name variables. */
export const checkFields = z.strictObject({
  ...shared,
  target: targetSchema.optional(),
  /** The target is a list or table, and the check is about its items. */
  items: z.boolean().optional(),
  /** The target is a toast or a like message, so that its absence is a failure and not a lost element. */
  notice: z.boolean().optional(),
  other: targetSchema.optional(),
  expected: z.union([z.string(), z.array(z.string())]).optional(),
  /** What a rule reads from the page. */
  values: z.array(sourceSchema).optional(),
  /** The names of the values from `qa_read` that it uses. */
  remembers: z.array(z.string()).optional(),
  /** The parts of what it expects that come from the page's data, and from neither the ticket nor the agent's input. */
  observed: z.array(z.string()).optional(),
  /** Something spoke against it when it was recorded too, so that is no news in a replay. */
  doubted: z.boolean().optional(),
});

export type CheckRequest = z.infer<typeof requestFields>;
export type Check = z.infer<typeof checkFields>;

/** A request that has been tidied, with its targets still as the agent gave them. */
export type CheckDraft = Omit<CheckRequest, 'expected'> & Pick<Check, 'expected'>;

export interface Evaluated {
  description: string;
  expected: string;
  found: string;
  /** For one that held: the element that it matched, and the page. */
  where?: string;
  /** What spoke against it, and the agent stood by it all the same. */
  despite?: string;
  outcome: 'held' | 'failed' | 'unknown';
  /** It says that something is not there, which is also true of a page that has yet to load. */
  absence?: boolean;
  screenshot?: string;
  /** Where the element is in the screenshot, as fractions of its width and height. */
  mark?: { x: number; y: number; width: number; height: number };
  /** The element that it was compared with. */
  otherMark?: Evaluated['mark'];
  /** The page's address. */
  url?: string;
  /** Why the check, although it held, shows nothing. */
  vacuous?: string;
  /** It failed only because an observed value is now another. With `expected`, it would hold. */
  moved?: Pick<Check, 'observed'> & { expected?: string };
}
