import { messageOf } from '../../errors.js';
import type { CriterionResult } from '../../record/schema.js';
import { newValuesOf, newValueWords } from '../new-values.js';
import { fill, h } from './dom.js';
import { button, notice, showDialog } from './parts.js';

/** Shows what would be written into the recording, and writes it once the person agrees. */
export function askToAccept(criterion: CriterionResult, save: () => Promise<void>, onSaved: () => void): void {
  const problem = h('div', { role: 'alert' });
  async function accept(): Promise<void> {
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
  const submit = button('Accept', () => void accept(), { primary: true });
  const dialog = showDialog(
    'Accept the new value',
    h(
      'div',
      'stack',
      h('p', 'note', criterion.text),
      newValuesOf(criterion).map((value) => h('p', {}, `The ${newValueWords(value)}`)),
      h('p', 'quiet', 'The criterion passes in your name, and its recording expects this from now on.'),
      problem,
      h('div', {}, submit),
    ),
  );
}
