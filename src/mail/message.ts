// What a message says, where it leads, and which parts of it are secrets.
import { isOpaque, namesSecret } from '../redact/looks.js';
import type { Stored } from './mailpit.js';

export interface Link {
  url: string;
  label: string;
  /** Its path, query and hash with `*` for what differs from one message to the next. */
  shape: string;
  hasToken: boolean;
}

export interface Message {
  id: string;
  subject: string;
  text: string;
  links: Link[];
  attachments: string[];
  /** A one-time code. */
  code?: string;
  secrets: string[];
}

const LONGEST = 500_000;
const ENTITIES: Record<string, string> = { amp: '&', lt: '<', gt: '>', quot: '"', apos: "'", nbsp: ' ' };
const BARE_URL = /https?:\/\/[^\s<>"]*[^\s<>".,;:!?)\]']/g;
const ANCHOR = /<a\s[^<>]{0,2000}?href\s*=\s*(?:"([^"]*)"|'([^']*)')[^<>]*>(.{0,2000}?)<\/a>/gis;
/** One value in an address, with its name if it is a parameter's. */
const VALUE = /(?<=[/?&#])(?:([^/?&#=]*)=([^&#]*)|([^/?&#]+))/g;
const CODE_WORD = String.raw`\b(?<!(?:postal|post|zip|discount|coupon|promo|product|error) )(?:\p{L}*code|pin|otp|one-time password)\b`;
const CODE = String.raw`(?<![\w#.-])(\d{3}[ -]\d{3}|(?=[A-Z]*\d)[A-Z\d]{4,10})(?![\w-]|[.,]\d)`;

function unescaped(html: string): string {
  return html.replace(/&(?:#(\d{1,6})|#x([\da-f]{1,5})|(\w+));/gi, (all, decimal?: string, hex?: string, name = '') =>
    (decimal ?? hex) ? String.fromCodePoint(Number(decimal ?? `0x${hex}`)) : (ENTITIES[name as string] ?? all),
  );
}

function textOf(html: string): string {
  const body = html.replace(/<(head|style|script)\b.*?<\/\1>|<!--.*?-->/gis, '');
  const lines = body.replace(/\s+/g, ' ').replace(/<\/?(p|div|br|tr|li|h\d|table)\b[^<>]*>/gi, '\n');
  return unescaped(lines.replace(/<\/t[dh]>/gi, ' ').replace(/<[^<>]*>/g, ''))
    .replace(/ *\n\s*/g, '\n')
    .trim();
}

function isToken(name: string, value: string): boolean {
  const isLabelled = namesSecret(name) || /^(code|key|t|ticket|hash|nonce)$/i.test(name);
  // Chance may give a token few digits. Unlike a slug, it then still has a long run without a separator.
  return (isLabelled && value.length >= 6) || isOpaque(value) || /[\p{L}\d]{20}/u.test(value);
}

function linkOf(address: string, label: string): (Link & { tokens: string[] }) | undefined {
  if (!/^https?:/i.test(address) || !URL.canParse(address)) return undefined;
  const { href, pathname, search, hash } = new URL(address);
  const tokens: string[] = [];
  const shape = (pathname + search + hash).replace(VALUE, (all, name?: string, given?: string, piece?: string) => {
    const value = given ?? piece!;
    const isSecret = isToken(name ?? '', value);
    if (isSecret) tokens.push(value);
    return isSecret || /\d|@|%40/.test(value) ? `${name === undefined ? '' : `${name}=`}*` : all;
  });
  return { url: href, label, shape, hasToken: tokens.length > 0, tokens };
}

function codeIn(text: string): string | undefined {
  // The word may have any case, and the code may not, or every word would be one.
  const words = [...text.matchAll(new RegExp(CODE_WORD, 'giu'))];
  const after = words.map(({ index }) => new RegExp(CODE).exec(text.slice(index, index + 120))?.[1]);
  const before = words.map(
    ({ index }) => new RegExp(`${CODE} is `).exec(text.slice(Math.max(0, index - 60), index))?.[1],
  );
  return [...before, ...after].find(Boolean);
}

export function messageOf(id: string, stored: Stored): Message {
  const [html, plain] = [stored.HTML.slice(0, LONGEST), stored.Text.slice(0, LONGEST)];
  const text = html ? textOf(html) : plain.replaceAll('\r', '').trim();
  const found = [
    ...[...html.matchAll(ANCHOR)].map(([, one, other, label]) =>
      linkOf(unescaped(one ?? other!).trim(), textOf(label!)),
    ),
    ...[...text.matchAll(BARE_URL)].map(([url]) => linkOf(url, '')),
  ].filter((link) => link !== undefined);
  const links = found.filter(({ url }, at) => found.findIndex((one) => one.url === url) === at);
  const code = codeIn(`${text.replace(BARE_URL, '')}\n${stored.Subject}`);
  return {
    id,
    subject: stored.Subject,
    text,
    links,
    attachments: (stored.Attachments ?? []).map(({ FileName }) => FileName),
    code: code?.replace(/[ -]/, ''),
    secrets: [...links.flatMap(({ tokens }) => tokens), ...(code ? [code, code.replace(/[ -]/, '')] : [])],
  };
}
