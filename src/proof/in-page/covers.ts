import type { Area, Clipping, Pane } from './clipping.js';
import type { Sight } from './sight.js';

/** Something painted out of the page's flow, which may lie over other things. */
export interface Cover {
  element: Element;
  /** It is the element's ::before or ::after. */
  pseudo?: string;
  area: Area;
  pane: Pane;
  layers: Layer[];
  /** Otherwise it is a backdrop: it dims the whole viewport. */
  opaque: boolean;
}

interface Layer {
  element: Element;
  pseudo?: string;
  z: number;
}

export interface Covers {
  all: () => Cover[];
  isOver: (cover: Cover, element: Element) => boolean;
  /** Whether an open modal dialog shuts the element out. */
  isShutOut: (element: Element) => boolean;
  /** Whether it holds an open modal dialog, which shows while the element's own text does not. */
  holdsModal: (element: Element) => boolean;
}

/**
 * Works from boxes and the order of painting. A hit test alone would miss all that is outside the viewport, inert or
 * `pointer-events: none`, which is most of what lies over or under an overlay.
 */
export function covers({ lineage, isVisible }: Sight, clip: Clipping): Covers {
  const { briefly, styleOf, parentOf, areaOf, isInTopLayer, paneAround, paneWithin } = clip;
  const MOST = 300;
  const [IN_FLOW, TOP] = [-0.5, 2 ** 32];
  const sizeOf = ([x, y]: Area): number => (x[1] - x[0]) * (y[1] - y[0]);
  const fillsViewport = ([x, y]: Area): boolean =>
    x[0] <= 1 && y[0] <= innerHeight / 8 && x[1] >= innerWidth - 20 && y[1] >= innerHeight - 20;

  function hasZ(element: Element): boolean {
    const [style, parent] = [styleOf(element), parentOf(element)];
    if (style.zIndex === 'auto') return false;
    return style.position !== 'static' || (!!parent && /flex|grid/.test(styleOf(parent).display));
  }

  /** The stacking contexts around an element, outermost first, and last the positioned box that paints it, if any. */
  const stackOf = briefly((element: Element): { contexts: Layer[]; box?: Layer } => {
    if (isInTopLayer(element)) return { contexts: [{ element, z: element.matches(':modal') ? TOP : TOP + 1 }] };
    const [style, parent] = [styleOf(element), parentOf(element)];
    if (!parent) return { contexts: [] };
    const outer = stackOf(parent);
    const effects = [style.transform, style.translate, style.scale, style.rotate, style.filter, style.backdropFilter];
    const isContext =
      hasZ(element) ||
      [...effects, style.clipPath, style.maskImage, style.perspective].some((effect) => effect !== 'none') ||
      Number(style.opacity) < 1 ||
      /fixed|sticky|isolate|transform|opacity|paint|layout|strict|content/.test(
        style.position + style.isolation + style.willChange + style.contain,
      );
    if (isContext) return { contexts: [...outer.contexts, { element, z: hasZ(element) ? Number(style.zIndex) : 0 }] };
    return style.position === 'static' ? outer : { contexts: outer.contexts, box: { element, z: 0 } };
  });

  function layersOf(element: Element): Layer[] {
    const { contexts, box } = stackOf(element);
    return [...contexts, ...(box ? [box] : []), { element, z: IN_FLOW }];
  }

  function isLater(upper: Layer, lower: Layer): boolean {
    const [ours, theirs] = [lineage(upper.element).reverse(), lineage(lower.element).reverse()];
    const fork = ours.findIndex((one, at) => one !== theirs[at]);
    if (fork < 0) return upper.pseudo === '::after';
    return !theirs[fork] || (theirs[fork].compareDocumentPosition(ours[fork]!) & Node.DOCUMENT_POSITION_FOLLOWING) > 0;
  }

  function isOver({ element: own, pseudo, layers }: Cover, element: Element): boolean {
    if (!pseudo && lineage(element).includes(own)) return false;
    const others = layersOf(element);
    const fork = layers.findIndex((one, at) => one.pseudo || one.element !== others[at]?.element);
    const [upper, lower] = [layers[fork], others[fork]];
    if (!upper || !lower) return false;
    if (upper.z !== lower.z) return upper.z > lower.z;
    if (upper.z === TOP) return upper.element === dialogs(0).native;
    // Within one layer, all text is painted after all backgrounds.
    return upper.z !== IN_FLOW && isLater(upper, lower);
  }

  const alphaOf = (colour: string): number => Number(/(?:^rgba\(.*,|\/) ([\d.]+)\)$/.exec(colour)?.[1] ?? 1);

  function isSolidImage(image: HTMLImageElement): boolean {
    if (!image.complete || image.naturalWidth === 0 || /contain|none|scale/.test(styleOf(image).objectFit))
      return false;
    const canvas = new OffscreenCanvas(8, 8).getContext('2d')!;
    try {
      canvas.drawImage(image, 0, 0, 8, 8);
      return canvas.getImageData(0, 0, 8, 8).data.every((value, at) => at % 4 < 3 || value > 250);
    } catch {
      // Another origin's pixels cannot be read.
      return /\.jpe?g(\?|$)/i.test(image.currentSrc);
    }
  }

  /** How much of what lies beneath it hides, from 0 to 1. */
  function densityOf(element: Element, style: CSSStyleDeclaration, isPseudo: boolean): number {
    const { backgroundImage: image } = style;
    const blur = Number(/blur\(([\d.]+)px/.exec(style.backdropFilter)?.[1] ?? 0);
    const stops = /^(linear|radial)-gradient/.test(image) && style.backgroundSize === 'auto' ? image : '';
    const gradient = stops.match(/(rgba?|okl..|color)\([^()]*\)/g)?.map(alphaOf) ?? [0];
    const picture = !isPseudo && element instanceof HTMLImageElement && isSolidImage(element) ? 1 : 0;
    const own = Math.max(alphaOf(style.backgroundColor), Math.min(...gradient), Math.min(blur / 10, 0.9), picture);
    if (own === 0 || style.visibility !== 'visible') return 0;
    const styles = [...(isPseudo ? [style] : []), ...lineage(element).map(styleOf)];
    const isShaped = styles.some((one) => one.clipPath !== 'none' || one.maskImage !== 'none');
    if (isShaped || style.mixBlendMode !== 'normal') return 0;
    return styles.reduce((density, one) => density * Number(one.opacity), own);
  }

  function pseudoBox(element: Element, style: CSSStyleDeclaration): DOMRect | undefined {
    if (style.content === 'none' || style.display === 'none') return undefined;
    if ([style.transform, style.translate, style.scale, style.rotate].some((one) => one !== 'none')) return undefined;
    const isHeld = style.position === 'absolute' && styleOf(element).position !== 'static';
    if (!isHeld && style.position !== 'fixed') return undefined;
    const { x, y } = isHeld ? element.getBoundingClientRect() : { x: 0, y: 0 };
    const [left, top, width, height] = [style.left, style.top, style.width, style.height].map(parseFloat);
    return new DOMRect(x + left!, y + top!, width, height);
  }

  const everything = briefly((): { found: Cover[]; dialogs: Element[] } => {
    const [found, dialogs]: [Cover[], Element[]] = [[], []];
    const consider = (element: Element, style: CSSStyleDeclaration, box: DOMRect, pseudo?: string): void => {
      if (!(box.width >= 8 && box.height >= 8)) return;
      const [area, density] = [areaOf(box), densityOf(element, style, pseudo !== undefined)];
      const opaque = density >= 0.95;
      if (!opaque && !(density >= 0.05 && fillsViewport(area) && style.pointerEvents !== 'none')) return;
      if (!isVisible(element)) return;
      if (!pseudo)
        return void found.push({ element, area, opaque, pane: paneAround(element), layers: layersOf(element) });
      let pane = paneWithin(element);
      while (style.position === 'fixed' && pane.outer) pane = pane.outer;
      const layers = [...stackOf(element).contexts, { element, pseudo, z: Number(style.zIndex) || 0 }];
      found.push({ element, pseudo, area, opaque, pane, layers });
    };
    let pseudoBudget = 1000;
    /** `lifted` is the size of the box around it that is out of the flow. What sticks can be scrolled clear of. */
    const visit = (element: Element, lifted?: number, isInSticky = false): void => {
      const style = styleOf(element);
      const { position } = style;
      if (style.display === 'none' || element instanceof SVGElement) return;
      if (element.matches('dialog,[role=dialog],[role=alertdialog],[aria-modal=true]')) dialogs.push(element);
      const sticks = position === 'sticky' || (isInSticky && position !== 'fixed');
      const isLifted = position === 'absolute' || position === 'fixed' || hasZ(element);
      let inner: number | undefined;
      if (!sticks && (isLifted || lifted !== undefined)) {
        const box = element.getBoundingClientRect();
        const size = box.width * box.height;
        // A wrapper often leaves the painting to a child that fills it.
        if (isLifted || size >= lifted! / 2) {
          consider(element, style, box);
          inner = isLifted ? size : lifted;
        }
      }
      if (!sticks && (position !== 'static' || element.matches('html,body,body > *')) && pseudoBudget-- > 0) {
        for (const pseudo of ['::before', '::after']) {
          const own = getComputedStyle(element, pseudo);
          const box = pseudoBox(element, own);
          if (box) consider(element, own, box, pseudo);
        }
      }
      for (const child of [...(element.shadowRoot?.children ?? []), ...element.children]) visit(child, inner, sticks);
    };
    visit(document.documentElement);
    return { found: found.sort((a, b) => sizeOf(b.area) - sizeOf(a.area)).slice(0, MOST), dialogs };
  });

  const dialogs = briefly((_none: 0): { native?: Element; scripted?: Element } => {
    const open = everything(0).dialogs.filter(isVisible);
    const natives = open.filter((one) => one.matches(':modal'));
    // Many a cookie banner claims to be modal. One that is takes the pointer from the page, or makes it inert.
    const isPageOff = styleOf(document.body ?? document.documentElement).pointerEvents === 'none';
    return {
      native: natives.findLast((one) => one.matches(':focus-within')) ?? natives.at(-1),
      scripted: open.findLast(
        (one) => !one.closest('[inert],[aria-hidden=true]') && (isPageOff || one.ariaModal === 'true'),
      ),
    };
  });

  const isShutOut = briefly((element: Element): boolean => {
    const { native, scripted } = dialogs(0);
    if (!native && !scripted) return false;
    const around = lineage(element);
    const isApart = (dialog: Element): boolean => !around.includes(dialog) && !lineage(dialog).includes(element);
    if (native) return isApart(native) && !around.some((one) => one.matches(':popover-open'));
    const isOff = (one: Element): boolean =>
      one.matches('[inert]') || (one.ariaHidden === 'true' && styleOf(one).pointerEvents === 'none');
    return isApart(scripted!) && around.some(isOff);
  });

  function holdsModal(element: Element): boolean {
    const { native } = dialogs(0);
    return native !== undefined && native !== element && lineage(native).includes(element);
  }

  return { all: () => everything(0).found, isOver, isShutOut, holdsModal };
}
