import { z } from 'zod';
import { mediaOptions } from '../../proof/step.js';
import { act, showPage, takeStep } from '../act.js';
import type { Desk } from '../desk.js';
import { defineTool, type Tool } from '../tool.js';

const MAX_WAIT_SECONDS = 30;

async function goTo(desk: Desk, address: string): Promise<string[]> {
  const { baseUrl, origins } = desk.guarded.site;
  const [wanted, from] = [desk.stage.fill(address), desk.stage.page.url()];
  // A snapshot gives a link's address as the page would resolve it, such as `?page=2`.
  const isLink = desk.evidence.entries.length > 0 && from.startsWith('http') && !wanted.startsWith('/');
  const url = URL.parse(wanted, isLink ? from : baseUrl);
  if (url) desk.assignment.beforeNavigation?.(url);
  // A blob: URL has the origin of its page, but its content is not the app's.
  if (!url || !/^https?:$/.test(url.protocol) || !origins.includes(url.origin)) {
    throw new Error(`Refused: navigation stays on ${origins.join(', ') || new URL(baseUrl).hostname}.`);
  }
  return takeStep(desk, { action: 'goto', url: url.href }, 'browser_navigate', { url: url.href });
}

export const navigationTools: Tool[] = [
  defineTool({
    name: 'browser_navigate',
    description: 'Open or reload a path of the app.',
    input: z.object({ url: z.string() }),
    handle: async (desk, { url }) => showPage(desk, await goTo(desk, url)),
  }),
  defineTool({
    name: 'browser_navigate_back',
    description: 'Go back.',
    input: z.object({}),
    handle: (desk) => act(desk, { action: 'back' }, 'browser_navigate_back', {}),
  }),
  defineTool({
    name: 'browser_tabs',
    description: 'Manage tabs.',
    input: z.object({ action: z.enum(['list', 'new', 'close', 'select']), index: z.int().min(0).optional() }),
    async handle(desk, { action, index }) {
      if (action === 'list') return showPage(desk, [`${desk.stage.tabs().length} open.`]);
      if (action === 'close' && desk.stage.tabs().length === 1) throw new Error('The last tab stays open.');
      return act(desk, { action: 'tab', do: action, index }, 'browser_tabs', { action, index });
    },
  }),
  defineTool({
    name: 'browser_wait_for',
    description: 'Wait for text to come or go, or for `time` seconds. Checks wait by themselves.',
    input: z.object({
      time: z.number().positive().max(MAX_WAIT_SECONDS).optional(),
      text: z.string().optional(),
      textGone: z.string().optional(),
    }),
    handle(desk, input) {
      const [text, textGone] = [input.text, input.textGone].map((words) => words && desk.stage.fill(words));
      const step = { action: 'wait', seconds: input.time, text, textGone } as const;
      return act(desk, step, 'browser_wait_for', { time: input.time, text, textGone });
    },
  }),
  defineTool({
    name: 'browser_resize',
    description: 'Set the viewport.',
    input: z.object({ width: z.int().min(100).max(5000), height: z.int().min(100).max(5000) }),
    handle: (desk, size) => act(desk, { action: 'resize', ...size }, 'browser_resize', size),
  }),
  defineTool({
    name: 'browser_emulate_media',
    description: 'Apply print or dark styles.',
    input: z.object(mediaOptions),
    handle: (desk, media) => act(desk, { action: 'media', ...media }, 'browser_emulate_media', media),
  }),
];
