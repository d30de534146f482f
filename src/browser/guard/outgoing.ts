import { unescape as unescapePath } from 'node:querystring';
import { parseJson } from '../../or-undefined.js';
import { type Operation, operationOf } from './graphql.js';

/** A request or a WebSocket frame as the browser is about to send it. */
export interface Sent {
  /** An HTTP method, or WS. */
  method: string;
  url: string;
  /** With names in lower case. */
  headers: Record<string, string>;
  body: string;
  /** `page` is a top-level navigation and `frame` an iframe's. */
  kind: 'page' | 'frame' | 'beacon' | 'other';
}

export type Field = [name: string, value: string];

/** The same, read the way a server would read it. */
export interface Outgoing extends Omit<Sent, 'url'> {
  url: URL;
  /** The path's segments, decoded. */
  segments: string[];
  /** The body's fields, whether it is a form or JSON. Nested ones go by their own key. */
  fields: Field[];
  query: Field[];
  operations: Operation[];
  /** Whether the body is GraphQL queries and nothing else. */
  onlyQueries: boolean;
}

const OVERRIDE_HEADERS = ['x-http-method-override', 'x-http-method', 'x-method-override'];
const MAX_DEPTH = 5;

export const isSafeMethod = (method: string): boolean => /^(GET|HEAD|OPTIONS)$/.test(method);

function fieldsOfJson(value: unknown, name = '', depth = 0): Field[] {
  if (typeof value !== 'object' || value === null) return [[name, String(value)]];
  if (depth > MAX_DEPTH) return [];
  return Object.entries(value).flatMap(([key, inner]) =>
    fieldsOfJson(inner, Array.isArray(value) ? name : key, depth + 1),
  );
}

function fieldsOfForm({ headers, body, method }: Sent): Field[] {
  const boundary = /^multipart\/.*boundary="?([^";]+)/i.exec(headers['content-type'] ?? '')?.[1];
  if (!boundary) return method === 'WS' ? [] : [...new URLSearchParams(body)];
  return body.split(`--${boundary}`).flatMap((part): Field[] => {
    const name = /^\r\nContent-Disposition: form-data; name="([^"]*)"/i.exec(part)?.[1];
    return name === undefined ? [] : [[name, part.slice(part.indexOf('\r\n\r\n') + 4, -2)]];
  });
}

function envelopesOf(sent: Sent, json: unknown, fields: Field[]): unknown[] {
  if (sent.method === 'WS') return [(json as { payload?: unknown } | null | undefined)?.payload];
  if (json !== undefined) return [json].flat();
  if (/^application\/graphql\b/.test(sent.headers['content-type'] ?? '')) return [{ query: sent.body }];
  return [Object.fromEntries(fields)];
}

/** Socket.IO puts a packet type, a namespace and an id before its JSON; SignalR a record separator after it. */
export function jsonOfFrame(frame: string): unknown {
  return parseJson(frame.replace(/^\d+(?:\/[^,]*,)?\d*(?=[[{])/, '').replaceAll('\x1e', ''));
}

export function readOutgoing(sent: Sent): Outgoing {
  const url = new URL(sent.url.replace(/^ws/, 'http'));
  const json = sent.method === 'WS' ? jsonOfFrame(sent.body) : parseJson(sent.body);
  const fields = json === undefined ? fieldsOfForm(sent) : fieldsOfJson(json);
  const query = sent.method === 'WS' ? [] : [...url.searchParams];

  // An override can make a request more dangerous than its method says. It is never believed to make it less so.
  const override = [
    ...OVERRIDE_HEADERS.map((name) => sent.headers[name] ?? ''),
    ...[...query, ...fields].filter(([name]) => name.toLowerCase() === '_method').map(([, value]) => value),
  ].find((method) => /^(DELETE|PUT|PATCH|POST)$/i.test(method));

  const inBody = envelopesOf(sent, json, fields).map(operationOf);
  const inUrl = query.filter(([name]) => name === 'query').map(([, text]) => operationOf({ query: text }));
  const operations = [...inBody, ...inUrl].filter((operation) => operation !== undefined);
  return {
    ...sent,
    method: override?.toUpperCase() ?? sent.method,
    url,
    segments: unescapePath(url.pathname)
      .split('/')
      .map((segment) => segment.replace(/;.*/, ''))
      .filter(Boolean),
    fields,
    query,
    operations,
    onlyQueries: inBody.length > 0 && !inBody.includes(undefined) && !operations.some(({ mutates }) => mutates),
  };
}

const ACTION_NAME =
  /^_?(do|action|act|a|op|operation|operationName|cmd|command|task|mode|method|call|fn|func|function|route|r|page|p|view|controller|fuseaction|intent|msg|type|event)$/i;

/** The fields by which one URL serves many purposes, such as `do=logout`. */
export const actionsAmong = (fields: Field[]): Field[] => fields.filter(([name]) => ACTION_NAME.test(name));
