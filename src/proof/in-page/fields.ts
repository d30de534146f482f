import type { Sight } from './sight.js';

export interface Fields {
  /** The control that a user means by an element: a label's field, the widget in a wrapper or beside a hidden input. */
  controlOf: (element: Element) => Element;
  /** Each way to say what a control shows as its value. Undefined for what is no field. */
  valuesOf: (control: Element) => string[] | undefined;
  isPassword: (control: Element) => boolean;
  /** What was typed into an input or a text area, to be searched for secrets. Null for a password, which is never read. */
  valueToSearch: (field: Element) => string | null;
}

export function fields({ lineage, isVisible, textOf }: Sight): Fields {
  const WIDGET = '[role=combobox],[role=slider],[role=switch],[role=spinbutton],[aria-haspopup=listbox]';
  const FIELD = `input,select,textarea,${WIDGET}`;
  const NO_VALUE =
    'label,legend,[role=listbox],[aria-live],[data-placeholder],[class*=placeholder i]:not([class*="placeholder:"],[class*="placeholder]"],[class*="placeholder-"]),[id*=placeholder i]';

  const outermost = (all: Element[]): Element[] => all.filter((one) => !all.some((o) => o !== one && o.contains(one)));

  function controlOf(element: Element): Element {
    const field = (element instanceof HTMLLabelElement && element.control) || element;
    if (field.matches(WIDGET) || !field.matches('input,select') || isVisible(field)) return field;
    const beside = outermost([...(field.parentElement?.querySelectorAll(WIDGET) ?? [])].filter(isVisible));
    const isItsOwn = field.parentElement?.querySelectorAll(`:is(input,select):not(${WIDGET})`).length === 1;
    return beside.length === 1 && isItsOwn ? beside[0]! : field;
  }

  /** The choices that a box shows, without its prompt and its arrows and crosses. */
  function choicesIn(box: Element): string {
    const isPrompt = (part: Element): boolean => box.contains(part.closest(NO_VALUE));
    return textOf(box, false, (text, part) => (isPrompt(part) ? '' : text))
      .split(/[\n\u2063]/)
      .map((choice) => choice.trim())
      .filter((choice) => !/^[\s\u200b×✕✖▾▼▲▴⌄\p{Co}]*$/u.test(choice))
      .join('\n');
  }

  function isFramed(element: Element): boolean {
    const style = getComputedStyle(element);
    return parseFloat(style.borderBottomWidth) > 0 || style.boxShadow !== 'none';
  }

  /** A searchable select keeps its input empty, and draws the choice beside it, inside the same frame. */
  function shownAround(input: Element): string {
    if (isFramed(input) && isVisible(input)) return '';
    for (const around of lineage(input).slice(1, 5)) {
      const others = [...around.querySelectorAll(FIELD)].filter((one) => !one.contains(input) && isVisible(one));
      if (others.length > 0 || around.matches('body,form,main,fieldset,tr,dialog')) break;
      const shown = choicesIn(around);
      if (shown || isFramed(around)) return shown;
      if (around.querySelector(NO_VALUE)) break;
    }
    return '';
  }

  const spellings = (choices: string): string[] => [', ', ' ', ''].map((mark) => choices.replaceAll('\n', mark));

  function valuesOf(field: Element): string[] | undefined {
    if (field instanceof HTMLSelectElement) {
      const chosen = [...field.selectedOptions];
      return [chosen.map(({ label }) => label).join(', '), chosen.map(({ value }) => value).join(', ')];
    }
    if (field instanceof HTMLInputElement && field.files) return [[...field.files].map(({ name }) => name).join(', ')];
    if (field.matches('[role=switch]'))
      return field.matches(':checked,:not(input)[aria-checked=true]') ? ['on', 'true'] : ['off', 'false'];
    if (field.matches('[type=checkbox],[type=radio]')) return undefined;
    const spoken = field.ariaValueText ? [field.ariaValueText] : [];
    if (field.matches('input,textarea,output,progress,meter')) {
      const typed = String((field as HTMLInputElement).value);
      const isSelect = field.matches(
        'input:is([role=combobox],[aria-autocomplete],[aria-haspopup]),[role=combobox] input',
      );
      const shown = isSelect && !(typed && isVisible(field)) ? shownAround(field) : '';
      return shown ? spellings(shown) : [...spoken, typed];
    }
    if (field.hasAttribute('aria-valuenow')) return [...spoken, field.getAttribute('aria-valuenow')!];
    if ((field as HTMLElement).isContentEditable) {
      // An editor draws its prompt as generated content.
      return [textOf(field, false, (text, _part, node) => (node ? text : ''))];
    }
    const inner = outermost([...field.querySelectorAll(FIELD)].filter((one) => one.matches(WIDGET) || isVisible(one)));
    const isWidget = field.matches(WIDGET);
    if (inner.length === 1 && (isWidget || inner[0]!.matches(WIDGET)) && !isPassword(inner[0]!)) {
      const values = valuesOf(inner[0]!);
      if (!isWidget || values?.[0]) return values;
    }
    return isWidget ? spellings(choicesIn(field)) : undefined;
  }

  // Selects ask for a "new-password" only to keep the browser's suggestions away.
  const isPassword = (field: Element): boolean =>
    field.matches(
      'input[type=password],input[autocomplete*=password]:not([role=combobox]),[autocomplete=one-time-code]',
    );

  const valueToSearch = (field: Element): string | null =>
    field.matches('[type=password i],[autocomplete*=password i]') ? null : (field as HTMLInputElement).value;

  return { controlOf, valuesOf, isPassword, valueToSearch };
}
