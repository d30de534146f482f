import { isUtf8 } from 'node:buffer';
import { createHash } from 'node:crypto';
import { mkdir, mkdtemp, readFile, rm } from 'node:fs/promises';
import path from 'node:path';
import { type Unzipped, zipSync } from 'fflate';
import type { BrowserContext } from 'playwright';
import { namesSecret } from '../../redact/looks.js';
import { REDACTED, type Redactor } from '../../redact/redactor.js';
import { replaceFile } from '../../replace-file.js';
import { bounded } from '../bounded.js';
import { learnFromHeader, learnFromJson } from '../learn-secrets.js';
import { eventsIn, joinTraces, type Json } from './join.js';

const STOP_MS = 30_000;
const EVENTS = /\.(trace|network|stacks|jsonl)$/;
/** The only binary files that the viewer needs. Another, such as an archive, could hide a secret. */
const VIEWABLE = /\.(png|jpe?g|gif|webp|avif|ico|bmp|woff2?|ttf|otf|eot)$/;
/** Calls whose arguments or results are a login. */
const STATE_CALLS = /^(storageState|setStorageState|cookies|addCookies|addInitScript)$/;
const HIDDEN_FIELD =
  /<(?:input|meta)\b[^<>]{0,300}?name=["']([^"']*(?:[cx]srf|token|sectok)[^"']*)["'][^<>]{0,300}?(?:value|content)=["']([^"']+)/gi;

type Pair = { name: string; value: string };

/** Snapshots only. A screencast costs a JPEG for each frame, and pixels cannot be scrubbed. */
export async function startTrace(context: BrowserContext): Promise<void> {
  await context.tracing.start({ snapshots: true, screenshots: false, sources: false });
}

/** The raw trace only ever lies in `rawFolder`. A crashed browser leaves none. */
export async function saveTrace(
  contexts: BrowserContext[],
  rawFolder: string,
  file: string,
  scrub: (raw: Unzipped) => Uint8Array,
): Promise<void> {
  const folder = await mkdtemp(path.join(rawFolder, 'trace-'));
  try {
    const stop = (context: BrowserContext, at: number): Promise<Buffer | undefined> => {
      const rawFile = path.join(folder, `${at}.zip`);
      return bounded(
        context.tracing.stop({ path: rawFile }).then(() => readFile(rawFile)),
        STOP_MS,
      );
    };
    const raws = (await Promise.all(contexts.map(stop))).filter((raw) => raw !== undefined);
    if (raws.length === 0) return;
    await mkdir(path.dirname(file), { recursive: true });
    replaceFile(file, Buffer.from(scrub(joinTraces(raws))));
  } finally {
    await rm(folder, { recursive: true, force: true });
  }
}

/** Blanks, in place, what is secret by its position, and learns it, since it may recur anywhere. */
function blankNetwork(event: Json, redactor: Redactor, secretHeaders: string[]): void {
  const { request, response } = event.snapshot as Record<string, { headers?: Pair[]; cookies?: Pair[] } | undefined>;
  for (const side of [request, response]) {
    for (const cookie of side?.cookies ?? []) cookie.value = REDACTED;
    for (const header of side?.headers ?? []) {
      const name = header.name.toLowerCase();
      learnFromHeader(redactor, name, header.value);
      if (name.endsWith('cookie') || namesSecret(name) || secretHeaders.includes(name)) header.value = REDACTED;
    }
  }
}

function blankPasswordFields(node: unknown): void {
  if (!Array.isArray(node)) return;
  const attributes = node[1] as Json | undefined;
  if (node[0] === 'INPUT' && attributes?.type === 'password') {
    for (const key of ['value', '__playwright_value_']) if (attributes[key]) attributes[key] = REDACTED;
  }
  node.forEach(blankPasswordFields);
}

