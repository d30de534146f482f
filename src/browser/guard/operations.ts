// Where one address serves many purposes, finds what a request asks it to do.
import { parseJson } from '../../or-undefined.js';
import type { Field, Outgoing } from './outgoing.js';

/** One thing that a request asks for. A rule covers it only by naming it. */
export interface NamedOperation {
  place: 'header' | 'path' | 'query' | 'body';
  /** The header or field that holds it, if one does. */
  key?: string;
  name: string;
  /** Another name that a rule may use, such as that of a GraphQL document. */
  alias?: string;
  /** Known only from the name of a field, and not from a protocol. */
  guessed?: boolean;
}

type Json = Record<string, unknown>;

const HEADERS =
  /^(next-action|rsc-action|x-rsc-action|x-server-id|x-qrl|soapaction|x-amz-target|x-(ajax|october-request|winter-request)-handler|x-(action|operation|command))$/;
const ROUTING_KEY = /^(rest_route|wc-ajax|_serverFnId|qaction|qfunc|__EVENTTARGET)$/;
const VERB_KEY = /^_?(do|action|act|op|operation|cmd|command|task|call|fn|func|function|fuseaction|intent|handler)$/i;
/** In an address these choose the code that runs. In a body they are as often data. */
const ADDRESS_KEY = /^(method|route|r|controller)$/i;

const objectsIn = (value: unknown): Json[] =>
  [value].flat().filter((item): item is Json => typeof item === 'object' && item !== null);
const textsIn = (...values: unknown[]): string[] =>
  values.filter((value): value is string => typeof value === 'string' && value !== '');
const inBody = (name: string, key?: string): NamedOperation => ({ place: 'body', key, name });

function inFields(fields: Field[], place: 'query' | 'body', { url }: Outgoing): NamedOperation[] {
  return fields.flatMap(([key, name]): NamedOperation[] => {
    // SvelteKit's `?/delete`, and a Next.js form that is sent without script.
    if (place === 'query' ? key.startsWith('/') : key.startsWith('$ACTION_ID_')) return [{ place, name: key }];
    if (name === '') return [];
    if (ROUTING_KEY.test(key) || (key === 'action' && /\/admin-(ajax|post)\.php$/.test(url.pathname)))
      return [{ place, key, name }];
    const isVerb = VERB_KEY.test(key) || (place === 'query' && ADDRESS_KEY.test(key));
    return isVerb && /^[\w.:/-]{1,100}$/.test(name) ? [{ place, key, name, guessed: true }] : [];
  });
}

/** Methods that are called, else properties that are set, else the component that is only drawn again. */
function inLivewire(component: Json): NamedOperation[] {
  const { snapshot, fingerprint, calls, updates } = component;
  const payloads = objectsIn(Array.isArray(updates) ? objectsIn(updates).map(({ payload }) => payload) : []);
  const names = [...objectsIn(calls), ...payloads].flatMap(({ method, params, name, event }) =>
    textsIn(method, name, event)
      .slice(0, 1)
      // `__dispatch` and `$set` say in their first argument what they do.
      .map((called) => (/^(__dispatch|\$set|\$toggle)$/.test(called) && textsIn([params].flat()[0])[0]) || called),
  );
  if (!Array.isArray(updates)) names.push(...objectsIn(updates).flatMap((set) => Object.keys(set)));
  const memo = objectsIn(parseJson(String(snapshot)))[0]?.memo ?? fingerprint;
  return (names.length > 0 ? names : textsIn(objectsIn(memo)[0]?.name)).map((name) => inBody(name));
}

function inEnvelope(envelope: Json, request: Outgoing): NamedOperation[] {
  const components = objectsIn(envelope.components).filter((component) => 'snapshot' in component);
  if (components.length > 0) return components.flatMap(inLivewire);
  if ('serverMemo' in envelope) return inLivewire(envelope);
  if (typeof envelope.method === 'string' && ['jsonrpc', 'params', 'id'].some((key) => key in envelope)) {
    // Odoo sends every call as "call", with the real method among its parameters.
    const inner = objectsIn(envelope.params)[0]?.method;
    return [inBody((envelope.method === 'call' && textsIn(inner)[0]) || envelope.method, 'method')];
  }
  if (!('query' in envelope) && ('variables' in envelope || 'extensions' in envelope)) {
    const hash = objectsIn(objectsIn(envelope.extensions)[0]?.persistedQuery)[0]?.sha256Hash;
    const [name, alias] = textsIn(envelope.operationName, hash, envelope.documentId, envelope.doc_id, envelope.id);
    if (name) return [{ ...inBody(name), alias }];
  }
  const fields = Object.entries(envelope).filter((field): field is Field => typeof field[1] === 'string');
  return inFields(fields, 'body', request);
}

function inPath({ segments, url }: Outgoing): NamedOperation[] {
  const isTrpc = url.searchParams.get('batch') === '1' || segments.at(-2) === 'trpc';
  return isTrpc ? (segments.at(-1) ?? '').split(',').map((name) => ({ place: 'path', name })) : [];
}

export function operationsNamedBy(request: Outgoing): NamedOperation[] {
  const { headers, query, fields, body, method, operations } = request;
  const json = parseJson(body);
  const mutations = operations
    .filter(({ mutates }) => mutates)
    .flatMap(({ fields: names, name: alias }) => names.map((name) => ({ ...inBody(name), alias })));
  if (method === 'WS') return mutations;
  return [
    ...Object.entries(headers).flatMap(([key, name]): NamedOperation[] =>
      HEADERS.test(key) && name ? [{ place: 'header', key, name }] : [],
    ),
    ...inPath(request),
    ...inFields(query, 'query', request),
    ...mutations,
    ...(json === undefined
      ? inFields(fields, 'body', request)
      : objectsIn(json).flatMap((envelope) => inEnvelope(envelope, request))),
    ...[...body.matchAll(/<methodName>([^<]{1,100})<\/methodName>/g)].map(([, name]) => inBody(name!)),
  ];
}
