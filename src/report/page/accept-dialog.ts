import type { CriterionResult } from '../../record/schema.js';
import { newValuesOf, newValueWords } from '../new-values.js';
import { h } from './dom.js';
import { button, showDialog } from './parts.js';
import { saveAndClose } from './saving.js';

/** Shows what would be written into the recording, and writes it once the person agrees. */
export function askToAccept(criterion: CriterionResult, save: () => Promise<void>, onSaved: () => void): void {
  const problem = h('div', { role: 'alert' });
  const accept = (): void => void saveAndClose({ dialog, submit, problem }, save, onSaved);
  const submit = button('Accept', accept, { primary: true });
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
