// Recognises what keeps a socket alive and listening, as opposed to what changes something.
import { jsonOfFrame, type Outgoing } from './outgoing.js';

const UPKEEP = /^((pusher:|client_?)?(ping|pong)|heart_?beat|hb|keep_?-?alive|ka|auth|authenticate|connection_init)$/i;
const SUBSCRIBING = /^(pusher:)?(un)?(subscribe(_events)?|sub|listen)$/i;
const JOINING = /^(join|leave|watch|unwatch)$/i;
const VERB_KEYS = ['action', 'command', 'cmd', 'method', 'op', 'event', 'msg', 'type'];
/** Users subscribe to things too. With one of these it is about the socket. */
const CHANNEL = /"(channels?|topics?|identifier|streams?|event_type|(un)?subscribe)"\s*:|^(UN)?SUBSCRIBE\r?\n/;

const FRAMING = [
  /^(\s*|\{\})$/,
  /^(CONNECT|STOMP)\r?\n/,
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

/** `navigated`: the action moved the page to another view, which is when apps change what they listen to. */
export function isKeepalive(frame: string, url: URL, navigated: boolean): boolean {
  const verb = verbOf(frame);
  return (
    UPKEEP.test(verb) ||
    FRAMING.some((pattern) => pattern.test(frame)) ||
    (url.searchParams.has('EIO') && ENGINE_IO.test(frame)) ||
    (/graphql|subscriptions/i.test(url.pathname) && END_OF_SUBSCRIPTION.test(verb)) ||
    (SUBSCRIBING.test(verb) && (navigated || CHANNEL.test(frame))) ||
    (JOINING.test(verb) && navigated)
  );
}

/** Socket.IO and SignalR open with POSTs before they turn to a socket. */
export function opensSocket({ url, body, method }: Outgoing): boolean {
  if (method !== 'POST') return false;
  if (url.searchParams.has('EIO'))
    return body !== '' && body.split('\x1e').every((packet) => isKeepalive(packet, url, false));
  return url.searchParams.has('negotiateVersion') && body === '';
}
