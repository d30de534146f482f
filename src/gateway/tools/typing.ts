import { z } from 'zod';
import { act, showPage, takeStep } from '../act.js';
import type { Desk } from '../desk.js';
import { defineTool, type Tool } from '../tool.js';

const NO_PASSWORDS =
  'Refused: password fields take no input, as this job may not sign in. If the app asks you to sign in, give the verdict blocked.';
const RELOAD = /(^|\+)F5$|^(Control|Meta|ControlOrMeta)\+(Shift\+)?(Key)?r$/i;
const LEAVES_A_FIELD = /^(Shift\+)?(Tab|Escape)$/;

const typeInput = z.object({
  target: z.string(),
  text: z.string(),
  submit: z.boolean().optional(),
  slowly: z.boolean().optional(),
});

async function type(desk: Desk, input: z.infer<typeof typeInput>): Promise<string[]> {
  const { credential } = desk.assignment;
  const target = await desk.recorder.target(input.target);
  const field = await desk.stage.locate(input.target).evaluate((element) => {
    // Playwright types into the control of a label.
    const control = element.matches('input') ? element : (element.closest('label')?.control ?? element);
    return { isPassword: control.matches('input[type=password]'), origin: window.origin };
  });
  if (field.isPassword && !credential) throw new Error(NO_PASSWORDS);

  const args = { ...input, target: desk.stage.fill(input.target) };
  const which = /^\{\{(username|password|otp)\}\}$/.exec(input.text)?.[1] as
    'username' | 'password' | 'otp' | undefined;
  if (!which || !credential) {
    const text = desk.stage.fill(input.text);
    return takeStep(desk, { ...input, action: 'type', target, text }, 'browser_type', { ...args, text });
  }
  // The guard keeps a tab on the app or its identity provider, but a frame may be anyone's.
  if (![...desk.guarded.site.origins, new URL(desk.stage.page.url()).origin].includes(field.origin)) {
    throw new Error(`Refused: ${input.text} is typed only on the app's own pages.`);
  }
  if (which === 'password' && !field.isPassword)
    throw new Error('Refused: {{password}} goes only into a password field.');
  const step = { action: 'credential', target, which, submit: input.submit } as const;
  return takeStep(desk, step, 'browser_type', { ...args, slowly: false, text: await credential(which) });
}

async function select(desk: Desk, element: string, options: string[]): Promise<string[]> {
  const values = options.map((value) => desk.stage.fill(value));
  const step = { action: 'select', target: await desk.recorder.target(element), values } as const;
  return takeStep(desk, step, 'browser_select_option', { target: desk.stage.fill(element), values });
}

async function tick(desk: Desk, element: string, value: string): Promise<string[]> {
  const step = { action: 'tick', target: await desk.recorder.target(element), checked: value === 'true' } as const;
  const field = { target: desk.stage.fill(element), name: 'field', type: 'checkbox', value };
  return takeStep(desk, step, 'browser_fill_form', { fields: [field] });
}

async function passwordHasFocus({ stage }: Desk): Promise<boolean> {
  const counts = await Promise.all(
    stage.page.frames().map((frame) => frame.locator('input[type=password]:focus').count()),
  );
  return counts.some((count) => count > 0);
}

export const typingTools: Tool[] = [
  defineTool({
    name: 'browser_type',
    description: "Replace a field's text. `submit` presses Enter; `slowly` adds key by key.",
    input: typeInput,
    handle: async (desk, input) => showPage(desk, await type(desk, input)),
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
    async handle(desk, { fields }) {
      for (const { target, type: kind, value } of fields) {
        if (kind === 'combobox') await select(desk, target, [value]);
        else if (kind === 'checkbox' || kind === 'radio') await tick(desk, target, value);
        else await type(desk, { target, text: value });
      }
      return showPage(desk, []);
    },
  }),
  defineTool({
    name: 'browser_select_option',
    description: 'Choose in a <select>.',
    input: z.object({ target: z.string(), values: z.array(z.string()) }),
    handle: async (desk, { target, values }) => showPage(desk, await select(desk, target, values)),
  }),
  defineTool({
    name: 'browser_press_key',
    description: 'Press a key, such as Escape.',
    input: z.object({ key: z.string() }),
    async handle(desk, { key }) {
      if (RELOAD.test(key)) throw new Error('No key reloads the page here. Use browser_navigate.');
      const restricted = !desk.assignment.credential && !LEAVES_A_FIELD.test(key);
      if (restricted && (await passwordHasFocus(desk))) throw new Error(NO_PASSWORDS);
      return act(desk, { action: 'press', key }, 'browser_press_key', { key });
    },
  }),
];