/** A snapshot's element is `[name, attributes, ...children]`, and a secret may run through the texts of several. */
function blankSplitSecrets(html: unknown, redactor: Redactor): void {
  const places: [parent: unknown[], index: number][] = [];
  const walk = (node: unknown): void => {
    if (!Array.isArray(node) || typeof node[0] !== 'string') return;
    node.forEach((child, index) => (index > 0 && typeof child === 'string' ? places.push([node, index]) : walk(child)));
  };
  walk(html);
  const texts = redactor.redactPieces(places.map(([parent, index]) => parent[index] as string));
  places.forEach(([parent, index], at) => (parent[index] = texts[at]));
}

/** A password as weak as `admin` is no secret inside a text, but it is one as all that was typed. */
function blankCalls(events: Json[], redactor: Redactor): void {
  const stateCalls = new Set<unknown>();
  const typed = new Map<unknown, string>();
  for (const event of events) {
    const params = (event.params ?? {}) as Json;
    if (event.type === 'before' && STATE_CALLS.test(String(event.method))) {
      stateCalls.add(event.callId);
      event.params = {};
    }
    if (stateCalls.has(event.callId)) delete event.result;
    for (const key of ['value', 'text']) {
      const text = params[key];
      if (typeof text !== 'string' || !(redactor.isSecret(text) || /passw/i.test(String(params.selector)))) continue;
      typed.set(event.callId, text);
      params[key] = REDACTED;
    }
    const text = typed.get(event.callId);
    if (text && typeof event.message === 'string') event.message = event.message.replaceAll(text, REDACTED);
  }
}

export function scrubTrace(raw: Unzipped, redactor: Redactor, secretHeaders: string[]): Uint8Array {
  const files = Object.entries(raw).map(([name, bytes]) => ({
    name,
    bytes: Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length),
  }));
  const resources = files.filter(({ name }) => !EVENTS.test(name));
  const logs = files
    .filter(({ name }) => EVENTS.test(name))
    .map(({ name, bytes }) => ({ name, events: eventsIn(bytes) }));

  // Everything is learned first: a token may be used in one file and named only in another.
  const lowered = secretHeaders.map((name) => name.toLowerCase());
  for (const { events } of logs) {
    blankCalls(events, redactor);
    for (const event of events) {
      if (event.type === 'resource-snapshot') blankNetwork(event, redactor, lowered);
      if (event.type === 'frame-snapshot') blankPasswordFields((event.snapshot as Json).html);
      if (typeof event.data === 'string') learnFromJson(redactor, event.data);
    }
  }
  for (const { bytes } of resources.filter((resource) => isUtf8(resource.bytes))) {
    const text = bytes.toString();
    learnFromJson(redactor, text);
    for (const [, name, value] of text.matchAll(HIDDEN_FIELD)) redactor.learn(name!, value!);
  }

  const scrubbed: Record<string, Uint8Array> = {};
  // A resource is named by its hash, against which a password could be guessed.
  const renamed = new Map<string, string>();
  const rename = (text: string): string => text.replace(/[\da-f]{40}/g, (hash) => renamed.get(hash) ?? hash);
  for (const { name, bytes } of resources) {
    const clean = scrubResource(name, bytes, redactor);
    const hash = /[\da-f]{40}/.exec(name)?.[0];
    if (hash && !clean.equals(bytes)) renamed.set(hash, createHash('sha1').update(clean).digest('hex'));
    scrubbed[rename(name)] = clean;
  }
  for (const { name, events } of logs) {
    for (const { type, snapshot } of events)
      if (type === 'frame-snapshot') blankSplitSecrets((snapshot as Json).html, redactor);
    scrubbed[name] = Buffer.from(
      events.map((event) => `${rename(JSON.stringify(redactor.redactDeep(event)))}\n`).join(''),
    );
  }
  return zipSync(scrubbed, { level: 1 });
}

function scrubResource(name: string, bytes: Buffer, redactor: Redactor): Buffer {
  if (isUtf8(bytes)) return Buffer.from(redactor.redact(bytes.toString()));
  return VIEWABLE.test(name) && !redactor.contains(bytes.toString()) ? bytes : Buffer.alloc(0);
}
