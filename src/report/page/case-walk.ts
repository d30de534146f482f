import { preconditionOf, type Stop, type Walk } from '../cases.js';
import { AUTHOR_WORDS } from '../words.js';
import { checkIcon, checkShot, checkView } from './check-view.js';
import { fill, h, type Child } from './dom.js';
import { button, list, showDialog, stack } from './parts.js';
import { enlarged } from './screenshot.js';
import { fileUrl, type ViewContext } from './view-context.js';

const ARROWS: Record<string, number> = { ArrowLeft: -1, ArrowUp: -1, ArrowRight: 1, ArrowDown: 1 };

/** A dialog that goes through a case, with the page after each step and at each check. */
export function showWalk(context: ViewContext, title: string, { attempt, stops }: Walk): void {
  let current = 0;
  const stage = h('div', 'stack');
  const place = h('span', { class: 'quiet', 'aria-live': 'polite' });
  const rows = stops.map((stop, at) => {
    const label = 'check' in stop ? [checkIcon(stop.check), `Check ${stop.check.description}`] : stop.step;
    return h('button', { type: 'button', onclick: () => show(at) }, label);
  });
  const show = (at: number): void => {
    const stop = stops[at];
    if (!stop) return;
    rows[current]?.removeAttribute('aria-current');
    rows[(current = at)]?.setAttribute('aria-current', 'step');
    fill(place, `${at + 1} of ${stops.length}`);
    fill(stage, stopView(context, stop));
  };
  const controls = h(
    'div',
    'eyebrow',
    button('Previous', () => show(current - 1)),
    button('Next', () => show(current + 1), { primary: true }),
    place,
  );
  const overview = stack(
    preconditionOf(attempt).map((line) => h('p', 'quiet', line)),
    list('ol', 'stops', rows),
    attempt && h('p', 'quiet', `${AUTHOR_WORDS[attempt.kind]}, ${attempt.task}`),
  );
  const dialog = showDialog(title, h('div', 'walk', stack(controls, stage), overview));
  dialog.classList.add('wide', 'tall');
  dialog.addEventListener('keydown', (event) => {
    const by = ARROWS[event.key];
    // In a picture that scrolls, the arrows move the picture.
    if (!by || (event.target as Element).matches('.enlarged')) return;
    event.preventDefault();
    show(current + by);
  });
  show(0);
  controls.querySelector<HTMLElement>('.primary')?.focus();
}

function stopView(context: ViewContext, stop: Stop): Child {
  const none = h('p', 'missing', 'No picture was taken here.');
  if ('check' in stop) {
    const shot = checkShot(context, stop.check);
    return [checkView(context, stop.check, shot), shot ? enlarged(shot) : none];
  }
  const url = fileUrl(context, stop.picture);
  return [
    h('p', {}, h('strong', {}, 'After: '), stop.step),
    url ? enlarged({ url, caption: `After: ${stop.step}` }) : none,
  ];
}
