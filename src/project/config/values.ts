import * as z from 'zod';
import { orUndefined } from '../../or-undefined.js';

export const text = z.string().min(1);

/** The options of a refinement. The cause follows the key's name in the message. */
export function fault(cause: string, remedy: string): { error: string; params: { remedy: string } } {
  return { error: cause, params: { remedy } };
}

const isWebUrl = (value: string) => /^https?:\/\/\S+$/i.test(value) && URL.canParse(value);
const hasCredentials = (value: string) =>
  isWebUrl(value) && Boolean(new URL(value).username || new URL(value).password);
const NO_CREDENTIALS = fault('holds a user name or password.', 'Remove them from the URL, and set basicAuth.');

export const webUrl = z
  .string()
  .refine(isWebUrl, fault('is not a web address.', 'Start it with https:// or http://, as in https://shop.test.'))
  .refine((value) => !hasCredentials(value), NO_CREDENTIALS);

export const pageUrl = text
  .refine(
    (value) => URL.canParse(value, 'http://app.test') && /^https?:$/.test(new URL(value, 'http://app.test').protocol),
    fault('is neither a path nor a web address.', 'Write a path such as /account, or a URL that starts with https://.'),
  )
  .refine((value) => !hasCredentials(value), NO_CREDENTIALS);

const looksLikeReference = (value: string) => /^\s*(op:|op\/\/|env:)/i.test(value);

/** A 1Password reference, an environment variable or plain text. */
export const valueOrReference = text
  .refine(
    (value) =>
      !/^\s*op(:|\/\/)/i.test(value) ||
      /^op:\/\/[\w. -]+(\/[\w. -]+){2,3}(\?[\w-]+=[\w-]+(&[\w-]+=[\w-]+)*)?$/.test(value),
    fault(
      'is not a well-formed 1Password reference.',
      'Write op://vault/item/field or op://vault/item/section/field. Where a name holds more than letters, digits, spaces, "-", "_" and ".", use its id.',
    ),
  )
  .refine(
    (value) => !/^\s*env:/i.test(value) || /^env:[A-Za-z_]\w*$/.test(value),
    fault('does not name an environment variable.', 'Write env:NAME, with no space and no $.'),
  );

export const secretReference = valueOrReference.refine(
  (value) => value === '' || looksLikeReference(value),
  fault(
    'is plain text, and secrets must stay out of this file.',
    'Write op://vault/item/field or env:NAME. If the file was ever committed, change the secret.',
  ),
);

export const locale = text.refine(
  (value) => /^[a-z]{2,3}(-|$)/i.test(value) && orUndefined(() => Intl.getCanonicalLocales(value)),
  fault('is not a locale.', 'Write a language tag such as de-DE or en-US.'),
);

const zoneNamed = (timeZone: string) =>
  orUndefined(() => new Intl.DateTimeFormat('en', { timeZone }).resolvedOptions().timeZone);

export const timezone = text
  .refine((value) => /^[a-z]/i.test(value) && zoneNamed(value), {
    ...fault('is not a time zone.', 'Write an IANA name such as Europe/Berlin or UTC.'),
    abort: true,
  })
  // Intl takes any letter case, and Chromium does not.
  .overwrite((value) => (/^[a-z]|\/[a-z]/.test(value) && zoneNamed(value)) || value);

const pixels = z.int().positive().max(10_000);
const size = z.strictObject({ width: pixels, height: pixels });
const WIDTH_BY_HEIGHT = /^(\d+) ?[xX×] ?(\d+)$/;

export const viewport = z
  .union([
    size,
    z
      .string()
      .regex(WIDTH_BY_HEIGHT, { abort: true })
      .transform((value) => {
        const [, width, height] = WIDTH_BY_HEIGHT.exec(value) ?? [];
        return { width: Number(width), height: Number(height) };
      })
      .pipe(size),
  ])
  .describe('Width and height in pixels, such as 390x844');
