import * as z from 'zod';
import { targetSchema as target } from '../locators/target.js';
import { sourceFields } from '../rules/source.js';
import { simulationSchema } from '../simulation/schema.js';

/** Pixels from an element's top left corner. */
export const positionSchema = z.strictObject({ x: z.number(), y: z.number() }).optional();

export const clickOptions = {
  position: positionSchema,
  doubleClick: z.boolean().optional(),
  button: z.enum(['left', 'right', 'middle']).optional(),
  modifiers: z.array(z.enum(['Alt', 'Control', 'ControlOrMeta', 'Meta', 'Shift'])).optional(),
};

export const mediaOptions = {
  media: z.enum(['screen', 'print']).optional(),
  colorScheme: z.enum(['light', 'dark']).optional(),
};

const step = <Action extends string, Fields extends z.ZodRawShape>(action: Action, fields: Fields) =>
  z.strictObject({ action: z.literal(action), ...fields });

/** What a user does. Script that an agent runs in the page is never a step. */
export const stepSchema = z.discriminatedUnion('action', [
  step('goto', { url: z.string() }),
  step('back', {}),
  step('click', { target, ...clickOptions }),
  step('hover', { target, position: positionSchema }),
  step('drag', { target, to: target, position: positionSchema, toPosition: positionSchema }),
  /** Turns the wheel over the target, or the middle of the window. With no distance, brings the target into view. */
  step('scroll', { target: target.optional(), x: z.number().optional(), y: z.number().optional() }),
  step('type', {
    target,
    text: z.string(),
    slowly: z.boolean().optional(),
    /** Empties the field before typing slowly. Older recordings lack it, and add to the text as they always did. */
    clear: z.boolean().optional(),
    paste: z.boolean().optional(),
    submit: z.boolean().optional(),
  }),
  /** Types a part of the role's login, which is never stored. */
  step('credential', { target, which: z.enum(['username', 'password', 'otp']), submit: z.boolean().optional() }),
  step('tick', { target, checked: z.boolean() }),
  step('select', { target, values: z.array(z.string()) }),
  step('press', { key: z.string() }),
  /** Answers the file chooser that the step before opened, with paths from the project's root. None: cancels it. */
  step('upload', { files: z.array(z.string()) }),
  /** Answers the confirm or prompt that the step before opened. Alerts are accepted without a step. */
  step('dialog', { accept: z.boolean(), text: z.string().optional() }),
  /** Remembers what the page shows, under a name. */
  step('read', sourceFields),
  step('resize', { width: z.int(), height: z.int() }),
  step('media', mediaOptions),
  step('simulate', simulationSchema.shape),
  /** Acts from now on as another of the ticket's users. */
  step('role', { role: z.string() }),
  /** Opens the `nth` link of that shape in the mail to an address. With no shape, it takes the `nth` code. */
  step('mail', { address: z.string(), shape: z.string().optional(), nth: z.int().min(0) }),
  step('tab', { do: z.enum(['new', 'select', 'close']), index: z.int().optional() }),
  step('wait', { seconds: z.number().optional(), text: z.string().optional(), textGone: z.string().optional() }),
]);

export type Step = z.infer<typeof stepSchema>;
