/**
 * Runs in the page. A card's security code or a PIN is hidden like a password, but is part of what a ticket tests.
 * Whether the form may then be sent is for the guard to say.
 */
export function describeField(element: Element): { isPassword: boolean; isCode: boolean; origin: string } {
  // Playwright types into the control of a label.
  const control = element.matches('input') ? element : (element.closest('label')?.control ?? element);
  const { origin } = window;
  if (!control.matches('input[type=password]')) return { isPassword: false, isCode: false, origin };
  const field = control as HTMLInputElement;
  const labels = [...(field.labels ?? [])].map((label) => label.textContent);
  const words = [field.name, field.id, field.placeholder, field.ariaLabel, ...labels]
    .join(' ')
    .replace(/([a-z])([A-Z])/g, '$1 $2');
  const isCode =
    field.matches(
      '[autocomplete*=cc-], [inputmode=numeric], [inputmode=tel], [pattern^="[0-9]"], [pattern^="\\\\d"]',
    ) ||
    (field.maxLength > 0 && field.maxLength <= 6) ||
    /(?<![a-z])(cv[vcn]2?|csc|pin|security.code|card.code|ssn)(?![a-z])/i.test(words);
  return { isPassword: true, isCode: isCode && !field.matches('[autocomplete*=current-password]'), origin };
}
