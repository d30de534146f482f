import path from 'node:path';
import { z } from 'zod';
import { clickOptions } from '../../proof/step.js';
import { act } from '../act.js';
import { defineTool, type Tool } from '../tool.js';

export const pointingTools: Tool[] = [
  defineTool({
    name: 'browser_click',
    description: 'Click.',
    input: z.object({ target: z.string(), ...clickOptions }),
    async handle(desk, input) {
      const step = { ...input, action: 'click', target: await desk.recorder.target(input.target) } as const;
      return act(desk, step, 'browser_click', { ...input, target: desk.stage.fill(input.target) });
    },
  }),
  defineTool({
    name: 'browser_hover',
    description: 'Hover.',
    input: z.object({ target: z.string() }),
    async handle(desk, { target }) {
      const step = { action: 'hover', target: await desk.recorder.target(target) } as const;
      return act(desk, step, 'browser_hover', { target: desk.stage.fill(target) });
    },
  }),
  defineTool({
    name: 'browser_drag',
    description: 'Drag and drop.',
    input: z.object({ startTarget: z.string(), endTarget: z.string() }),
    async handle(desk, { startTarget, endTarget }) {
      const [target, to] = [await desk.recorder.target(startTarget), await desk.recorder.target(endTarget)];
      const args = { startTarget: desk.stage.fill(startTarget), endTarget: desk.stage.fill(endTarget) };
      return act(desk, { action: 'drag', target, to }, 'browser_drag', args);
    },
  }),
  defineTool({
    name: 'browser_handle_dialog',
    description: 'Answer a confirm or prompt.',
    input: z.object({ accept: z.boolean(), promptText: z.string().optional() }),
    duringDialog: true,
    async handle(desk, { accept, promptText }) {
      if (!desk.stage.dialog) return { text: 'No dialog is open. Alerts are accepted for you.' };
      const text = promptText && desk.stage.fill(promptText);
      return act(desk, { action: 'dialog', accept, text }, 'browser_handle_dialog', { accept, promptText: text });
    },
  }),
  defineTool({
    name: 'browser_file_upload',
    description: "Answer a file chooser with the ticket's files; none cancels.",
    input: z.object({ paths: z.array(z.string()).optional() }),
    handle(desk, { paths = [] }) {
      const { uploads, root } = desk.assignment;
      const files = paths.map((wanted) => {
        const named = uploads.find((file) => path.resolve(root, file) === path.resolve(root, wanted));
        const file = named ?? uploads.find((upload) => path.basename(upload) === wanted);
        if (!file)
          throw new Error(
            `Refused: only the ticket's files may be uploaded (${uploads.join(', ') || 'it names none'}).`,
          );
        return file;
      });
      const args = files.length > 0 ? { paths: files.map((file) => path.resolve(root, file)) } : {};
      return act(desk, { action: 'upload', files }, 'browser_file_upload', args);
    },
  }),
];
