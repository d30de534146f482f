import * as z from 'zod';
import { refIn, selectorOf } from '../../proof/locators/selector.js';
import { showPage } from '../act.js';
import { callPlaywrightMcp } from '../playwright-mcp.js';
import { defineTool, type Tool } from '../tool.js';

const MAX_REQUESTS = 60;

export const readingTools: Tool[] = [
  defineTool({
    name: 'browser_snapshot',
    description: 'Read the page, or one part, afresh.',
    input: z.object({ target: z.string().optional() }),
    handle: async ({ view }, { target }) => ({ text: await (target ? view.part(target) : view.whole()) }),
  }),
  defineTool({
    name: 'browser_find',
    description: 'Find text in the whole page, parts left out included.',
    input: z.object({ text: z.string().min(1) }),
    handle: async ({ view, session }, { text }) => ({ text: await view.find(session.fill(text)) }),
  }),
  defineTool({
    name: 'browser_take_screenshot',
    description: 'Look at the page.',
    input: z.object({ target: z.string().optional(), fullPage: z.boolean().optional() }),
    async handle({ session, evidence }, { target, fullPage }) {
      const image = await session.screenshot({ fullPage, element: target ? session.locate(target) : undefined });
      if (!image) throw new Error('No screenshot could be taken.');
      return { text: `Screenshot ${evidence.screenshots.push(image)}`, images: [image] };
    },
  }),
  defineTool({
    name: 'browser_console_messages',
    description: "Read the page's console.",
    input: z.object({ level: z.enum(['error', 'warning', 'info']).optional() }),
    async handle({ session, guarded }, { level = 'info' }) {
      await guarded.learnSecrets();
      return { text: (await callPlaywrightMcp(session.page, 'browser_console_messages', { level })) ?? 'No messages.' };
    },
  }),
  defineTool({
    name: 'browser_network_requests',
    description: 'List recent requests with their status.',
    input: z.object({ filter: z.string().optional() }),
    handle({ guarded, session }, { filter = '' }) {
      const lines = guarded.log
        .slice(session.marks.start)
        .filter((event) => event.type === 'response')
        .filter(({ url, resource, status }) =>
          filter ? url.includes(filter) : status >= 400 || ['document', 'fetch', 'xhr'].includes(resource),
        )
        .map(({ method, url, status }) => `${status} ${method} ${url}`);
      return Promise.resolve({ text: lines.slice(-MAX_REQUESTS).join('\n') || 'No requests.' });
    },
  }),
];

export const evaluateTool: Tool = defineTool({
  name: 'browser_evaluate',
  description: 'Run a function in the page. It is not replayed, and later checks count only if they replay without it.',
  input: z.object({ function: z.string(), target: z.string().optional() }),
  async handle(context, input) {
    context.evidence.scripted = true;
    await context.guarded.learnSecrets();
    const target = input.target && (refIn(input.target) ?? selectorOf(context.session.fillTarget(input.target)));
    const reply = await context.guarded.act(() =>
      callPlaywrightMcp(context.session.page, 'browser_evaluate', { ...input, target }),
    );
    return showPage(context, [reply ?? 'undefined']);
  },
});
