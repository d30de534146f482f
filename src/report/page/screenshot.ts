import type { CheckResult } from '../../record/schema.js';
import { fill, h } from './dom.js';
import { showDialog } from './parts.js';

export interface Shot {
  url: string;
  caption: string;
  mark?: CheckResult['mark'];
  outcome?: CheckResult['outcome'];
}

/** The height of a preview as a share of its width, as in the style sheet. */
const FRAME = 9 / 16;
/** A preview shows no fewer of the screenshot's pixels across than this, so that the element has its surroundings. */
const NARROWEST_VIEW = 620;

/** A preview that closes in on the marked element, so that its text can be read without a click. */
export function preview(shot: Shot): HTMLElement {
  const { picture, image } = markedPicture(shot);
  const frame = h('button', { type: 'button', class: 'frame', onclick: () => enlarge(shot) }, picture);
  const figure = h('figure', 'shot', frame);
  image.addEventListener('load', () => closeIn(picture, image, shot.mark));
  image.addEventListener('error', () =>
    fill(figure, h('p', 'missing', "The screenshot is missing. Keep report.html together with the run's folder.")),
  );
  return figure;
}

export function enlarge(shot: Shot): void {
  const { picture, image } = markedPicture(shot);
  image.addEventListener('load', () =>
    picture.querySelector('.mark')?.scrollIntoView({ block: 'center', inline: 'center' }),
  );
  const original = h('a', { href: shot.url, target: '_blank' }, 'Open the file');
  const scroller = h('div', { class: 'enlarged', tabindex: '0', role: 'group', 'aria-label': 'Screenshot' }, picture);
  showDialog(shot.caption, scroller, h('p', {}, original)).classList.add('wide');
}

function markedPicture({ url, caption, mark, outcome }: Shot): { picture: HTMLElement; image: HTMLImageElement } {
  const image = h('img', { loading: 'lazy', src: url, alt: `Screenshot: ${caption}` });
  const box = mark && h('span', `mark ${outcome === 'held' ? 'held' : ''}`);
  if (mark && box) {
    const [left, top, width, height] = [mark.x, mark.y, mark.width, mark.height].map(percent);
    Object.assign(box.style, { left, top, width, height });
  }
  return { picture: h('span', 'picture', image, box), image };
}

function closeIn(picture: HTMLElement, image: HTMLImageElement, mark: Shot['mark']): void {
  if (!mark) return;
  const tall = image.naturalHeight / image.naturalWidth;
  const fit = Math.min(0.85 / mark.width, (0.85 * FRAME) / (mark.height * tall), image.naturalWidth / NARROWEST_VIEW);
  const zoom = Math.max(1, fit);
  // The share of the picture to push out of view so that `centre` is in the middle, without showing past an edge.
  const shift = (centre: number, visible: number): string =>
    percent(-Math.max(0, Math.min(centre - visible / 2, 1 - visible)));
  picture.style.width = percent(zoom);
  picture.style.translate = [
    shift(mark.x + mark.width / 2, 1 / zoom),
    shift(mark.y + mark.height / 2, FRAME / (zoom * tall)),
  ].join(' ');
}

function percent(share: number): string {
  return `${share * 100}%`;
}
