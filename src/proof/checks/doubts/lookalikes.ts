// A target with the wrong role or class matches nothing on any page, and so would be absent from every one.
import type { Locator, Page } from 'playwright';
import { ownFrames } from '../../../browser/chromium/frames.js';
import { escapeRegExp } from '../../../escape-regexp.js';
import type { Seen } from '../../in-page/read.js';
import { locatorIn, locatorOf } from '../../locators/locate.js';
import type { Part, Target } from '../../locators/target.js';
import type { PageSession } from '../../session/page-session.js';
import { hasWords, tidy } from '../../text/words.js';
import { isAbsence, kindOf } from '../catalog.js';
import type { Check } from '../check.js';
import { type AnyCheck, type Doubt, quoted } from '../kind.js';
import { ERROR, namesMessage } from './messages.js';

const MOST_READ = 10;
const CONTROL = /^(a|button|link|tab|option|menuitem\w*|checkbox|radio|switch|(text|search|combo)box|spinbutton)$/;
const CONTROLS =
  'a,button,select,summary,input[type=submit],[role=button],[role=link],[role=tab],[role=option],[role^=menuitem],[role=combobox]';
const FIELDS = 'input,textarea,[role=textbox],[role=checkbox],[role=radio],[role=switch]';
/** Apps mark their errors in many ways. */
const ERRORS = `:is([role=alert],[class*=error i],[class*=invalid i],[class*=danger],[class*=text-destructive],[class*=text-red]):not(${CONTROLS},:is(${CONTROLS}) *)`;

/** What is easily taken for a role or an element. */
const KIN: Record<string, string> = {
  dialog: '[role=alertdialog],[aria-modal=true],.modal',
  alertdialog: 'dialog,[role=dialog]',
  button: '[role=button],input[type=submit],input[type=button]',
  table: '[role=table],[role=grid],[role=treegrid]',
  tr: '[role=row]',
  li: '[role=listitem]',
  img: '[role=img]',
  checkbox: '[role=switch]',
  switch: 'input[type=checkbox],[role=checkbox]',
  textbox: 'input[type=search],input[type=number],input[role=combobox]',
  searchbox: 'input[type=text],input:not([type])',
  menu: '[role=listbox]',
  listbox: '[role=menu]',
  cell: '[role=gridcell]',
};

const wordsOf = ({ name, containing, label, placeholder }: Part): string[] =>
  [name, containing, label, placeholder].flatMap((one) => one ?? []);

/** What has the part's words under another role or class, or else is of a kindred role. */
function likeOf(scope: Page | Locator, part: Part): Locator | undefined {
  const sort = part.role ?? part.css ?? '';
  const [words, ...more] = wordsOf(part);
  if (part.text !== undefined || part.nth || more.length > 0) return undefined;
  if (words === undefined && ERROR.test(sort)) return scope.locator(ERRORS).filter({ hasText: /\p{L}/u });
  if (words === undefined) return Object.hasOwn(KIN, sort) ? scope.locator(KIN[sort]!) : undefined;
  const literal = escapeRegExp(tidy(words)).replaceAll(' ', '\\s+');
  const whole = new RegExp(`^\\s*${literal}\\s*$`, 'i');
  const edge = (side: RegExp): string => (side.test(tidy(words)) ? '\\b' : '');
  const some = part.partial ? new RegExp(edge(/^\w/) + literal + edge(/\w$/), 'i') : whole;
  const named = scope.getByLabel(some).or(scope.getByPlaceholder(some));
  // A sentence or a menu's label that mentions a button's name is not that button.
  const isControl = CONTROL.test(sort) || sort === '';
  return isControl
    ? named
        .and(scope.locator(`${CONTROLS},${FIELDS}`))
        .or(scope.locator(CONTROLS).filter({ hasText: some }))
        .or(scope.getByText(whole))
        .or(scope.getByLabel(whole))
    : named.or(scope.getByText(some));
}

/** The first link of a chain that finds nothing, or -1. */
async function emptyLink(page: Page, target: Target): Promise<number> {
  for (const at of target.keys()) {
    const { frame: _frame, ...last } = target[at]!;
    if ((await locatorOf(page, [...target.slice(0, at), last]).count()) === 0) return at;
  }
  return -1;
}

