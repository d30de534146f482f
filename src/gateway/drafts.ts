// A case that leaves a field out means it to be empty, which it is not if the app has kept a draft.
import { isDeepStrictEqual } from 'node:util';
import { locatorOf } from '../proof/locators/locate.js';
import type { Target } from '../proof/locators/target.js';
import { isStep } from '../proof/recording/cases.js';
import type { ToolContext } from './tool-context.js';

const LOOK_MS = 1000;
const DRAFT =
  'This field still held what an earlier case had typed, although the page was opened anew. So a field or a choice that a case leaves out may not be empty.';

const told = new WeakSet<ToolContext>();

/** Call before typing into a field. It says so once, if the field has kept its text from an earlier case. */
export async function draftNotes(context: ToolContext, target: Target): Promise<string[]> {
  const { session, evidence } = context;
  if (told.has(context)) return [];
  const { entries } = evidence;
  const typed = entries.findLast(
    (entry) => isStep(entry) && entry.step.action === 'type' && isDeepStrictEqual(entry.step.target, target),
  );
  if (!typed || !isStep(typed) || typed.step.action !== 'type' || typed.step.text.trim() === '') return [];
  const since = entries.slice(entries.lastIndexOf(typed));
  const isAnew = since.some((one) => 'case' in one) && since.some((one) => isStep(one) && one.step.action === 'goto');
  if (!isAnew) return [];
  const held = await locatorOf(session.page, target)
    .inputValue({ timeout: LOOK_MS })
    .catch(() => undefined);
  if (held !== session.fillStored(typed.step.text)) return [];
  told.add(context);
  return [DRAFT];
}
