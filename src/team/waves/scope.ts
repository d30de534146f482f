import { existsSync, realpathSync, statSync } from 'node:fs';
import path from 'node:path';
import { orUndefined } from '../../or-undefined.js';

/** The files that one entry of a task's `files` stands for. */
export interface Scope {
  /** Absolute and normalised. */
  path: string;
  /** From the team's folder. */
  shown: string;
  parts: Part[];
}

const ANY = Symbol('any number of items');
type Sequence<Item> = (Item | typeof ANY)[];
/** One character, or the test for one. */
type Letter = string | RegExp;
/** A name in a path. `[id]` has two readings: a folder as some web frameworks name them, and a choice of letters. */
type Name = { text: string; readings: Sequence<Letter>[] };
type Part = Name | typeof ANY;

const ASCII = Array.from({ length: 95 }, (_, n) => String.fromCharCode(32 + n));
/** Names that differ only in this way are one file on macOS. */
const fold = (text: string): string => text.normalize('NFC').toLowerCase();

/** Whether something exists that both sequences match. */
function meet<Item>(a: Sequence<Item>, b: Sequence<Item>, same: (x: Item, y: Item) => boolean): boolean {
  const tried = new Set<number>();
  const from = (i: number, j: number): boolean => {
    const x = a[i];
    const y = b[j];
    const key = i * (b.length + 1) + j;
    if (i > a.length || j > b.length || tried.has(key)) return false;
    tried.add(key);
    if (x === ANY || y === ANY) return from(i + 1, j) || from(i, j + 1);
    if (x === undefined || y === undefined) return x === y;
    return same(x, y) && from(i + 1, j + 1);
  };
  return from(0, 0);
}

function sameLetter(x: Letter, y: Letter): boolean {
  if (typeof x === 'string') return typeof y === 'string' ? x === y : y.test(x);
  return typeof y === 'string' ? x.test(y) : ASCII.some((letter) => x.test(letter) && y.test(letter));
}

function sameName(x: Name, y: Name): boolean {
  return x.text === y.text || x.readings.some((a) => y.readings.some((b) => meet(a, b, sameLetter)));
}

function letterOf(token: string): Letter | typeof ANY {
  if (token === '*') return ANY;
  if (token === '?') return /./su;
  if (!/^\[./.test(token)) return token;
  // A name such as [post-id] is no valid choice of letters.
  return orUndefined(() => new RegExp(token.replace('[!', '[^'))) ?? /(?!)/;
}

const plainName = (text: string): Name => ({ text, readings: [Array.from(text)] });

function partOf(text: string): Part {
  if (text === '**') return ANY;
  const readings = [Array.from(text), ...(text.includes('[') ? [text.match(/\[[^\]]+\]|./gsu)!] : [])];
  return { text, readings: readings.map((tokens) => tokens.map(letterOf)) };
}

/** `a.{ts,js}` gives `a.ts` and `a.js`. */
export function expandBraces(entry: string): string[] {
  const [, head, choices, tail] = /^(.*?)\{([^{}]*,[^{}]*)\}(.*)$/s.exec(entry) ?? [];
  return choices ? choices.split(',').flatMap((choice) => expandBraces(`${head}${choice}${tail}`)) : [entry];
}

/** Follows the links in as much of a path as exists. */
function real(file: string): string {
  return existsSync(file) ? realpathSync(file) : path.join(real(path.dirname(file)), path.basename(file));
}

export function scopesOf(entry: string, cwd: string): Scope[] {
  return expandBraces(entry.replaceAll('\\', '/')).map((one) => {
    const absolute = real(path.resolve(cwd, one));
    const isFolder = existsSync(absolute)
      ? statSync(absolute).isDirectory()
      : one.endsWith('/') || path.extname(absolute) === '';
    const parts = fold(absolute).split('/').map(partOf);
    return { path: absolute, shown: path.relative(cwd, absolute) || '.', parts: isFolder ? [...parts, ANY] : parts };
  });
}

export function isWithin(file: string, folder: string): boolean {
  return `${file}/`.startsWith(path.join(folder, '/'));
}

/** Whether a file could exist that both stand for. It need not exist yet. */
export function overlap(a: Scope, b: Scope): boolean {
  const [x, y] = [fold(a.path), fold(b.path)];
  return isWithin(x, y) || isWithin(y, x) || meet(a.parts, b.parts, sameName);
}

export function covers(scopes: Scope[], file: string): boolean {
  const parts = fold(file).split('/').map(plainName);
  return scopes.some((scope) => isWithin(fold(file), fold(scope.path)) || meet(scope.parts, parts, sameName));
}
