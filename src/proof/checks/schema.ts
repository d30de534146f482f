import * as z from 'zod';
import { KINDS } from './catalog.js';
import { checkFields, requestFields } from './check.js';

const kind: z.ZodEnum<Record<string, string>> = z.enum(Object.keys(KINDS));

export const checkRequestSchema = requestFields.extend({ kind });
export const checkSchema = checkFields.extend({ kind });

export const CHECK_GUIDE = [
  'State what the ticket expects, never what you see. Checks wait by themselves. target: a ref or selector. not:true inverts.',
  ...Object.entries(KINDS).map(([name, { guide }]) => `${name}: ${guide}`),
  'Toasts, requests, downloads and dialogs count from your last action, even when gone: check them before the next. during: "now" ignores toasts that are gone and controls that await a hover, "action" counts any text that showed, "load" reaches back to the page load.',
].join('\n');
