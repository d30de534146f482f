import type { Part } from '../../locators/target.js';
import type { PageSession } from '../../session/page-session.js';
import { type AnyCheck, type Doubt, quoted } from '../kind.js';

const MESSAGE = /alert|status|toast|snack|notif/i;
export const ERROR = /\balert\b|error|invalid|danger|destructive|text-red/i;

export const namesMessage = ({ role, css }: Part): boolean =>
  [MESSAGE, ERROR].some((names) => names.test(role ?? css ?? ''));

/** For the absence of a check's target, if that is a message. */
export function inNativeAlert(session: PageSession, { target, during }: AnyCheck): Doubt | undefined {
  const alert = session.alertsSince(during ?? 'action').at(-1);
  if (alert === undefined || !Array.isArray(target) || !namesMessage(target.at(-1)!)) return undefined;
  return {
    though: `a native alert said ${quoted(session, alert, 60)}`,
    remedy: 'If that is the message, use kind dialog.',
  };
}
