import type { Area, Clipping, Pane } from './clipping.js';
import type { Cover, Covers } from './covers.js';
import type { Ink } from './ink.js';
import type { Sight } from './sight.js';

/** Why a user cannot see something. The last two pass once a dialog or a menu is closed. */
export type Hindrance = 'hidden' | 'cut off' | 'off the page' | 'covered' | 'behind a dialog' | 'out of reach';

export interface View {
  /** Undefined if a user can see the element: after scrolling if need be, unless `scrolling` is false. */
  hindranceOf: (element: Element, scrolling?: boolean) => Hindrance | undefined;
  isSeen: (element: Element) => boolean;
  /**
   * As `textOf`, less what a user cannot see. With `pastDialogs`, as it will be once dialogs and menus are closed.
   * With `legible`, also less what cannot be made out, and with `except` less the text of the elements that it names.
   */
  seenText: (
    element: Element,
    options?: { styled?: boolean; pastDialogs?: boolean; legible?: boolean; except?: (element: Element) => boolean },
  ) => string;
}

/** What a user can see of all that is rendered. */
export function view({ lineage, isVisible, textOf }: Sight, clip: Clipping, covers: Covers, ink: Ink): View {
  const { briefly, styleOf, parentOf, areaOf, paneAround, paneWithin, through } = clip;
  const holds = (outer: Area, inner: Area): boolean =>
    outer.every(([from, to], at) => from <= inner[at]![0] + 1 && to >= inner[at]![1] - 1);

  /** Whether it is placed beyond the side of the page, where it makes the page scroll to nothing else. */
  const isParked = briefly((element: Element): boolean => {
    const parent = parentOf(element);
    if (!parent) return false;
    if (isParked(parent)) return true;
    if (styleOf(element).position !== 'absolute' || paneAround(element).element) return false;
    const [own, home] = [element.getBoundingClientRect(), parent.getBoundingClientRect()];
    return own.left >= Math.max(innerWidth, home.right) && home.left < innerWidth && home.right <= innerWidth + 1;
  });

  /** The panes that a cover is in, and how much of the cover shows in each. */
  const extentOf = briefly((cover: Cover): Map<Pane, Area | undefined> => {
    const extents = new Map<Pane, Area | undefined>();
    let area: Area | undefined = cover.area;
    for (let pane: Pane | undefined = cover.pane; pane; pane = pane.outer) {
      extents.set(pane, area);
      area &&= through(area, pane, false);
    }
    return extents;
  });

  /** The browser has the last word where it can be asked: a turned or rounded cover is smaller than its box. */
  function isHitFirst(element: Element, [x, y]: Area, cover: Cover): boolean {
    if (cover.pseudo || styleOf(cover.element).pointerEvents === 'none' || cover.element.closest('[inert]'))
      return false;
    const hits = (element.getRootNode() as Document).elementsFromPoint((x[0] + x[1]) / 2, (y[0] + y[1]) / 2);
    return hits[0] === element;
  }

  /** `isBox`: the area is the element's own box, which what the element holds cannot hide. */
  function hindrance(element: Element, box: DOMRect, isBox: boolean, scrolling: boolean): Hindrance | undefined {
    const path: [Pane, Area][] = [];
    let area = areaOf(box);
    let pane: Pane | undefined = isBox ? paneAround(element) : paneWithin(element);
    for (; pane; pane = pane.outer) {
      path.push([pane, area]);
      const next = through(area, pane, scrolling);
      if (next) area = next;
      else if (pane.element) return 'cut off';
      else {
        // A dialog or a menu locks the page's scrolling while it is open.
        const isLocked = pane.outer && !pane.axes[1]!.room && area[0][0] < innerWidth && area[0][1] > 0;
        const isInFlow = (): boolean => lineage(element).every((one) => styleOf(one).position !== 'absolute');
        return isLocked && isInFlow() ? 'out of reach' : 'off the page';
      }
    }
    if (isParked(element) && box.left >= innerWidth) return 'off the page';
    let found: Hindrance | undefined;
    for (const cover of covers.all()) {
      if (!path.some(([, reach]) => holds(cover.area, reach)) && cover.opaque) continue;
      // From the first pane that holds both, they scroll together.
      const [shared, reach] = path.find(([one]) => extentOf(cover).has(one))!;
      const extent = extentOf(cover).get(shared);
      const shown = through(reach, shared, true) && (shared.outer ? reach : through(reach, shared, false));
      if (!extent || (cover.opaque && !holds(extent, shown ?? reach))) continue;
      if (!covers.isOver(cover, element) || (isBox && lineage(cover.element).includes(element))) continue;
      if (isHitFirst(element, areaOf(box), cover)) continue;
      const isDialog = !cover.opaque || cover.element.closest('dialog,[role*=dialog],[role=menu],[role=listbox]');
      if (!isDialog) return 'covered';
      found = 'behind a dialog';
    }
    if (found ?? (covers.isShutOut(element) || (!isBox && covers.holdsModal(element)))) return 'behind a dialog';
    const frame = window.frameElement;
    return frame ? (window.parent as typeof globalThis & Window).__qa?.hindranceOf(frame, scrolling) : undefined;
  }

  function hindranceOf(element: Element, scrolling = true): Hindrance | undefined {
    if (!isVisible(element)) return 'hidden';
    const list = element.localName === 'option' && element.closest('select');
    if (list) return hindranceOf(list, scrolling);
    const box = element.getBoundingClientRect();
    const hasSize = element instanceof SVGElement ? box.width + box.height > 0 : box.width > 0 && box.height > 0;
    const own = hasSize ? hindrance(element, box, true, scrolling) : 'hidden';
    if (!own) {
      // A block is wider than its words, and it is they that must show.
      const isWordsOnly = element.childElementCount === 0 && !element.matches('button,textarea,[role],[alt]');
      const words = isWordsOnly
        ? [...element.childNodes].find((one) => one instanceof Text && one.data.trim())
        : undefined;
      return words && hindranceIn(words as Text, element, scrolling) === 'covered' ? 'covered' : undefined;
    }
    // A styled checkbox or file field is shown by its label, or by what is drawn over it.
    if (element instanceof HTMLInputElement && /checkbox|radio|file|range/.test(element.type)) {
      return [...(element.labels ?? [])].some((one) => !hindranceOf(one, scrolling)) ? undefined : own;
    }
    if (hasSize) return own;
    const inner = [...(element.shadowRoot ?? element).children].map((one) => hindranceOf(one, scrolling));
    if (inner.includes(undefined) || (scrolling && seenText(element))) return undefined;
    return inner.find((one) => one !== 'hidden') ?? 'hidden';
  }

  // The browser updates every range at each change to the document, so there is only one.
  const range = new Range();
  function linesOf(node: Text, from = 0, to = node.length): DOMRect[] {
    range.setStart(node, from);
    range.setEnd(node, to);
    return [...range.getClientRects()].filter(({ width, height }) => width > 0 && height > 0);
  }

  function hindranceIn(node: Text, parent: Element, scrolling: boolean): Hindrance | undefined {
    const all = linesOf(node).map((line) => hindrance(parent, line, false, scrolling));
    return all.includes(undefined) ? undefined : all[0];
  }

  const seenText: View['seenText'] = (root, { styled, pastDialogs, legible, except } = {}) => {
    const passes = (found?: Hindrance): boolean =>
      !found || (pastDialogs === true && (found === 'behind a dialog' || found === 'out of reach'));
    return textOf(root, styled, (text, element, node) => {
      if (!text.trim()) return text;
      if (ink.isInkless(element) || (legible && ink.isIllegible(element)) || except?.(element)) return '';
      if (!node) {
        const box = element.getBoundingClientRect();
        return box.width * box.height === 0 || passes(hindrance(element, box, false, true)) ? text : '';
      }
      const shows = (line: DOMRect): boolean => passes(hindrance(element, line, false, true));
      const lines = linesOf(node);
      const hidden = lines.filter((line) => !shows(line));
      // A line that an ellipsis shortens counts whole. Only lines that are not there at all are left out.
      const isLost = (line: DOMRect): boolean => !lines.some((one) => one.top === line.top && !hidden.includes(one));
      if (hidden.length === lines.length) return '';
      if (!hidden.some(isLost)) return text;
      let [low, high] = [0, node.length];
      const keeps = (at: number): boolean => linesOf(node, at, at + 1).some(shows);
      while (low < high && !keeps(low)) low++;
      // From the end, a long text would be measured letter by letter, so lines are skipped by halving.
      const last = lines.findLast((line) => !hidden.includes(line))!;
      for (let from = low; from < high;) {
        const middle = (from + high) >> 1;
        if ((linesOf(node, middle)[0]?.top ?? Infinity) > last.top + 1) high = middle;
        else from = middle + 1;
      }
      return text.slice(low, high);
    });
  };

  return { hindranceOf, isSeen: (element) => !hindranceOf(element), seenText };
}
