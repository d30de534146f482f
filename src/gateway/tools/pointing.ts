import path from 'node:path';
import * as z from 'zod';
import { clickOptions, positionSchema as position } from '../../proof/steps/schema.js';
import { act } from '../act.js';
import { defineTool, type Tool } from '../tool.js';
import { SAMPLE, SAMPLE_NAMES } from '../../proof/steps/sample-files.js';

export const pointingTools: Tool[] = [
  defineTool({
    name: 'browser_click',
    description: 'Click. `position`: pixels from its top left.',
    input: z.object({ target: z.string(), ...clickOptions }),
    handle: async (context, input) =>
      act(context, { ...input, action: 'click', target: await context.recorder.target(input.target) }),
  }),
  defineTool({
    name: 'browser_hover',
    description: 'Hover.',
    input: z.object({ target: z.string(), position }),
    handle: async (context, input) =>
      act(context, { ...input, action: 'hover', target: await context.recorder.target(input.target) }),
  }),
  defineTool({
    name: 'browser_drag',
    description: 'Drag and drop.',
    input: z.object({ startTarget: z.string(), endTarget: z.string(), startPosition: position, endPosition: position }),
    async handle(context, { startTarget, endTarget, startPosition, endPosition }) {
      const [target, to] = [await context.recorder.target(startTarget), await context.recorder.target(endTarget)];
      return act(context, { action: 'drag', target, to, position: startPosition, toPosition: endPosition });
    },
  }),
  defineTool({
    name: 'browser_mouse_wheel',
    description: 'Scroll the page or `target` by pixels; with no delta, to `target`.',
    input: z.object({ target: z.string().optional(), deltaX: z.number().optional(), deltaY: z.number().optional() }),
    async handle(context, { target: given, deltaX: x, deltaY: y }) {
      if (!given && !x && !y) throw new Error('Give deltaY, deltaX or target.');
      return act(context, { action: 'scroll', target: given ? await context.recorder.target(given) : undefined, x, y });
    },
  }),
  defineTool({
    name: 'browser_handle_dialog',
    description: 'Answer a confirm or prompt.',
    input: z.object({ accept: z.boolean(), promptText: z.string().optional() }),
    duringDialog: true,
    async handle(context, { accept, promptText }) {
      if (!context.session.dialog) return { text: 'No dialog is open. Alerts are accepted for you.' };
      const text = promptText && context.session.fill(promptText);
      return act(context, { action: 'dialog', accept, text });
    },
  }),
  defineTool({
    name: 'browser_file_upload',
    description: `Answer a file chooser with the ticket's files, or ${SAMPLE_NAMES.join(', ')}; none cancels.`,
    input: z.object({ paths: z.array(z.string()).optional() }),
    handle(context, { paths = [] }) {
      const { uploads, root } = context.assignment;
      const files = paths.map((wanted) => {
        const named = uploads.find((file) => path.resolve(root, file) === path.resolve(root, wanted));
        const file = named ?? uploads.find((upload) => path.basename(upload) === wanted);
        if (!file && SAMPLE_NAMES.includes(wanted)) return SAMPLE + wanted;
        if (!file)
          throw new Error(
            `Refused: only the ticket's files may be uploaded (${uploads.join(', ') || 'it names none'}), or ${SAMPLE_NAMES.join(', ')}.`,
          );
        return file;
      });
      return act(context, { action: 'upload', files });
    },
  }),
];
