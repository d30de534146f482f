// Recognises what keeps a socket alive and listening, as opposed to what changes something.
import { jsonOfFrame, type Outgoing } from './outgoing.js';

const UPKEEP =
  /^((pusher:|client_?)?(ping|pong)|heart_?beat|hb|keep_?-?alive|ka|hello|auth|authenticate|authentication|connect|connection_init|stomp)$/i;
const LISTENING = /^(pusher:)?((un)?subscribe(_\w+)?|(un)?sub|join|leave|(un)?listen|(un)?watch|complete|stop)$/i;
const VERB_KEYS = ['action', 'command', 'cmd', 'method', 'op', 'event', 'msg', 'type'];
/** "Subscribe" and "join" are also things that users do. With one of these they are about the socket. */
const CHANNEL = /"(channels?|topics?|identifier|streams?|destination|event_type)"\s*:|^(UN)?SUBSCRIBE\r?\n/;
/** Engine.IO's and Socket.IO's own packets, SignalR's handshake and ping, and Phoenix's channel upkeep. */
const FRAMING =
  /^(\s*|[235]|[23]probe|4[01](\/[^,]*,?)?(\{.*\})?|\{"protocol":"\w+","version":\d+\}\W?|\{"type":6\}\W?|\{\}|\[[^,]*,[^,]*,"[^"]*","(heartbeat|phx_join|phx_leave)",.*)$/s;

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
export function isChatter(frame: string, navigated: boolean): boolean {
  const verb = verbOf(frame);
  if (FRAMING.test(frame) || UPKEEP.test(verb)) return true;
  const isBare = /^\{"\w+":"[^"]*"\}$/.test(frame) || /^\{"id":"[^"]*","type":"\w+"\}$/.test(frame);
  return LISTENING.test(verb) && (navigated || isBare || CHANNEL.test(frame));
}

/** Socket.IO and SignalR open with POSTs before they turn to a socket. */
export function opensSocket({ url, body, method }: Outgoing): boolean {
  if (method !== 'POST') return false;
  if (url.searchParams.has('EIO')) return body !== '' && body.split('\x1e').every((packet) => isChatter(packet, false));
  return url.searchParams.has('negotiateVersion') && body === '';
}
