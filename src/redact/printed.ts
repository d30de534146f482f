import { isOpaque, isOrdinary, isUuid, wordsOf } from './looks.js';

/** Whoever holds a link or code of such a kind gets in somewhere. */
const GRANTS =
  /^(invit\w*|reset|recover\w*|magic|verif\w*|confirm|activat\w*|login|signin|sso|share|signed|auth|key|tokens?|cookie|hook|webhook)$/;
const NAMES_RECORD = /^(ids?|number|name|title|email|slug|sha\d*|commit)$/;
const LONGEST_ID = 31;

const grants = (text: string): boolean => wordsOf(text).some((word) => GRANTS.test(word));
const isRandom = (text: string): boolean => isUuid(text) || isOpaque(text, 8);

/** The tokens in a value that a setup printed, beyond those that any stored value gives away by its name or look. */
export function tokensPrinted(name: string, value: string): string[] {
  const record = NAMES_RECORD.test(wordsOf(name).at(-1) ?? '');
  if (!/^(https?:\/\/|\/)\S*$/.test(value))
    return !record && grants(name) && !isOrdinary(value) && !/^[[{]/.test(value) && isRandom(value) ? [value] : [];
  const address = value.replace(/^https?:\/\/[^/]*/, '');
  const isAccess = grants(name) || grants(address);
  return address
    .split(/[/?#&=;]/)
    .filter((part) => isRandom(part) && (isAccess ? part.length >= 12 : part.length > LONGEST_ID && !isUuid(part)));
}
