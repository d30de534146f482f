import { messageOf } from '../../errors.js';
import type { CriterionResult, Decision, TicketResult } from '../../record/schema.js';
import { newValuesOf, newValueWords } from '../new-values.js';
import { STATUS_WORDS } from '../words.js';
import { fill, h, type Child } from './dom.js';
import { icon, notice, showDialog } from './parts.js';

/** Saves a person's answer, and gives what to do once the dialog has closed. */
export type Save = (answer: { verdict: Decision['verdict']; reason: string; accept?: true }) => Promise<() => void>;

/** Asks for the verdict and the reason. */
export function askForDecision(
  ticket: TicketResult,
  criterion: CriterionResult,
  confirms: boolean,
  reviewer: string,
  save: Save,
): void {
  const { verdict, text, retired } = criterion;
  const choices = (['pass', 'fail', 'blocked'] as const).filter((choice) => (choice === verdict) === confirms);
  // Only between pass and fail is the other verdict obvious. A habitual Enter must not pass what nobody tested.
  const obvious = confirms || verdict === 'pass' || verdict === 'fail';
  const radios = choices.map((value, index) =>
    h('input', { type: 'radio', name: 'verdict', value, required: true, checked: obvious && index === 0 }),
  );
  const reason = h('input', { type: 'text', required: !confirms, autocomplete: 'off', maxlength: '5000' });
  const retires = !confirms && ticket.recording !== 'none' && !retired;
  showForm(
    confirms ? `Confirm ${verdict}` : verdict === 'disputed' ? 'Settle the dispute' : `Overturn ${verdict}`,
    confirms ? 'Confirm' : 'Save decision',
    () => save({ verdict: choices[radios.findIndex((radio) => radio.checked)]!, reason: reason.value }),
    h('p', 'note', text),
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
      `Saved as ${reviewer}. The machine's evidence stays.`,
      retires && ' The cases that this run recorded or replayed for the criterion are retired.',
    ),
  );
  (obvious ? reason : radios[0])?.focus();
}

/** Shows what would be written into the recording, and writes it once the person agrees. */
export function askToAccept(criterion: CriterionResult, save: Save): void {
  showForm(
    'Accept the new value',
    'Accept',
    () => save({ verdict: 'pass', reason: '', accept: true }),
    h('p', 'note', criterion.text),
    newValuesOf(criterion).map((value) => h('p', {}, `The ${newValueWords(value)}`)),
    h('p', 'quiet', 'The criterion passes in your name, and its recording expects this from now on.'),
  );
}

/** A dialog that closes once it is saved. If that fails, it stays open with what was typed, and says why. */
function showForm(title: string, action: string, save: () => ReturnType<Save>, ...fields: Child[]): void {
  const problem = h('div', { role: 'alert' });
  const submit = h('button', 'button primary', action);
  const send = async (event: Event): Promise<void> => {
    event.preventDefault();
    submit.disabled = true;
    try {
      const afterwards = await save();
      dialog.close();
      afterwards();
    } catch (error) {
      fill(problem, notice('fail', messageOf(error)));
      submit.disabled = false;
    }
  };
  const onsubmit = (event: Event): void => void send(event);
  const dialog = showDialog(title, h('form', { class: 'stack', onsubmit }, fields, problem, h('div', {}, submit)));
}
