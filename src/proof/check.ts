import { z } from 'zod';
import { targetSchema } from './target.js';

const kind = z.enum([
  'visible',
  'text',
  'value',
  'count',
  'url',
  'title',
  'state',
  'attribute',
  'style',
  'size',
  'aligned',
  'order',
  'request',
  'console',
  'download',
  'dialog',
]);
const during = z.enum(['now', 'action', 'load']);

/** What an agent sends to `qa_check`. */
export const checkRequestSchema = z.object({
  criterion: z.int().min(1),
  kind,
  target: z.string().optional(),
  expected: z.union([z.string(), z.number(), z.array(z.string())]).optional(),
  not: z.boolean().optional(),
  name: z.string().optional(),
  other: z.string().optional(),
  exact: z.boolean().optional(),
  tolerance: z.number().min(0).optional(),
  during: during.optional(),
});

/** A check as it is stored: targets are durable, and texts name variables. */
export const checkSchema = z.strictObject({
  criterion: z.int().min(1),
  kind,
  not: z.boolean().optional(),
  target: targetSchema.optional(),
  /** The target is a list or table, and the check is about its items. */
  items: z.boolean().optional(),
  /** The target is a toast or a like message, so that its absence is a failure and not a lost element. */
  notice: z.boolean().optional(),
  other: targetSchema.optional(),
  name: z.string().optional(),
  expected: z.union([z.string(), z.array(z.string())]).optional(),
  exact: z.boolean().optional(),
  tolerance: z.number().min(0).optional(),
  during: during.optional(),
});

export type CheckRequest = z.infer<typeof checkRequestSchema>;
export type Check = z.infer<typeof checkSchema>;

export interface Evaluated {
  description: string;
  expected: string;
  found: string;
  outcome: 'held' | 'failed' | 'unknown';
  /** An absolute path. */
  screenshot?: string;
  /** Where the element is in the screenshot, as fractions of its width and height. */
  mark?: { x: number; y: number; width: number; height: number };
  /** Why the check, although it held, shows nothing. */
  vacuous?: string;
}

export const CHECK_GUIDE = `State what the ticket expects, never what you see. Checks wait by themselves. target: a ref or selector. not:true inverts.
visible: target shows. For absence use not, with a selector such as getByRole('button',{name:'Delete'})
text: expected is in the visible text of target (default: the page), by whole words and case. exact:true: all of its text
value: a field's whole value, or chosen option
count: visible matches of a selector, or items of a list/table ref. expected: 3, ">=1", "2..5"
url: "/path?a=b" (whole path; * is a wildcard) or words in it
title: as text
state: enabled|disabled|checked|unchecked|focused|editable|readonly|required|invalid|expanded|collapsed|selected|pressed|empty|inViewport|truncated|loaded
attribute, style: name and expected, e.g. name "color", expected "#c00"
size: name width|height, expected px as for count
aligned: target against other. expected: left|right|top|bottom|centerX|centerY|width|height (equal within tolerance, 1 px) or above|below|leftOf|rightOf|inside|overlapping
order: target as for count; name: a table's column. expected: ["A","B"] or "ascending|descending [by number|date|text]"
request: name "POST /api/orders/*", expected status 201, "2xx" or ">=400"; with not and no expected: never sent
console: no errors since the page loaded
download: name "*.csv"; expected: text in the file
dialog: text of a native alert or confirm
Toasts, requests, downloads and dialogs count from your last action, even when gone: check them before the next. during: "now" ignores toasts that are gone, "action" counts any text that showed, "load" reaches back to the page load.`;
