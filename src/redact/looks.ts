// What a secret looks like, and what it tends to be called.

export function wordsOf(name: string): string[] {
  return name
    .replace(/([a-z\d])([A-Z])/g, '$1 $2')
    .toLowerCase()
    .split(/[^a-z\d]+/)
    .filter(Boolean);
}

const TOKEN_NAME =
  /(token|secret|passw(or)?d|passphrase|jwt|csrf|xsrf|sectok|authorization|credentials?|bearer|(api|access|secret|private|auth|session|sess)key)(value|v?\d+)?$/;
const SESSION_NAME = /(session|sess|auth|signature)(id|value|v?\d+)?$/;
const SHORT_NAMES = new Set(['sid', 'sig', 'pwd', 'pass', 'otp', 'access', 'refresh']);

/** A name that means a credential wherever it stands, such as `access_token`, but not `token_type`. */
export function namesToken(name: string): boolean {
  return TOKEN_NAME.test(wordsOf(name).join(''));
}

/** Also the names that mean a credential in a cookie, in storage or in a URL, but may be plain data elsewhere. */
export function namesSecret(name: string): boolean {
  const words = wordsOf(name);
  return namesToken(name) || SESSION_NAME.test(words.join('')) || SHORT_NAMES.has(words.at(-1) ?? '');
}

export function namesRefreshToken(name: string): boolean {
  const words = wordsOf(name);
  return /refresh(token|jwt)?(cookie|value)?$/.test(words.join('')) || words.at(-1) === 'rt';
}

/** A name such as `lastOrderId`, whose random-looking value the app may well show. */
export function namesData(name: string): boolean {
  return /^(ids?|uuid|guid|sha\d*|hash|commit|ref|slug|name|version|path|url|email)$/.test(wordsOf(name).at(-1) ?? '');
}

export const isUuid = (value: string): boolean => /^[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}$/i.test(value);

/** Words, small numbers, times, addresses and paths: values that pages show. */
export function isOrdinary(value: string): boolean {
  return (
    /^\p{Lu}?\p{Ll}{0,14}$|^\p{Lu}{1,10}$|^[\d.]{1,13}$|^[a-z]{2}[-_][A-Z]{2}$|^\d{4}-\d\d-\d\d([T ]|$)/u.test(value) ||
    /^[\w.+-]+@[\w-]+\.[\w.-]+$|^https?:\/\/|^(\/[a-z\d._-]*)+$|\s/.test(value)
  );
}

/** Whether a value has a long run that no person would write. */
export function isOpaque(value: string, length = 16): boolean {
  if (value.length < length || isOrdinary(value)) return false;
  const changes = value.match(/\d(?=[a-z])|[a-z](?=\d)/gi)?.length ?? 0;
  const humps = value.match(/[a-z](?=[A-Z])/g)?.length ?? 0;
  return changes >= 3 || (changes + humps) * 6 >= value.length;
}

const SHAPES = [
  /(?<![\w-])(?<secret>eyJ[\w-]{8,}\.[\w-]{2,}(?:\.[\w-]*){1,3})(?<!\.)/dg,
  /\bBearer\s+(?=[\w.~+/-]{0,200}[\d_])(?<secret>[\w.~+/-]{8,}=*)/dgi,
  /\bAuthorization["']?[:=]\s*["']?(?:Basic|Bearer|Token)\s+(?<secret>[\w.~+/-]{8,}=*)/dgi,
  /:\/\/[^\s/:@"']{1,100}:(?<secret>[^\s/@"']{1,200})@/dg,
  /\b(?<secret>(?:gh[pousr]_|github_pat_|glpat-|[sr]k_(?:live|test)_|xox[abprs]-|ops_ey)[\w-]{16,})/dg,
];
const PARAMETER = /[?&#;](?<name>[\w.-]{1,60})=(?<secret>[\w.~+/%=|:-]{8,})/dg;
const PAIR = /(?<![\w-])(?<name>(?:API )?[\w-]{3,60})["']?(?: ?[:=] ?| is | )["']?(?<secret>[\w.~+/-]{16,}=*)/dg;

const spanOf = (match: RegExpExecArray): [number, number] => match.indices!.groups!.secret!;

/** Where a text holds something that is a credential by its shape or its label, though nobody has named it. */
export function* tokenSpans(text: string): Generator<[number, number]> {
  for (const shape of SHAPES) for (const match of text.matchAll(shape)) yield spanOf(match);
  for (const match of text.matchAll(PARAMETER)) {
    const { name, secret } = match.groups as { name: string; secret: string };
    const labelled = namesToken(name) && !isOrdinary(secret);
    const likely = (namesSecret(name) || /^(code|key|ticket)$/.test(name)) && isOpaque(secret) && !isUuid(secret);
    if (labelled || likely) yield spanOf(match);
  }
  for (const match of text.matchAll(PAIR)) {
    const { name, secret } = match.groups as { name: string; secret: string };
    if (namesToken(name) && isOpaque(secret)) yield spanOf(match);
  }
}
