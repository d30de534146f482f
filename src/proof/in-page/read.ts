import type { Fields } from './fields.js';
import type { Hover } from './hover.js';
import type { LongLists, Place } from './long-lists.js';
import type { Blank } from './blank.js';
import type { Mismatch, Mismatches, SoughtWords } from './mismatch.js';
import type { Media } from './media.js';
import type { Prices } from './prices.js';
import type { Hindrance, View } from './view.js';
import type { Sight } from './sight.js';
import type { States } from './states.js';
import type { Styles } from './styles.js';
import type { Watch } from './watch.js';

export interface Question {
  /** The words by which the elements were found. One that has them only hidden, or within a longer word, is left out. */
  sought?: SoughtWords[];
  /** Keep such an element too. */
  loosely?: boolean;
  /** Read the items of the elements, not the elements. */
  items?: boolean;
  /** Of a table row, read the cell under this header. */
  column?: string;
  text?: boolean;
  /** Read also the text that only an open dialog or menu keeps from view. */
  pastDialogs?: boolean;
  /** Leave out the text that is blurred past reading, or has the colour of what is behind it. */
  legible?: boolean;
  /** Read the text also as a number is meant to be read from it. */
  amount?: boolean;
  /** Leave out the text of toasts and the like. */
  withoutMessages?: boolean;
  /** A state of a player or a canvas, which is too costly to read unasked. */
  media?: string;
  value?: boolean;
  attribute?: string;
  style?: string;
  states?: boolean;
  blank?: boolean;
  place?: boolean;
}

export interface Seen {
  /** A user can see it, after scrolling if need be. */
  visible: boolean;
  hindrance?: Hindrance;
  /** It is hidden, as a control or a part of one, only until the pointer is over it. */
  onHover: boolean;
  mismatch?: Mismatch;
  /** It takes up room and shows nothing. Only for the first few of many. */
  blank?: boolean;
  /** It has no words and is animated without end, as a placeholder is. Asked along with `blank`. */
  pulses?: boolean;
  /** It is an option that a closed list offers, and does not show. */
  unchosen: boolean;
  /** Its role or tag, for a message. */
  sort: string;
  /** The nearest part of the page around it that a user would name. Only for the first few of many. */
  within?: { sort: string; name?: string };
  /** It is the frame that every page has, such as body. */
  shell: boolean;
  notice: boolean;
  /** It is in a dialog that is not open. */
  inClosedDialog: boolean;
  /** A table row of several cells. */
  row: boolean;
  /** A table row of one cell across the columns, such as "No results". */
  isNote: boolean;
  /** In rebuilt text that has vanished: it only surrounded what showed, and may never have been a message itself. */
  around: boolean;
  /** As written, and as CSS transforms it if that differs. */
  texts: string[];
  /** The text, where a number read from it would be wrong: without a struck-out price, and with raised cents as a fraction. */
  amount?: string;
  /** Each way to say a field's value. Undefined for what is no field, and for a password. */
  values?: string[];
  password: boolean;
  /** Of an image from the page's own site that could not be loaded, or one that has no address. */
  brokenSource?: string;
  /** It is a rich-text editor, whose blank lines cannot be counted. */
  rich: boolean;
  media?: boolean | 'pending';
  attribute?: string | null;
  style?: string;
  /** Only those that can apply to the element. */
  states?: Record<string, boolean>;
  box: { x: number; y: number; width: number; height: number };
  place?: Place;
  inFrame: boolean;
}

export interface Reader {
  read(elements: Element[], question: Question): Seen[];
}

