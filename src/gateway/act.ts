import { onTrace } from '../browser/trace/off-trace.js';
import { isBug } from '../errors.js';
import { describeStep } from '../proof/steps/describe.js';
import { whyNotTaken } from '../proof/steps/executor.js';
import { Unchanged } from '../proof/steps/fields.js';
import type { Step } from '../proof/steps/schema.js';
import type { ToolContext } from './tool-context.js';
import type { Reply } from './tool.js';

/** Takes a step exactly as a replay will, and records it. */
export async function takeStep({ executor, recorder }: ToolContext, step: Step): Promise<void> {
  await recorder.beforeStep(step.action);
  await onTrace(() => executor.perform(step)).catch(async (error: unknown) => {
    // The click was made all the same, and the checks that follow are about it.
    if (error instanceof Unchanged && step.action === 'tick')
      await recorder.step({ action: 'click', target: step.target });
    if (isBug(error)) throw error;
    const why = whyNotTaken(error);
    const advice = why.includes('covers it') ? ' If that is the defect, check state "clickable" as the evidence.' : '';
    throw new Error(`${describeStep(step)}: ${why}${advice}`);
  });
  await recorder.step(step);
}

/** The reply to an action: the page as it is now. */
export async function showPage(
  { session, view, executor }: ToolContext,
  notes: string[] = [],
  how: 'changes' | 'newAddress' = 'changes',
): Promise<Reply> {
  const { dialog } = session;
  if (dialog && view.isHeldBack) return { text: notes.join('\n') };
  if (dialog) {
    const asks = `A ${dialog.type()} dialog asks ${JSON.stringify(dialog.message())}. Answer it with browser_handle_dialog.`;
    return { text: [...notes, asks].join('\n') };
  }
  if (view.isHeldBack) return { text: [...notes, ...(await session.news())].join('\n') };
  const tabs = session.tabs();
  const listing = tabs.map((tab, index) => `${index}${tab === session.page ? ' (current)' : ''} ${tab.url()}`);
  const [news, page] = await Promise.all([session.news(), view[how]()]);
  if (executor.isChoosingFile) news.push('A file chooser is open: answer it with browser_file_upload.');
  return {
    text: [...notes, ...news, ...(tabs.length > 1 ? [`Tabs: ${listing.join('; ')}`] : []), page]
      .filter(Boolean)
      .join('\n'),
  };
}

export async function act(context: ToolContext, step: Step): Promise<Reply> {
  await takeStep(context, step);
  return showPage(context);
}
