import type { CriterionResult, Decision } from '../../record/schema.js';
import { STATUS_WORDS } from '../words.js';
import { h } from './dom.js';
import { icon, showDialog } from './parts.js';
import { saveAndClose } from './saving.js';

type Choice = Decision['verdict'];

export interface Question {
  criterion: CriterionResult;
  action: Decision['action'];
  reviewer: string;
  retiresRecording: boolean;
  save(verdict: Choice, reason: string): Promise<void>;
  onSaved(): void;
}

/** Asks for the verdict and the reason. What was typed stays if saving fails. */
export function askForDecision(question: Question): void {
  const { criterion, action } = question;
  const confirms = action === 'confirm';
  const disputed = criterion.verdict === 'disputed';
  const choices = (['pass', 'fail', 'blocked'] as const).filter(
    (choice) => (choice === criterion.verdict) === confirms,
  );
  // Only between pass and fail is the other verdict obvious. A habitual Enter must not pass what nobody tested.
  const obvious = confirms || criterion.verdict === 'pass' || criterion.verdict === 'fail';
  const radios = choices.map((value, index) =>
    h('input', { type: 'radio', name: 'verdict', value, required: true, checked: obvious && index === 0 }),
  );
  const reason = h('input', { type: 'text', required: !confirms, autocomplete: 'off', maxlength: '5000' });
  const problem = h('div', { role: 'alert' });
  const submit = h('button', { class: 'button primary' }, confirms ? 'Confirm' : 'Save decision');

  const save = (): Promise<void> => question.save(radios.find((radio) => radio.checked)?.value as Choice, reason.value);
  const onsubmit = (event: Event): void => {
    event.preventDefault();
    void saveAndClose({ dialog, submit, problem }, save, () => question.onSaved());
  };
  const dialog = showDialog(
    confirms ? `Confirm ${criterion.verdict}` : disputed ? 'Settle the dispute' : `Overturn ${criterion.verdict}`,
    h(
      'form',
      { class: 'stack', onsubmit },
      h('p', 'note', criterion.text),
      h(
        'fieldset',
        { hidden: confirms },
        h('legend', {}, 'Your verdict'),
        choices.map((choice, index) => h('label', 'choice', radios[index], icon(choice), STATUS_WORDS[choice])),
      ),
      h('label', 'field', confirms ? 'Note (optional)' : 'Reason', reason),
      h(
        'p',
        'quiet',
        `Saved as ${question.reviewer}. The machine's evidence stays.`,
        !confirms &&
          question.retiresRecording &&
          ' The cases that this run recorded or replayed for the criterion are retired.',
      ),
      problem,
      h('div', {}, submit),
    ),
  );
  (obvious ? reason : radios[0])?.focus();
}
