// The small pieces that every view is made of.
import { STATUS_ORDER } from '../triage.js';
import { STATUS_WORDS, type Status } from '../words.js';
import { fill, h, type Child } from './dom.js';

const SVG = 'http://www.w3.org/2000/svg';
const MARKS: Record<Status, string> = {
  pass: 'M4.8 8.3l2.2 2.2 4.2-4.6',
  fail: 'M5.4 5.4l5.2 5.2M10.6 5.4l-5.2 5.2',
  blocked: 'M4.8 8h6.4',
  disputed: 'M6 6.2a2 2 0 1 1 2.9 1.8c-.6.3-.9.6-.9 1.2M8 11.7v.1',
  'not-run': 'M5 8v.1M8 8v.1M11 8v.1',
};

/** Each status has its own shape, so none depends on colour. */
export function icon(status: Status, label?: string): HTMLElement {
  const svg = document.createElementNS(SVG, 'svg');
  svg.setAttribute('viewBox', '0 0 16 16');
  svg.appendChild(document.createElementNS(SVG, 'path')).setAttribute('d', MARKS[status]);
  const meaning = label ? { role: 'img', 'aria-label': label } : { 'aria-hidden': 'true' };
  return h('span', { class: `icon ${status}`, ...meaning }, svg);
}

export function stack(...children: Child[]): HTMLElement {
  return h('div', 'stack', children);
}

export function pill(status: Status, label = STATUS_WORDS[status]): HTMLElement {
  return h('span', `pill ${status}`, label);
}

export function tag(label: string, tone = ''): HTMLElement {
  return h('span', `tag ${tone}`, label);
}

export function notice(tone: Status | 'human', ...children: Child[]): HTMLElement {
  return h('div', `notice ${tone}`, children);
}

/** Short facts with a dot between them. */
export function facts(...items: Child[]): HTMLElement {
  return h('p', 'facts', ...items.map((item) => item && h('span', {}, item)));
}

export function list(kind: 'ol' | 'ul', style: string, items: Child[]): HTMLElement {
  const rows = items.map((item) => h('li', {}, item));
  return h(kind, style, rows);
}

/** The text of a row in the list of tickets or of jobs. */
export function rowText(id: string, title: string, why: string | false | undefined): HTMLElement {
  const head = h('span', 'row-title', h('span', 'id', id), ' ', title);
  return h('span', 'row-text', head, why && h('span', 'row-why', why));
}

export function fold(key: string, title: Child, open: boolean, ...children: Child[]): HTMLElement {
  return h('details', { class: 'fold', open, 'data-key': key }, h('summary', {}, title), h('div', {}, children));
}

export function bar(counts: Record<Status, number>): HTMLElement {
  const parts = STATUS_ORDER.filter((status) => counts[status] > 0).map((status) => {
    const part = h('span', status);
    part.style.flexGrow = String(counts[status]);
    return part;
  });
  return h('div', { class: 'bar', 'aria-hidden': 'true' }, parts);
}

export function button(label: string, act: () => void, { key = '', primary = false } = {}): HTMLButtonElement {
  const attributes = { type: 'button', class: primary ? 'button primary' : 'button', 'aria-keyshortcuts': key };
  return h('button', { ...attributes, onclick: act }, label, key && h('kbd', { 'aria-hidden': 'true' }, key));
}

/** Text to paste elsewhere, such as a command or lines of config. */
export function snippet(text: string, what: string): HTMLElement {
  const copyButton = button('Copy', () => copy(text, what));
  copyButton.setAttribute('aria-label', `Copy ${what}`);
  return h('div', 'snippet', h('pre', {}, text), copyButton);
}

export function shellWord(text: string): string {
  return /^[\w./@:+-]+$/.test(text) ? text : `'${text.replaceAll("'", `'\\''`)}'`;
}

export function copy(text: string, what: string): void {
  // The clipboard is out of reach on plain HTTP, where many CI systems serve their artifacts.
  Promise.resolve()
    .then(() => navigator.clipboard.writeText(text))
    .then(
      () => announce(`Copied ${what}`),
      () => {
        const field = h('textarea', { rows: '14', readonly: true, 'aria-label': what }, text);
        showDialog(`Copy ${what}`, field);
        field.focus();
        field.select();
      },
    );
}

export const announcer = h('div', { class: 'toast', role: 'status' });
let announcerTimer: number | undefined;

export function announce(message: string): void {
  fill(announcer, message);
  window.clearTimeout(announcerTimer);
  announcerTimer = window.setTimeout(() => fill(announcer), 4000);
}

export function showDialog(title: string, ...children: Child[]): HTMLDialogElement {
  const close = button('Close', () => dialog.close());
  const dialog = h(
    'dialog',
    { 'aria-label': title, onclose: () => dialog.remove() },
    h('div', 'dialog-head', h('h2', {}, title), close),
    children,
  );
  document.body.append(dialog);
  dialog.showModal();
  return dialog;
}
