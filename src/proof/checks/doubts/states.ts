// An app may show a state by its looks alone, and then no element is ever in that state for a check.
import { locatorOf } from '../../locators/locate.js';
import type { PageSession } from '../../session/page-session.js';
import type { AnyCheck, Doubt } from '../kind.js';

/** What a page has somewhere if it tells of each state. */
const MARKS: Record<string, string> = {
  selected: '[aria-selected],[aria-current]',
  pressed: '[aria-pressed]',
};

/** Runs in the page. */
function isUnmarked([element]: Element[], mark: string): boolean {
  const sort = element!.closest('a,button,[role]')?.localName ?? element!.localName;
  const likes = [...(element!.getRootNode() as Document).querySelectorAll(mark)];
  return !element!.matches('option') && !likes.some((one) => one.localName === sort || element!.contains(one));
}

/** Runs in the page. */
function looksDisabled([element]: Element[]): boolean {
  const isOff = (one: Element | null): boolean =>
    one?.matches('[data-disabled]:not([data-disabled=false]),[disabled]') ||
    [...(one?.classList ?? [])].some((name) => /^([a-z_-]*[-_])?disabled$/i.test(name));
  const ignoresPointer = (one: Element): boolean => getComputedStyle(one).pointerEvents === 'none';
  const isDead =
    element!.matches('a,button,[role=button]') && ignoresPointer(element!) && !ignoresPointer(document.body);
  return isDead || isOff(element!) || isOff(element!.parentElement);
}

/** For a check that an element is in the state `name`, or with `not` that it is not. */
export async function doubtAboutState(session: PageSession, check: AnyCheck, name: string): Promise<Doubt | undefined> {
  const elements = locatorOf(session.page, check.target!).filter({ visible: true });
  const mark = check.not ? MARKS[name] : undefined;
  if (mark && (await elements.evaluateAll(isUnmarked, mark))) {
    return {
      though: `nothing of its sort on this page says whether it is ${name}`,
      remedy: 'If the app shows that by a class or a colour, check that.',
    };
  }
  if (name === (check.not ? 'disabled' : 'enabled') && (await elements.evaluateAll(looksDisabled)))
    return {
      though: 'a class, an attribute or a style calls it disabled',
      remedy: 'If it has to work, use it and check what it does.',
    };
  return undefined;
}
