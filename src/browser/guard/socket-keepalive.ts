// Recognises what keeps a socket alive and listening, as opposed to what changes something.
import { jsonOfFrame, type Outgoing } from './outgoing.js';

const UPKEEP = /^((pusher:|client_?)?(ping|pong)|heart_?beat|hb|keep_?-?alive|ka|auth|authenticate|connection_init)$/i;
const LISTENING = /^(un)?(subscribe|sub|listen|watch|join|leave)$/i;
/** What a heartbeat or a greeting may hold beside its verb. With anything more, "ping" may be a nudge to a colleague. */
const BOOKKEEPING = /^(|id|seq|ref|n|t|ts|time|timestamp|(access_?)?token|jwt|auth|authorization)$/i;
const VERB_KEYS = ['action', 'command', 'cmd', 'method', 'op', 'event', 'msg', 'type'];

const FRAMING = [
  /^(\s*|\{\})$/,
  /^(CONNECT|STOMP|(UN)?SUBSCRIBE)\r?\n/,
  /^\{"command":"(un)?subscribe","identifier":/, // Action Cable
  /^\{"event":"pusher:(un)?subscribe",/,
  /^\{"type":"connection_init"[,}]/, // GraphQL
  /^\{"(un)?subscribe":"[^"]*[/#][^"]*"\}$/, // A topic in the manner of MQTT
  /^\{"msg":"(connect|sub|unsub)",/, // Meteor
  /^\{("protocol":"\w+","version":\d+|"type":6)\}\W$/, // SignalR
  /^\[[^,]*,[^,]*,"[^"]*","(heartbeat|phx_join|phx_leave)",/, // Phoenix
];
const ENGINE_IO = /^([1235]|[23]probe|4[01](\/[^,]*,?)?(\{.*\})?)$/s;
const END_OF_SUBSCRIPTION = /^(complete|stop)$/;

function verbOf(frame: string): string {
  const json = jsonOfFrame(frame);
  if (typeof json === 'string') return json;
  if (Array.isArray(json)) return typeof json[0] === 'string' ? json[0] : '';
  if (typeof json !== 'object' || json === null) return /^[^\r\n]*/.exec(frame)![0];
  const record = json as Record<string, unknown>;
  const verb = VERB_KEYS.map((key) => record[key]).find((value) => typeof value === 'string');
  const keys = Object.keys(record);
  return verb ?? (keys.length === 1 ? keys[0]! : '');
}

/** Frames that start or end listening to one kind of thing have the same kind. Other frames have none. */
export function listeningKind(frame: string): string | undefined {
  const verb = LISTENING.exec(verbOf(frame))?.[2]?.toLowerCase().replace('leave', 'join');
  const json = jsonOfFrame(frame);
  const keys = typeof json === 'object' && json !== null ? Object.keys(json) : [];
  return verb && [verb, ...keys.filter((key) => !LISTENING.test(key)).sort()].join();
}

export function isKeepalive(
  { body: frame, url, fields }: Pick<Outgoing, 'body' | 'url' | 'fields'>,
  isSecret: (value: string) => boolean = () => false,
): boolean {
  const verb = verbOf(frame);
  const isBare = fields.every(
    ([name, value]) => [name, value].includes(verb) || BOOKKEEPING.test(name) || isSecret(value),
  );
  return (
    (UPKEEP.test(verb) && isBare) ||
    FRAMING.some((pattern) => pattern.test(frame)) ||
    (url.searchParams.has('EIO') && ENGINE_IO.test(frame)) ||
    (/graphql|subscriptions/i.test(url.pathname) && END_OF_SUBSCRIPTION.test(verb))
  );
}

/** Socket.IO and SignalR open with POSTs before they turn to a socket. */
export function opensSocket({ url, body, method }: Outgoing): boolean {
  if (method !== 'POST') return false;
  if (url.searchParams.has('EIO'))
    return body !== '' && body.split('\x1e').every((packet) => isKeepalive({ body: packet, url, fields: [] }));
  return url.searchParams.has('negotiateVersion') && body === '';
}
