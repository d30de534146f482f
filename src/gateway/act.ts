import type { Happening } from '../browser/guarded.js';
import type { Step } from '../proof/step.js';
import type { Desk } from './desk.js';
import type { Reply } from './tool.js';

const MAX_NOTICES = 12;

/** Takes one step through Playwright MCP, waits for the page and records the step. Gives what the agent should know. */
export async function takeStep(desk: Desk, step: Step, tool: string, args: Record<string, unknown>): Promise<string[]> {
  const { guarded, stage, evidence } = desk;
  const { marks } = evidence;
  const urlBefore = stage.page.url();
  const from = guarded.log.length;
  // An answer to a dialog or file chooser completes the step that opened it.
  const continues = step.action === 'dialog' || step.action === 'upload';
  await stage.beginStep();

  // A chooser may be announced only after Playwright MCP has answered.
  const { page } = stage;
  const notes: string[] = [];
  const onChooser = (): void => void notes.push('A file chooser is open: answer it with browser_file_upload.');
  page.once('filechooser', onChooser);
  try {
    await guarded.act(async () => {
      const reply = await desk.playwright.call(tool, args);
      followCurrentTab(desk, reply.get('Open tabs') ?? (tool === 'browser_tabs' ? reply.get('Result') : undefined));
      if (!stage.dialog) await guarded.settle(stage.page);
    });
    await desk.recorder.step(step);
  } finally {
    page.off('filechooser', onChooser);
  }

  if (!continues && step.action !== 'wait') marks.step = from;
  if (step.action === 'goto' || stage.page.url() !== urlBefore) marks.page = marks.step;
  return notes;
}

/** Playwright MCP decides which tab is current, and lists the tabs whenever there are several. */
function followCurrentTab({ stage }: Desk, listing: string | undefined): void {
  const tabs = stage.tabs();
  const current = /^- (\d+): \(current\)/m.exec(listing ?? '')?.[1];
  const page = current === undefined ? (stage.page.isClosed() ? tabs[0] : stage.page) : tabs[Number(current)];
  if (page) stage.page = page;
}

function noticeOf(happening: Happening): string | undefined {
  switch (happening.type) {
    case 'refusal':
      if (happening.harmless) return undefined;
      return `Refused by the guard (${happening.reason}): ${happening.method} ${happening.url}. It did not reach the app; do not try another way. What depends on it is blocked, not failed.`;
    case 'write':
      return `Changed data: ${happening.method} ${happening.url}`;
    case 'response':
      return happening.own && happening.status >= 400 && !happening.url.endsWith('/favicon.ico')
        ? `HTTP ${happening.status}: ${happening.method} ${happening.url}`
        : undefined;
    case 'requestFailed':
      return happening.own ? `No answer (${happening.error}): ${happening.method} ${happening.url}` : undefined;
    case 'consoleError':
      return `Console error: ${happening.text.slice(0, 300)}`;
    case 'asked':
      return `The page asked for ${happening.what}.`;
    case 'download':
      return `Downloaded ${JSON.stringify(happening.name)}.`;
    case 'refresh':
      return undefined;
  }
}

/** What happened beside the page, refusals first. */
export function noticesOf(log: readonly Happening[]): string[] {
  const ordered = log.toSorted((a, b) => Number(b.type === 'refusal') - Number(a.type === 'refusal'));
  const notices = [...new Set(ordered.flatMap((happening) => noticeOf(happening) ?? []))];
  if (notices.length <= MAX_NOTICES) return notices;
  return [...notices.slice(0, MAX_NOTICES), `… and ${notices.length - MAX_NOTICES} more.`];
}

/** The reply to an action: the page as it is now. */
export async function showPage({ stage, view }: Desk, notes: string[]): Promise<Reply> {
  const { dialog } = stage;
  if (dialog) {
    const asks = `A ${dialog.type()} dialog asks ${JSON.stringify(dialog.message())}. Answer it with browser_handle_dialog.`;
    return { text: [...notes, asks].join('\n') };
  }
  const tabs = stage.tabs();
  const listing = tabs.map((tab, index) => `${index}${tab === stage.page ? ' (current)' : ''} ${tab.url()}`);
  const [news, page] = await Promise.all([stage.news(), view.changes()]);
  return { text: [...notes, ...news, ...(tabs.length > 1 ? [`Tabs: ${listing.join('; ')}`] : []), page].join('\n') };
}

export async function act(desk: Desk, step: Step, tool: string, args: Record<string, unknown>): Promise<Reply> {
  return showPage(desk, await takeStep(desk, step, tool, args));
}
