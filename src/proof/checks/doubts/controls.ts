// A control that is sought by its name may have none, or come only under the pointer.
import type { Locator } from 'playwright';
import { iconIn } from '../../in-page/icon.js';
import { locatorOf } from '../../locators/locate.js';
import type { PageSession } from '../../session/page-session.js';
import { wordsOf } from '../../text/words.js';
import { type AnyCheck, type Doubt, quoted } from '../kind.js';

const MOST_ICONS = 40;

/** Words for one thing, in tickets and in the names of icons. They only ever raise a doubt. */
const SYNONYMS = [
  'delete remove discard trash bin',
  'edit rename modify change pencil pen',
  'add new create plus',
  'close dismiss cancel clear remove x xmark times',
  'export download save',
  'import upload attach paperclip',
  'favorite favourite favorites like bookmark save wishlist heart star',
  'settings preferences configure admin gear cog',
  'approve accept confirm complete done check',
  'view show preview hide eye',
  'copy duplicate clone clipboard',
  'print printer',
  'search find magnifying',
  'logout signout log out',
  'refresh reload retry reset undo rotate',
  'next forward right',
  'previous back left',
].map((line) => line.split(' '));

function mayStandFor(icon: string, names: string[]): boolean {
  const shown = wordsOf(icon.replace(/([a-z])([A-Z\d])/g, '$1 $2'));
  const related = (word: string): string[] => [word, ...SYNONYMS.filter((group) => group.includes(word)).flat()];
  return names.flatMap(wordsOf).some((word) => related(word).some((one) => shown.includes(one)));
}

/** Runs in the page. Which of some controls are on offer with no word for them. */
function namelessAmong(controls: Element[]): { at: number; isInMenuBar: boolean }[] {
  const NAMED = '[aria-label],[aria-labelledby],[title],img[alt]:not([alt=""])';
  return controls.flatMap((one, at) => {
    if (one.textContent.trim() || one.matches(NAMED) || one.querySelector(NAMED)) return [];
    const [seen] = __qa.read([one], {});
    return seen!.visible || seen!.onHover ? { at, isInMenuBar: one.closest('nav,header') !== null } : [];
  });
}

async function iconOnly(scope: Locator, names: string[]): Promise<Doubt | undefined> {
  const controls = scope.locator('button:not([role]),[role=button],[role=menuitem],a[href]');
  const nameless = (await controls.evaluateAll(namelessAmong)).slice(0, MOST_ICONS);
  const icons = await Promise.all(
    nameless.map(({ at }) => controls.nth(at).evaluate(iconIn, undefined, { timeout: 2000 })),
  );
  const remedy = 'If that may be the one, aim at it.';
  const known = icons.find((one) => one && mayStandFor(one.icon, names));
  if (known) return { though: `a control with no name shows the icon ${known.icon}`, remedy, isOfTarget: true };
  const hasUnknown = nameless.some(({ isInMenuBar }, at) => !isInMenuBar && !icons[at]);
  return hasUnknown ? { though: 'there is a control with no name', remedy, isOfTarget: true } : undefined;
}

async function onlyUnderPointer(session: PageSession, scope: Locator): Promise<Doubt | undefined> {
  const row = await scope.evaluateAll((all) => __qa.unhoveredRow(all));
  if (row === undefined) return undefined;
  return {
    though: `a script reacts when the pointer is over ${quoted(session, row, 40)}`,
    remedy: 'If it may add the control, hover there and check again.',
    isOfPointer: true,
  };
}

/** For the absence of a control with one of these names from the elements of `scope`. */
export async function doubtAboutControl(
  session: PageSession,
  scope: Locator,
  names: string[],
): Promise<Doubt | undefined> {
  return (await iconOnly(scope, names)) ?? onlyUnderPointer(session, scope);
}

/** As `doubtAboutControl`, if a check's target names a button or a link. */
export async function doubtAboutNamed(session: PageSession, { target }: AnyCheck): Promise<Doubt | undefined> {
  if (!Array.isArray(target)) return undefined;
  const { role = '', name } = target.at(-1)!;
  const around = target.slice(0, -1);
  if (!/^(button|link)$/.test(role) || name === undefined || around.at(-1)?.frame) return undefined;
  const scope = around.length > 0 ? locatorOf(session.page, around) : session.page.locator('body');
  return doubtAboutControl(session, scope, [name]);
}
