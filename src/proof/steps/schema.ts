import { z } from 'zod';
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

/** What a user does. Script that an agent runs in the page is never a step. */
export const stepSchema = z.discriminatedUnion('action', [
  z.strictObject({ action: z.literal('goto'), url: z.string() }),
  z.strictObject({ action: z.literal('back') }),
  z.strictObject({ action: z.literal('click'), target, ...clickOptions }),
  z.strictObject({ action: z.literal('hover'), target, position: positionSchema }),
  z.strictObject({
    action: z.literal('drag'),
    target,
    to: target,
    position: positionSchema,
    toPosition: positionSchema,
  }),
  /** Turns the wheel over the target, or the middle of the window. With no distance, brings the target into view. */
  z.strictObject({
    action: z.literal('scroll'),
    target: target.optional(),
    x: z.number().optional(),
    y: z.number().optional(),
  }),
  z.strictObject({
    action: z.literal('type'),
    target,
    text: z.string(),
    slowly: z.boolean().optional(),
    /** Empties the field before typing slowly. Older recordings lack it, and add to the text as they always did. */
    clear: z.boolean().optional(),
    paste: z.boolean().optional(),
    submit: z.boolean().optional(),
  }),
  /** Types a part of the role's login, which is never stored. */
  z.strictObject({
    action: z.literal('credential'),
    target,
    which: z.enum(['username', 'password', 'otp']),
    submit: z.boolean().optional(),
  }),
  z.strictObject({ action: z.literal('tick'), target, checked: z.boolean() }),
  z.strictObject({ action: z.literal('select'), target, values: z.array(z.string()) }),
  z.strictObject({ action: z.literal('press'), key: z.string() }),
  /** Answers the file chooser that the step before opened, with paths from the project's root. None: cancels it. */
  z.strictObject({ action: z.literal('upload'), files: z.array(z.string()) }),
  /** Answers the confirm or prompt that the step before opened. Alerts are accepted without a step. */
  z.strictObject({ action: z.literal('dialog'), accept: z.boolean(), text: z.string().optional() }),
  /** Remembers what the page shows, under a name. */
  z.strictObject({ action: z.literal('read'), ...sourceFields }),
  z.strictObject({ action: z.literal('resize'), width: z.int(), height: z.int() }),
  z.strictObject({ action: z.literal('media'), ...mediaOptions }),
  z.strictObject({ action: z.literal('simulate'), ...simulationSchema.shape }),
  /** Acts from now on as another of the ticket's users. */
  z.strictObject({ action: z.literal('role'), role: z.string() }),
  /** Opens the `nth` link of that shape in the mail to an address. With no shape, it takes the `nth` code. */
  z.strictObject({ action: z.literal('mail'), address: z.string(), shape: z.string().optional(), nth: z.int().min(0) }),
  z.strictObject({ action: z.literal('tab'), do: z.enum(['new', 'select', 'close']), index: z.int().optional() }),
  z.strictObject({
    action: z.literal('wait'),
    seconds: z.number().optional(),
    text: z.string().optional(),
    textGone: z.string().optional(),
  }),
]);

export type Step = z.infer<typeof stepSchema>;
