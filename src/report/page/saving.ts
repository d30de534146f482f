import { messageOf } from '../../errors.js';
import { fill } from './dom.js';
import { notice } from './parts.js';

/** Saves what a dialog asks about, and closes it. If that fails, the dialog stays open and says why. */
export async function saveAndClose(
  { dialog, submit, problem }: { dialog: HTMLDialogElement; submit: HTMLButtonElement; problem: HTMLElement },
  save: () => Promise<void>,
  onSaved: () => void,
): Promise<void> {
  submit.disabled = true;
  try {
    await save();
    dialog.close();
    onSaved();
  } catch (error) {
    fill(problem, notice('fail', messageOf(error)));
    submit.disabled = false;
  }
}
