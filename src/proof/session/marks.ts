// Where things are in a screenshot.
import type { Locator, Page } from 'playwright';
import { around, type Box } from '../../box.js';
import type { Seen } from '../in-page/read.js';
import { partly } from '../locators/locate.js';
import { findWords, tidy } from '../text/words.js';

const MOST_CANDIDATES = 200;

export function overlap(a: Box, b: Box): Box | undefined {
  const [x, y] = [Math.max(a.x, b.x), Math.max(a.y, b.y)];
  const [right, bottom] = [Math.min(a.x + a.width, b.x + b.width), Math.min(a.y + a.height, b.y + b.height)];
  return right > x && bottom > y ? { x, y, width: right - x, height: bottom - y } : undefined;
}

/** The part of a box that lies in a picture of `frame`. */
export function markOf(box: Box | undefined, frame: Box): Box | undefined {
  const shown = box && overlap(box, frame);
  if (!shown) return undefined;
  const { x, y, width, height } = frame;
  return {
    x: (shown.x - x) / width,
    y: (shown.y - y) / height,
    width: shown.width / width,
    height: shown.height / height,
  };
}

/** The visible matches. `content` is the box of what they hold, and `panes` are the scrolling boxes around them. */
function placesOf(locator: Locator): Promise<(Seen & { content: Box; panes: Box[] })[]> {
  return locator.evaluateAll((all, most) => {
    const shown = all.slice(0, most).filter((one) => __qa.isVisible(one));
    return __qa.read(shown, { text: true }).map((seen, at) => {
      const range = document.createRange();
      range.selectNodeContents(shown[at]!);
      const line = __qa.lineage(shown[at]!);
      const fixed = line.findIndex((one) => getComputedStyle(one).position === 'fixed');
      const panes = line
        .slice(1, fixed < 0 ? undefined : fixed + 1)
        .filter((one) => !one.matches('html,body') && /auto|scroll/.test(getComputedStyle(one).overflow))
        .map((one) => one.getBoundingClientRect().toJSON() as Box);
      return { ...seen, content: range.getBoundingClientRect().toJSON() as Box, panes };
    });
  }, MOST_CANDIDATES);
}

const inPanes = (box: Box | undefined, panes: Box[]): Box | undefined =>
  panes.reduce<Box | undefined>((left, pane) => left && overlap(left, pane), box);

/** What still shows of a box that was measured on one of the locator's matches, or on the items of one. */
export async function stillShown(locator: Locator, box: Box): Promise<Box | undefined> {
  const place = (await placesOf(locator)).find((one) =>
    overlap(around(one.box, one.content.width ? one.content : one.box), box),
  );
  return place && inPanes(box, place.panes);
}

/** The smallest element that has the words as a check reads them, by whole words and by case. A message comes first. */
export async function boxOfWords(
  scope: Page | Locator,
  words: string,
  matching: Parameters<typeof findWords>[2] = {},
): Promise<Box | undefined> {
  if (!tidy(words)) return undefined;
  const boxes = (await placesOf(scope.getByText(partly(tidy(words)))))
    .filter(({ shell, texts }) => !shell && texts.some((text) => findWords(text, words, matching) !== undefined))
    .sort((a, b) => Number(b.notice) - Number(a.notice))
    .map(({ notice, box, content, panes }) => inPanes(notice ? box : (overlap(content, box) ?? box), panes));
  return boxes.find((box) => box !== undefined);
}
