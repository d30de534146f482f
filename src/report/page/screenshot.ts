import { around } from '../../box.js';
import type { CheckResult } from '../../record/schema.js';
import { fill, h, type Child } from './dom.js';
import { showDialog, stack } from './parts.js';

export interface Shot {
  url: string;
  caption: string;
  mark?: CheckResult['mark'];
  otherMark?: CheckResult['mark'];
  outcome?: CheckResult['outcome'];
}

const MISSING = "The screenshot is missing. Keep report.html together with the run's folder.";
const WHOLE = { x: 0, y: 0, width: 1, height: 1 };
/** The height of a preview as a share of its width, as in the style sheet. */
const FRAME = 9 / 16;
/** A preview shows no fewer of the screenshot's pixels across than this, so that the element has its surroundings. */
const NARROWEST_VIEW = 620;

/** What was found, beside its picture. */
export function evidence(shot: Shot | undefined, ...findings: Child[]): HTMLElement {
  return h('div', 'evidence', stack(findings), shot && preview(shot));
}

/** A preview that closes in on the marked element, so that its text can be read without a click. */
function preview(shot: Shot): HTMLElement {
  const { picture, image } = markedPicture(shot);
  const frame = h('button', { type: 'button', class: 'frame', onclick: () => enlarge(shot) }, picture);
  const figure = h('figure', 'shot', frame);
  image.addEventListener('load', () => closeIn(picture, image, aroundMarks(shot) ?? WHOLE));
  image.addEventListener('error', () => fill(figure, h('p', 'missing', MISSING)));
  return figure;
}

export function enlarge(shot: Shot): void {
  const original = h('a', { href: shot.url, target: '_blank' }, 'Open the file');
  showDialog(shot.caption, enlarged(shot), h('p', {}, original)).classList.add('wide');
}

/** The whole picture, in a box that is scrolled to its mark. */
export function enlarged(shot: Shot): HTMLElement {
  const { picture, image } = markedPicture(shot);
  const box = h('div', { class: 'enlarged', tabindex: '0', role: 'group', 'aria-label': 'Screenshot' }, picture);
  const { x = 0, y = 0, width = 0, height = 0 } = aroundMarks(shot) ?? {};
  const start = (from: number, length: number, room: number): number => from - Math.max(12, (room - length) / 2);
  image.addEventListener('load', () =>
    box.scrollTo(
      start(x * image.width, width * image.width, box.clientWidth),
      start(y * image.height, height * image.height, box.clientHeight),
    ),
  );
  image.addEventListener('error', () => fill(box, h('p', 'missing', MISSING)));
  return box;
}

function markedPicture(shot: Shot): { picture: HTMLElement; image: HTMLImageElement } {
  const image = h('img', { loading: 'lazy', src: shot.url, alt: `Screenshot: ${shot.caption}` });
  const boxes = [shot.mark, shot.otherMark].map((mark) => {
    if (!mark) return undefined;
    const box = h('span', `mark ${shot.outcome === 'held' ? 'held' : ''}`);
    const [left, top, width, height] = [mark.x, mark.y, mark.width, mark.height].map(percent);
    Object.assign(box.style, { left, top, width, height });
    return box;
  });
  return { picture: h('span', 'picture', image, boxes), image };
}

function aroundMarks({ mark: a, otherMark: b }: Shot): Shot['mark'] {
  return a && b ? around(a, b) : (a ?? b);
}

function closeIn(picture: HTMLElement, image: HTMLImageElement, mark: NonNullable<Shot['mark']>): void {
  const tall = image.naturalHeight / image.naturalWidth;
  const fit = Math.min(0.85 / mark.width, (0.85 * FRAME) / (mark.height * tall), image.naturalWidth / NARROWEST_VIEW);
  // A mark that is taller than the preview is shown whole, in a smaller picture.
  const zoom = Math.max(fit, Math.min(1, FRAME / (mark.height * tall + 0.02)));
  // The share of the picture to push out of view so that `centre` is in the middle, without showing past an edge.
  const shift = (centre: number, visible: number): string =>
    percent(-Math.max(0, Math.min(centre - visible / 2, 1 - visible)));
  picture.style.width = percent(zoom);
  picture.style.left = percent(Math.max(0, (1 - zoom) / 2));
  picture.style.translate = [
    shift(mark.x + mark.width / 2, 1 / zoom),
    shift(mark.y + mark.height / 2, FRAME / (zoom * tall)),
  ].join(' ');
}

function percent(share: number): string {
  return `${share * 100}%`;
}
