import { Malformed } from '../checks/kind.js';
import { IN_QUOTES, unescaped } from './quotes.js';

/** The roles that take a name. */
const NAMED = new Set(
  `alertdialog banner button cell checkbox columnheader combobox complementary contentinfo dialog figure form grid gridcell
  group heading img link list listbox main menu menubar menuitem menuitemcheckbox menuitemradio meter navigation option
  progressbar radio radiogroup region row rowgroup rowheader search searchbox separator slider spinbutton switch tab table
  tablist tabpanel textbox toolbar tooltip tree treegrid treeitem`.split(/\s+/),
);
/** These seldom have one. By name they would match nothing, and seem absent while they show. */
const KNOWN_BY_TEXT = new Set(['alert', 'article', 'listitem', 'log', 'paragraph', 'status']);
/** Alone, these are the HTML elements. */
const TAGS = new Set(['article', 'button', 'figure', 'form', 'img', 'main', 'meter', 'search', 'table']);

const isRole = (word: string): boolean => NAMED.has(word) || KNOWN_BY_TEXT.has(word);

const WITH_WORDS = new RegExp(`^(.+?)\\s+(has\\s+)?(=\\s*)?${IN_QUOTES.source}$`, 'su');

/**
 * One link of a chain in the words of a snapshot, as a Playwright selector: `dialog`, `button 'Save'`, `button ='Save'`,
 * `label 'Name'`, `text 'Saved'` or `.card has 'Dune'`. Undefined if it is none of these. `linkOf` reads what is before `has`.
 */
export function shortFormSelector(link: string, linkOf: (link: string) => string): string | undefined {
  if (isRole(link)) return TAGS.has(link) ? undefined : `internal:role=${link}`;
  const [, what, has, isWhole, , quoted] = WITH_WORDS.exec(link) ?? [];
  if (!what || !quoted) return undefined;
  const [words, flag] = [unescaped(quoted), isWhole ? 's' : 'i'];
  const [text, attribute] = [JSON.stringify(words) + flag, `"${words.replace(/["\\]/g, '\\$&')}"${flag}`];
  if (has || KNOWN_BY_TEXT.has(what)) {
    const outer = linkOf(what);
    const holds = isWhole ? `internal:has=${JSON.stringify(`internal:text=${text}`)}` : `internal:has-text=${text}`;
    return outer && `${outer} >> ${holds}`;
  }
  if (what === 'text' || what === 'label') return `internal:${what}=${text}`;
  if (what === 'placeholder') return `internal:attr=[placeholder=${attribute}]`;
  return NAMED.has(what) ? `internal:role=${what}[name=${attribute}]` : undefined;
}

/** A quoted text, an attribute, or the name of an element. */
const CSS_TOKEN = /"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'|\[[^\]'"]*\]?|(?<=^|[\s>+~,(])([a-z]+)(?=$|[\s>+~,).#:[])/g;

/**
 * Who writes `dialog` for a role also writes `dialog input`, which as CSS would match nothing, and so seem absent. A role that
 * is an element's name too stands for both. Any other is refused.
 */
export function cssWithRoles(css: string): string {
  return css.replace(CSS_TOKEN, (token, word: string | undefined, at: number) => {
    if (!word || !isRole(word) || TAGS.has(word) || css.startsWith('link[', at)) return token;
    if (word === 'dialog') return ':is(dialog,[role=dialog],[role=alertdialog])';
    if (word === 'menu' || word === 'option') return `:is(${word},[role=${word}])`;
    throw new Malformed(`"${css}" is CSS, in which ${word} is no element. Join a role to the rest with >>.`);
  });
}
