import * as z from 'zod';
import { emulationSchema, ruleSchema } from '../config/schema.js';
import { fault, pageUrl, text } from '../config/values.js';
import { quote } from '../input/problem.js';
import { ambiguousChange, meansNothing } from './changes.js';
import { quarantineSchema } from './quarantine.js';
import { sourceSchema } from './sources/source.js';

const change = z
  .string()
  .refine(
    (value) => !/^(true|yes|y|on|ja|x)$/i.test(value.trim()),
    fault(
      'does not say what may change.',
      'Put it in words, as in: changes: Rename the order "Test 12" and rename it back',
    ),
  );

const verdict = z
  .string()
  .toLowerCase()
  .pipe(z.enum(['pass', 'fail']));

/** What a ticket may set in its front matter. */
export const settingsSchema = z.strictObject({
  id: text.optional().describe('A name such as SHOP-12'),
  title: text.optional().describe("The ticket's title"),
  role: text.optional().describe('One role of the config, or anonymous'),
  roles: z
    .array(text)
    .min(1)
    .max(10)
    .optional()
    .describe('Several users, such as [manager, anonymous]. It starts as the first'),
  url: pageUrl.optional().describe('The page to start on, such as /orders'),
  tags: z
    .array(z.string())
    .default([])
    .transform((tags) =>
      [...new Set(tags.flatMap((tag) => tag.split(',')).map((tag) => tag.trim().replace(/^@/, '')))].filter(Boolean),
    )
    .describe('A list of words'),
  changes: z
    .array(change)
    .default([])
    .superRefine((changes, context) => {
      const { index, words } = ambiguousChange(changes) ?? {};
      if (index === undefined) return;
      const { error, params } = fault(
        `is ambiguous: ${quote(words!)} reads as a refusal, but any words here allow writes.`,
        'For a read-only ticket, remove "changes". Otherwise say only what may change, with names in quotes, and put what may not in the description.',
      );
      context.addIssue({ code: 'custom', message: error, params, path: [index] });
    })
    .transform((changes) => changes.filter((entry) => !meansNothing(entry)))
    .describe('What the agent may change, in words'),
  writes: z.array(ruleSchema).optional().describe('The only routes that the changes may use'),
  owns: z.array(text).default([]).describe('Names of test objects, such as order:test-12'),
  setup: text.optional().describe('One shell command; join several with &&'),
  teardown: text.optional().describe('One shell command; join several with &&'),
  repeatable: z.boolean().optional().describe('true if its changes may be made again, though it has no setup'),
  quarantine: quarantineSchema
    .optional()
    .describe('A reason, or one for each criterion by its number, as in { 2: BUG-7 }'),
  testsLogin: z.boolean().default(false).describe('true if the ticket tests signing in or out, or a password form'),
  uploads: z.array(text).default([]).describe("Files that the agent may upload, from the project's root"),
  expect: z
    .union([verdict, z.array(verdict)])
    .optional()
    .describe('pass or fail, or a list with one of them for each criterion'),
  source: sourceSchema.optional(),
  ...emulationSchema.shape,
  browser: emulationSchema.default({}).describe('viewport, device, locale and timezone'),
});

export type Settings = z.infer<typeof settingsSchema>;
