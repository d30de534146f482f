import * as z from 'zod';
import { locatorOf } from '../../proof/locators/locate.js';
import { act, showPage, takeStep } from '../act.js';
import { draftNotes } from '../drafts.js';
import type { ToolContext } from '../tool-context.js';
import { defineTool, type Tool } from '../tool.js';
import { describeField } from './password-fields.js';

const NO_PASSWORDS =
  'Refused: password fields take no input, as this job may not sign in. If the app asks you to sign in, give the verdict blocked.';
const RELOAD = /(^|\+)F5$|^(Control|Meta|ControlOrMeta)\+(Shift\+)?(Key)?r$/i;
const LEAVES_A_FIELD = /^(Shift\+)?(Tab|Escape)$/;

const typeInput = z.object({
  target: z.string(),
  text: z.string(),
  submit: z.boolean().optional(),
  slowly: z.boolean().optional(),
  paste: z.boolean().optional(),
});

/** Gives what the agent should know of the field. */
async function type(context: ToolContext, input: z.infer<typeof typeInput>): Promise<string[]> {
  const { credential } = context.assignment;
  const target = await context.recorder.target(input.target);
  const field = await locatorOf(context.session.page, target).evaluate(describeField);
  if (field.isPassword && !field.isCode && !credential) throw new Error(NO_PASSWORDS);

  const which = /^\{\{(username|password|otp)\}\}$/.exec(input.text)?.[1] as
    'username' | 'password' | 'otp' | undefined;
  if (!which || !credential) {
    const text = context.session.fill(input.text);
    const notes = await draftNotes(context, target);
    await takeStep(context, { ...input, action: 'type', target, text, clear: input.slowly || undefined });
    return notes;
  }
  // The guard keeps a tab on the app or its identity provider, but a frame may be anyone's.
  if (![...context.guarded.site.origins, new URL(context.session.page.url()).origin].includes(field.origin)) {
    throw new Error(`Refused: ${input.text} is typed only on the app's own pages.`);
  }
  if (which === 'password' && !field.isPassword)
    throw new Error('Refused: {{password}} goes only into a password field.');
  await takeStep(context, { action: 'credential', target, which, submit: input.submit });
  return [];
}

async function select(context: ToolContext, element: string, options: string[]): Promise<void> {
  const values = options.map((value) => context.session.fill(value));
  return takeStep(context, { action: 'select', target: await context.recorder.target(element), values });
}

async function tick(context: ToolContext, element: string, value: string): Promise<void> {
  return takeStep(context, {
    action: 'tick',
    target: await context.recorder.target(element),
    checked: value === 'true',
  });
}

async function passwordHasFocus({ session }: ToolContext): Promise<boolean> {
  const focused = await Promise.all(
    session.page.frames().map((frame) => frame.locator('input[type=password]:focus').all()),
  );
  const fields = await Promise.all(focused.flat().map((field) => field.evaluate(describeField)));
  return fields.some(({ isCode }) => !isCode);
}

export const typingTools: Tool[] = [
  defineTool({
    name: 'browser_type',
    description: "Replace a field's text. `submit` presses Enter; `slowly` types key by key; `paste` pastes it.",
    input: typeInput,
    handle: (context, input) => type(context, input).then((notes) => showPage(context, notes)),
  }),
  defineTool({
    name: 'browser_fill_form',
    description: 'Fill several fields. Checkbox and radio take "true" or "false".',
    input: z.object({
      fields: z.array(
        z.object({
          target: z.string(),
          type: z.enum(['textbox', 'checkbox', 'radio', 'combobox', 'slider']),
          value: z.string(),
        }),
      ),
    }),
    async handle(context, { fields }) {
      const notes: string[] = [];
      for (const { target, type: kind, value } of fields) {
        if (kind === 'combobox') await select(context, target, [value]);
        else if (kind === 'checkbox' || kind === 'radio') await tick(context, target, value);
        else notes.push(...(await type(context, { target, text: value })));
      }
      return showPage(context, notes);
    },
  }),
  defineTool({
    name: 'browser_select_option',
    description: 'Choose in a <select>.',
    input: z.object({ target: z.string(), values: z.array(z.string()) }),
    handle: (context, { target, values }) => select(context, target, values).then(() => showPage(context)),
  }),
  defineTool({
    name: 'browser_press_key',
    description: 'Press a key, such as Escape.',
    input: z.object({ key: z.string() }),
    async handle(context, { key }) {
      if (RELOAD.test(key)) throw new Error('No key reloads the page here. Use browser_navigate.');
      const restricted = !context.assignment.credential && !LEAVES_A_FIELD.test(key);
      if (restricted && (await passwordHasFocus(context))) throw new Error(NO_PASSWORDS);
      return act(context, { action: 'press', key });
    },
  }),
];
