import type { Check } from '../check.js';
import { title, url } from './address.js';
import { count, text, value, visible } from './content.js';
import { attribute, state, style } from './element.js';
import { consoleError, dialog, download, request } from './events.js';
import type { AnyCheck, Kind } from './kind.js';
import { aligned, size } from './layout.js';
import { order } from './order.js';

export const KINDS: Record<Check['kind'], Kind> = {
  visible,
  text,
  value,
  count,
  url,
  title,
  state,
  attribute,
  style,
  size,
  aligned,
  order,
  request,
  console: consoleError,
  download,
  dialog,
};

/** Whether a check says that something is not there, which is also true of a page that has yet to load. */
export function isAbsence(check: AnyCheck): boolean {
  return (KINDS[check.kind].matchesNothing?.(check) ?? false) !== (check.not ?? false);
}

/** Kinds that read what has happened, not the page, and so work while a dialog blocks it. */
export function readsEvents({ kind }: AnyCheck): boolean {
  return kind === 'dialog' || kind === 'request' || kind === 'console' || kind === 'download';
}