async function lookalikeAt(session: PageSession, target: Target, at: number): Promise<string | undefined> {
  const [part, before, rest] = [target[at]!, target.slice(0, at), target.slice(at + 1)];
  const { page } = session;
  // A link without words may be the wrong container for those that follow.
  const without =
    part.text === undefined && wordsOf(part).length === 0 && rest.some((one) => one.text ?? wordsOf(one)[0]);
  const like = without ? locatorOf(page, [...before, ...rest]) : likeOf(at > 0 ? locatorOf(page, before) : page, part);
  const isMessage = namesMessage(part);
  const read = (all: Element[], most: number): Seen[] => __qa.read(all.slice(0, most), { text: true });
  const shown = (await like?.filter({ visible: true }).evaluateAll(read, MOST_READ)) ?? [];
  // A toast names what has just gone.
  const seen = shown.find(({ visible, notice }) => visible && (isMessage || !notice));
  const told = ({ sort, texts }: Seen): string => `${sort}${texts[0] ? ` ${quoted(session, texts[0], 60)}` : ''}`;
  if (seen) return told(seen);
  for (const frame of ownFrames(page, session.host.site.origins).slice(1)) {
    const framed = (await locatorIn(frame, target).evaluateAll(read, MOST_READ)).find(({ visible }) => visible);
    if (framed) return `${told(framed)} in a frame`;
  }
  const words = isMessage && rest.length === 0 ? (part.name ?? part.containing) : undefined;
  const message = [...session.transients.values()].find(
    ({ notice, from, text }) =>
      words && notice && from >= session.since('action').time && hasWords(text, words, { anyCase: true }),
  );
  return message && `the message ${quoted(session, message.text, 60)}`;
}

/** What shows that may have been meant by a target that matches nothing. */
export async function lookalikeOf(session: PageSession, target: Target): Promise<string | undefined> {
  const at = await emptyLink(session.page, target);
  return at < 0 ? undefined : lookalikeAt(session, target, at);
}

const expectsNoMatch = (check: AnyCheck): boolean => kindOf(check).countsMatches?.(check) === true && isAbsence(check);
const placeOf = ({ page }: PageSession): string => page.url().replace(/\?.*/, '');

const AIM_AT_IT = 'If that is what must be absent, aim at it.';

/** For the absence of a check's target, by what shows now. */
export async function doubtAboutLookalike(session: PageSession, check: AnyCheck): Promise<Doubt | undefined> {
  const lookalike = Array.isArray(check.target) && expectsNoMatch(check) && (await lookalikeOf(session, check.target));
  if (!lookalike) return undefined;
  return {
    though: `the page has ${lookalike}, which its target does not match`,
    remedy: AIM_AT_IT,
    isOfLookalike: true,
  };
}

/** Follows the targets that an agent expects to be absent, and doubts one that only ever missed something like it. */
export class Lookalikes {
  /** Targets that have matched something. */
  readonly #trusted = new Set<string>();
  readonly #found = new Map<string, { place: string; lookalike: string }>();

  constructor(private readonly session: PageSession) {}

  openCase(): void {
    this.#found.clear();
  }

  /** Call whenever the page may show what the check is about: before each action, and around the check itself. */
  async look(check: Check): Promise<void> {
    const { session } = this;
    const { target } = check;
    const key = JSON.stringify(target);
    if (!target || !expectsNoMatch(check) || this.#trusted.has(key)) return;
    const look = async (): Promise<void> => {
      const at = await emptyLink(session.page, target);
      if (at < 0) return void this.#trusted.add(key);
      const lookalike = await lookalikeAt(session, target, at);
      if (lookalike) this.#found.set(key, { place: placeOf(session), lookalike });
    };
    // The check itself says what is wrong with a selector or the page.
    await session.ask(look()).catch(() => undefined);
  }

  hasMatched({ target }: Check): boolean {
    return this.#trusted.has(JSON.stringify(target));
  }

  /** `given` is how the agent wrote the target. */
  doubtAbout(check: Check, given: string): Doubt | undefined {
    const key = JSON.stringify(check.target);
    const found = this.#found.get(key);
    if (!expectsNoMatch(check) || this.#trusted.has(key) || found?.place !== placeOf(this.session)) return undefined;
    return {
      though: `the page showed ${found.lookalike}, which "${given}" does not match`,
      remedy: AIM_AT_IT,
    };
  }
}
