import * as z from 'zod';
import { mediaOptions, type Step } from '../../proof/steps/schema.js';
import { act, showPage, takeStep } from '../act.js';
import type { ToolContext } from '../tool-context.js';
import { defineTool, type Reply, type Tool } from '../tool.js';

const MAX_WAIT_SECONDS = 30;

/** Opens an address of the app, in a tab or as a user that the step `first` may provide. */
export async function goTo(context: ToolContext, address: string, first?: Step): Promise<Reply> {
  const { baseUrl, origins } = context.guarded.site;
  const [wanted, from] = [context.session.fill(address), context.session.page.url()];
  // A snapshot gives a link's address as the page would resolve it, such as `?page=2`.
  const isLink = context.evidence.entries.length > 0 && from.startsWith('http') && !wanted.startsWith('/');
  const url = URL.parse(wanted, isLink ? from : baseUrl);
  if (url) context.assignment.beforeNavigation?.(url);
  // A blob: URL has the origin of its page, but its content is not the app's.
  if (!url || !/^https?:$/.test(url.protocol) || !origins.includes(url.origin)) {
    throw new Error(`Refused: navigation stays on ${origins.join(', ') || new URL(baseUrl).hostname}.`);
  }
  if (first) await takeStep(context, first);
  return act(context, { action: 'goto', url: url.href });
}

export const navigationTools: Tool[] = [
  defineTool({
    name: 'browser_navigate',
    description: 'Open or reload a path of the app.',
    input: z.object({ url: z.string() }),
    handle: (context, { url }) => goTo(context, url),
  }),
  defineTool({
    name: 'browser_navigate_back',
    description: 'Go back.',
    input: z.object({}),
    handle: (context) => act(context, { action: 'back' }),
  }),
  defineTool({
    name: 'browser_tabs',
    description: 'Manage tabs. A new one opens at `url`.',
    input: z.object({
      action: z.enum(['list', 'new', 'close', 'select']),
      index: z.int().min(0).optional(),
      url: z.string().optional(),
    }),
    async handle(context, { action, index, url }) {
      if (action === 'new' && url) return goTo(context, url, { action: 'tab', do: 'new' });
      if (action === 'list') return showPage(context, [`${context.session.tabs().length} open.`]);
      if (action === 'close' && context.session.tabs().length === 1) throw new Error('The last tab stays open.');
      return act(context, { action: 'tab', do: action, index });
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
    handle(context, input) {
      const [text, textGone] = [input.text, input.textGone].map((words) => words && context.session.fill(words));
      if (!input.time && !text && !textGone) throw new Error('Give time, text or textGone.');
      return act(context, { action: 'wait', seconds: input.time, text, textGone });
    },
  }),
  defineTool({
    name: 'browser_resize',
    description: 'Set the viewport.',
    input: z.object({ width: z.int().min(100).max(5000), height: z.int().min(100).max(5000) }),
    handle: (context, size) => act(context, { action: 'resize', ...size }),
  }),
  defineTool({
    name: 'browser_emulate_media',
    description: 'Apply print or dark styles.',
    input: z.object(mediaOptions),
    handle: (context, media) => act(context, { action: 'media', ...media }),
  }),
];
