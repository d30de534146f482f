import { h } from './dom.js';
import { announce, showDialog } from './parts.js';
import type { RunView } from './run-view.js';

interface Shortcut {
  does: string;
  liveOnly?: boolean;
  act(view: RunView): void;
}

const toOpen = (by: 1 | -1) => (view: RunView) => {
  if (!view.moveToOpen(by)) announce(view.whyNoneOpen());
};
const pressKey = (key: string) => (view: RunView) => view.press(`[aria-keyshortcuts="${key}"]`);

const SHORTCUTS = new Map<string, Shortcut>([
  ['n', { does: 'Next open verdict', act: toOpen(1) }],
  ['p', { does: 'Previous open verdict', act: toOpen(-1) }],
  ['j', { does: 'Next ticket', act: (view) => view.moveTicket(1) }],
  ['k', { does: 'Previous ticket', act: (view) => view.moveTicket(-1) }],
  ['c', { does: 'Confirm the verdict', liveOnly: true, act: pressKey('c') }],
  ['o', { does: 'Overturn it, or settle a dispute', liveOnly: true, act: pressKey('o') }],
  ['r', { does: 'Re-check the ticket with a fresh login', liveOnly: true, act: pressKey('r') }],
  ['s', { does: 'Enlarge the screenshot', act: (view) => view.press('.frame') }],
  ['t', { does: 'Step through the case, with the arrow keys', act: (view) => view.press('.step-through') }],
  ['b', { does: 'Copy a bug report', act: pressKey('b') }],
  ['/', { does: 'Search. Enter keeps it, and Escape clears it', act: (view) => view.list.search.focus() }],
]);

export function listenForKeys(live: boolean, activeView: () => RunView | undefined): void {
  document.addEventListener('keydown', (event) => {
    if (event.ctrlKey || event.metaKey || event.altKey || document.querySelector('dialog[open]')) return;
    const view = activeView();
    if (event.target instanceof HTMLInputElement) {
      if (event.target !== view?.list.search) return;
      if (event.key === 'Escape') view.list.clearSearch();
      if (event.key === 'Escape' || event.key === 'Enter') view.leaveSearch();
      return;
    }
    const shortcut = SHORTCUTS.get(event.key);
    if (event.key === '?') showKeys(live);
    else if (view && shortcut) shortcut.act(view);
    else return;
    event.preventDefault();
  });
}

export function showKeys(live: boolean): void {
  const rows = [...SHORTCUTS]
    .filter(([, { liveOnly }]) => live || !liveOnly)
    .map(([key, { does }]) => [h('dt', {}, h('kbd', {}, key)), h('dd', {}, does)]);
  showDialog(
    'Keys',
    h('dl', 'keys', rows),
    !live &&
      h('p', 'quiet', 'To confirm, overturn or re-check from this page, open it with ', h('code', {}, 'qa ui'), '.'),
  );
}