export function reader(
  page: Sight & View & Fields & Media & LongLists & Hover & States & Styles & Prices & Mismatches & Blank,
  watcher: Watch,
): Reader {
  const { textOf, lineage, hindranceOf, seenText, controlOf, valuesOf, isPassword, statesOf, shownStyle } = page;

  const isNote = (row: Element): boolean => row.matches('tr:has(> td[colspan]:not([colspan="1"]):only-child)');

  const isInClosedDialog = (element: Element): boolean =>
    lineage(element)
      .slice(1)
      .some((one) => one.matches('dialog,[role=dialog],[role=alertdialog]') && !page.isVisible(one));

  function itemsOf(list: Element): Element[] {
    for (const selector of ['tr,[role=row]', 'li,[role=listitem]', 'option,[role=option]']) {
      const all = list.matches(selector) ? [] : [...list.querySelectorAll(selector)];
      if (all.length === 0 || !list.matches('table,tbody,ul,ol,select,[role]')) continue;
      const isNested = (item: Element): boolean => list.contains(item.parentElement!.closest(selector));
      const isData = (row: Element): boolean =>
        !row.closest('thead,tfoot') && row.querySelector('td,[role=cell],[role=gridcell]') !== null && !isNote(row);
      // A grid with pinned columns has each row once for each part.
      const indexes = new Set<string | null>();
      const isRepeat = ({ ariaRowIndex: at }: Element): boolean => at !== null && indexes.size === indexes.add(at).size;
      return all.filter((item) => !isNested(item) && (!selector.startsWith('tr') || (isData(item) && !isRepeat(item))));
    }
    const children = [...(list.shadowRoot ?? list).children];
    const inner = list.querySelectorAll('table,ul,ol,[role=grid],[role=treegrid]');
    const wraps = inner.length === 1 && !children.some((one, at) => at > 0 && one.localName === children[0]!.localName);
    return wraps ? itemsOf(inner[0]!) : list.matches('table,tbody') ? [] : children;
  }

  function cellsUnder(header: string, rows: Element[]): Element[] {
    const plain = (text: string): string => text.toLowerCase().replace(/[^\p{L}\p{N}#%]/gu, '');
    const table = rows[0]?.closest('table,[role=table],[role=grid],[role=treegrid]');
    const headers = table?.querySelectorAll('th,[role=columnheader]');
    const found = [...(headers ?? [])].find((cell) => plain(textOf(cell)) === plain(header));
    // A grid may keep its cells in any order, and number them.
    const numbered = `:is([role=gridcell],[role=cell],td)[aria-colindex="${Number(found?.ariaColIndex)}"]`;
    if (table?.querySelector(numbered)) {
      const parts = (row: Element): Element[] =>
        row.ariaRowIndex ? [...table.querySelectorAll(`[aria-rowindex="${Number(row.ariaRowIndex)}"]`)] : [];
      const cellIn = (row: Element): Element | null => row.querySelector(numbered);
      return [...new Set(rows.flatMap((row) => cellIn(row) ?? parts(row).map(cellIn).find(Boolean) ?? []))];
    }
    const index = found ? [...found.parentElement!.children].indexOf(found) : -1;
    return rows.flatMap((row) => (row.querySelector('td,[role*=cell]') && row.children[index]) || []);
  }

  /** The frame that every page has, such as body or an app's root, whatever that is called. */
  function isShell(element: Element): boolean {
    if (element.matches('html,body,main,#root,#app,#__next')) return true;
    if (!element.matches('body > *') || element.hasAttribute('role') || !element.querySelector('main,nav'))
      return false;
    return [...document.body.children].every((other) => other === element || textOf(other) === '');
  }

  function partAround(element: Element): Seen['within'] {
    const PART = 'dialog,nav,header,footer,aside,main,form,table,fieldset,section,article';
    const ROLE = /^(\w*dialog|navigation|banner|contentinfo|main|table|\w*grid|region|tabpanel|menu|alert|status)$/;
    const part = lineage(element).find(
      (one, at) => at > 0 && (one.matches(PART) || ROLE.test(one.getAttribute('role') ?? '')),
    );
    if (!part) return undefined;
    const title = part.querySelector(':scope > :is(caption,legend),h1,h2,h3,h4');
    const name = part.getAttribute('aria-label') ?? (title ? textOf(title) : undefined);
    return { sort: part.getAttribute('role') ?? part.localName, name };
  }

  /** Two attributes of a field keep what the page was loaded with, whatever the user has done since. */
  function attributeOf(element: Element, name: string): string | null {
    if (!(element instanceof HTMLInputElement) || !/^(checked|value)$/i.test(name)) return element.getAttribute(name);
    if (/^checked$/i.test(name)) return element.checked ? (element.getAttribute(name) ?? '') : null;
    return element.value === '' && !element.hasAttribute(name) ? null : element.value;
  }

  function brokenSourceOf(element: Element): string | undefined {
    if (!(element instanceof HTMLImageElement) || !element.complete || element.naturalWidth > 0) return undefined;
    if (element.currentSrc.startsWith(`${origin}/`)) return element.currentSrc;
    // A script may keep the address in a data attribute until the image is scrolled to, and a style may draw one.
    const mayShow = Object.keys(element.dataset).length > 0 || getComputedStyle(element).backgroundImage !== 'none';
    return element.currentSrc || element.getAttribute('src') || element.srcset || mayShow ? undefined : 'about:blank';
  }

  function read(elements: Element[], question: Question): Seen[] {
    const wrong = new Map(page.mismatches(elements, question.sought ?? []).map((one, at) => [elements[at]!, one]));
    const isLeftOut = (mismatch?: Mismatch): boolean => mismatch?.how === 'piece' || mismatch?.how === 'hidden';
    const meant = question.loosely ? elements : elements.filter((one) => !isLeftOut(wrong.get(one)));
    let all = question.items ? meant.flatMap(itemsOf) : meant;
    if (question.column) all = cellsUnder(question.column, all);
    const showsOnHover = page.showsOnHover();
    return all.map((element, at) => {
      const field = controlOf(element);
      const password = isPassword(field);
      const hindrance = hindranceOf(element);
      const { x, y, width, height } = element.getBoundingClientRect();
      const { attribute, style, pastDialogs, legible } = question;
      const way = { pastDialogs, legible, except: question.withoutMessages ? watcher.isInMessage : undefined };
      const text = question.text ? seenText(element, way) : undefined;
      const styled = text && all.length <= 200 ? seenText(element, { ...way, styled: true }) : text;
      return {
        visible: !hindrance,
        hindrance,
        onHover: hindrance === 'hidden' && showsOnHover(element),
        mismatch: wrong.get(element),
        blank: question.blank && at < 50 && !hindrance && page.isBlank(element),
        pulses: question.blank && page.pulses(element),
        unchosen: element instanceof HTMLOptionElement && !element.selected && width === 0,
        sort: element.getAttribute('role') ?? element.localName,
        within: at < 10 ? partAround(element) : undefined,
        shell: isShell(element),
        notice: all.length <= 10 && watcher.isNotice(element),
        inClosedDialog: hindrance === 'hidden' && isInClosedDialog(element),
        around: element.hasAttribute('qa-around'),
        isNote: isNote(element),
        row: element.matches('tr,[role=row]') && element.children.length > 1,
        texts: text === undefined ? [] : [...new Set([text, styled!, ...watcher.bubbleOf(field)])],
        amount: question.amount && text ? page.amountIn(element) : undefined,
        values: question.value && !password ? valuesOf(field) : undefined,
        password,
        brokenSource: brokenSourceOf(element),
        rich: (field as HTMLElement).isContentEditable === true,
        media: question.media ? page.mediaState(element, question.media) : undefined,
        attribute: attribute && !(password && /^value$/i.test(attribute)) ? attributeOf(element, attribute) : undefined,
        style: style && shownStyle(element, style),
        states: question.states ? statesOf(element) : undefined,
        box: { x, y, width, height },
        place: question.place ? page.placeOf(element) : undefined,
        inFrame: window !== top,
      };
    });
  }

  return { read: (...asked) => page.atOneMoment(() => read(...asked)) };
}
