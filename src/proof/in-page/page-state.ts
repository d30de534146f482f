import type { LoadingSigns } from '../../browser/readiness/signs.js';
import type { Sight } from './sight.js';
import type { Timers } from './timers.js';
import type { EventStream, UnderWay } from './under-way.js';
import type { View } from './view.js';
import type { Watch } from './watch.js';

export interface PageState {
  ready: boolean;
  blank: boolean;
  /** What says that content is still to come. */
  placeholder?: string;
  /** The main heading of an error page, which many apps answer with 200. */
  denial?: string;
  /** It shows rows or cards, and no list or table is empty. */
  filled: boolean;
  hasEmptyList: boolean;
  /** It has something that an error page lacks, in whatever language. */
  substantial: boolean;
  timers: number[];
  /** For how long it has been at work on a database, a cache, a file or a key. */
  localWorkMs?: number;
  eventStreams: EventStream[];
}

export interface PageStates {
  pageState(): Promise<PageState>;
}

export function pageStates(
  page: Sight & View & Timers,
  watcher: Watch,
  signs: LoadingSigns,
  underWay: UnderWay,
): PageStates {
  const { isVisible, textOf, lineage } = page;
  /** What an app shows around every page, its error pages too. */
  const CHROME =
    'nav,aside,footer,header:not(:is(main,article,section) *),search,[role=navigation],[role=banner],[role=contentinfo],[role=complementary],[role=search]';
  const RECORD = 'tr,li,dl,option,[role=row],[role=listitem],[role=option]';
  const LIST = 'table,ul,ol,[role=list],[role=table],[role=grid],[role=treegrid],[role=tree],[role=feed]';
  const LOADING = new RegExp(`^(?:(?:${signs.words}).{0,30}(?:…|\\.\\.\\.)|loading)$`, 'i');
  const DENIAL = new RegExp(signs.denials, 'i');

  function everyElement(root: ParentNode = document): Element[] {
    const all = [...root.querySelectorAll('*')];
    return all.concat(all.flatMap(({ shadowRoot }) => (shadowRoot ? everyElement(shadowRoot) : [])));
  }

  const isContent = (element: Element): boolean => !lineage(element).some((one) => one.matches(CHROME));
  const mainHeading = (): string | undefined => {
    const headings = ['h1', 'h2,[role=heading]'].flatMap((level) => [...document.querySelectorAll(level)]);
    const heading = headings.find((one) => isContent(one) && textOf(one));
    return heading && textOf(heading);
  };

  let used: { around: Element[]; heading?: string; address: string } | undefined;
  for (const type of ['pointerdown', 'input']) {
    const note = (event: Event): void => {
      const [target] = event.composedPath();
      if (!event.isTrusted || !(target instanceof Element) || !isContent(target)) return;
      const around = lineage(target).filter((one, at) => at === 0 || one.matches(`${LIST},${RECORD},form`));
      used = { around, heading: mainHeading(), address: location.pathname };
    };
    addEventListener(type, note, true);
  }

  /** The user has worked on this page, and it is still the one that they worked on. */
  function wasUsed(): boolean {
    if (!used || used.address !== location.pathname || used.heading !== mainHeading()) return false;
    return used.around.some((one) => one.isConnected && !one.matches('a,a *'));
  }

  /** A link on the page calls this address what its heading calls it. */
  function isNamedByLink(): boolean {
    const heading = mainHeading()?.toLowerCase();
    const leadsHere = (link: HTMLAnchorElement | HTMLAreaElement): boolean =>
      link.href === location.href && link.getAttribute('href') !== '';
    return [...document.links].some((link) => leadsHere(link) && textOf(link).toLowerCase() === heading);
  }

  /** An error page has links too, so they do not count. */
  const ownText = (element: Element): string =>
    textOf(element, false, (text, part) => (part.closest(`a,button,pre,${CHROME}`) ? '' : text))
      .replace(/[\s\u2063]+/g, ' ')
      .trim();

  function isCard(element: Element): boolean {
    if (element.matches('p,a,h1,h2,h3,span,script,td,th')) return false;
    const twins = [element.previousElementSibling, element.nextElementSibling].filter(
      (other) =>
        other?.localName === element.localName &&
        other.classList[0] === element.classList[0] &&
        !other.querySelector('h1,nav,main') &&
        other.textContent.trim() !== '',
    );
    return twins.length >= (element.classList.length > 0 || element.matches('article') ? 1 : 2);
  }

  /** "Loading" may be the status of a lorry. */
  function isStatus(element: Element, text: string): boolean {
    const record = lineage(element).find((one) => one.matches(RECORD) || isCard(one));
    return (
      !!record &&
      !element.closest('[role=status],[aria-live]') &&
      /[\p{L}\p{N}]/u.test(textOf(record).replace(text, ''))
    );
  }

  function placeholderIn(all: Element[], lines: string[], filled: boolean): string | undefined {
    // In any language, a short line that trails off says that more is to come.
    const says = (text: string): boolean => LOADING.test(text) || (!filled && /^\p{L}.{1,30}(…|\.\.\.)$/u.test(text));
    for (const text of new Set(lines.filter(says))) {
      const bare = text.replace(/[\s\u2063]/g, '');
      const holders = all.filter((one) => one.childElementCount < 4 && one.textContent.replace(/\s/g, '') === bare);
      const isPrompt = (one: Element): boolean =>
        !LOADING.test(text) &&
        !!one
          .closest(`a,button,label,select,[role],[class*=placeholder i],[id*=placeholder i],${CHROME}`)
          ?.matches(':not(main,[role=main],[role=status],[role=tabpanel],[role=region])');
      const shown = holders.filter(isVisible);
      if (
        shown.length === 0
          ? LOADING.test(text)
          : !shown.some((one) => isPrompt(one)) && shown.some((one) => !isStatus(one, text))
      )
        return text;
    }
    // A bar of plain boxes that stands still is a gauge, even if it states no value. A picture may move unseen.
    const waits = '[role=progressbar]:not([aria-valuenow]):is(:not(:has(*)),:has(img,svg,canvas))';
    const busy = filled ? signs.busy : `${signs.busy},${waits},progress:indeterminate`;
    const spins = (one: Element): boolean =>
      !filled && one.matches(signs.spinners) && one.getAnimations({ subtree: true }).length > 0;
    return all.some((one) => (one.matches(busy) || spins(one)) && isVisible(one)) ? 'a busy indicator' : undefined;
  }

  async function pageState(): Promise<PageState> {
    // Read first, as the time that the rest takes would count as a pause in the work.
    const localWorkMs = window.__qaLocalWorkMs;
    await watcher.flush();
    const root = document.body ?? document.documentElement;
    const all = everyElement();
    const text = root ? textOf(root) : '';
    const inContent = (selector: string): Element[] =>
      all.filter((one) => one.matches(selector) && one.checkVisibility() && isContent(one));
    // Many apps keep an empty list for toasts on every page.
    const floats = (list: Element): boolean =>
      lineage(list)
        .slice(0, 3)
        .some((one) => getComputedStyle(one).position === 'fixed');
    const lists = inContent(LIST).filter((list) => !floats(list));
    const isRow = (one: Element): boolean => one.matches(RECORD) && !one.closest('thead,select');
    const hasRecords = all.some(
      (one) =>
        (isRow(one) || isCard(one)) &&
        isContent(one) &&
        !one.querySelector('h1,nav,main') &&
        ownText(one) !== '' &&
        !LOADING.test(ownText(one)),
    );
    const isEmpty = (list: Element): boolean => ![...list.querySelectorAll('*')].some(isRow);
    const hasEmptyList = lists.some(isEmpty);
    const filled = hasRecords && !hasEmptyList;
    const isSubstantial = (): boolean =>
      hasRecords ||
      lists.some((list) => isEmpty(list) || list.matches('table,[role*=grid]') || list.childElementCount > 6) ||
      inContent('input:not([type=search],[type=submit],[type=button]),select,textarea').length > 1 ||
      inContent('textarea,select,[type=checkbox],canvas,video,iframe,[contenteditable=true],[role=tab]').length > 0 ||
      inContent('button,[role=button]').length > 2 ||
      inContent('h1,h2,h3,h4').length > 3 ||
      wasUsed() ||
      isNamedByLink() ||
      ownText(root).length > 500;
    const headings = [...document.querySelectorAll('h1')].map((one) => textOf(one)).concat(mainHeading() ?? []);
    const bars = `[role=progressbar]${filled ? '' : `,${signs.spinners},[class*=progress i]`}`;
    const isValueless = (one: Element): boolean =>
      one.matches(bars) &&
      !one.closest('[aria-valuenow]') &&
      !one.querySelector('[aria-valuenow]') &&
      textOf(one) === '';
    const state: PageState = {
      ready: document.readyState === 'complete',
      blank:
        (text === '' || (text.length < 20_000 && page.seenText(root, { pastDialogs: true }) === '')) &&
        ![...document.querySelectorAll('img,canvas,svg,iframe,input')].some(page.isSeen),
      placeholder: placeholderIn(all, text.split('\n'), filled),
      denial: headings.find((heading) => heading.length < 80 && DENIAL.test(heading)),
      filled,
      hasEmptyList,
      substantial: !!root && isSubstantial(),
      timers: page.timers(),
      localWorkMs,
      eventStreams: underWay.eventStreams(),
    };
    if (state.placeholder) return state;
    if (await underWay.isAnyMoving(all.filter(isValueless))) return { ...state, placeholder: 'a moving progress bar' };
    return state;
  }

  return { pageState };
}
