// Older apps delete by a plain link. Such a GET is taken for a write, which a read-only ticket may not make.
import { wordsOf } from '../../redact/looks.js';
import { LIBRARY, SERVER_FILE, STATIC_FILE } from './auth-requests.js';
import { actionsAmong, type Outgoing } from './outgoing.js';

const VERB =
  /^(delete|del|destroy|remove|purge|erase|wipe|truncate|unsubscribe|deactivate|revoke|loeschen|supprimer|eliminar)$/;
/** These name the question that comes first. */
const ASKS = /^(confirm\w*|dialog|modal|form|preview|can|check|info|reasons?)$/;

/** `delete`, `deleteUser` and `item_remove.php`, but not a heading such as `delete-your-account`. */
function namesRemoval(text: string): boolean {
  const words = wordsOf(text.replace(SERVER_FILE, ''));
  return words.length <= 2 && words.some((word) => VERB.test(word)) && !words.some((word) => ASKS.test(word));
}

export function isDestructiveGet({ method, segments, query, headers, url }: Outgoing): boolean {
  if (method !== 'GET' || STATIC_FILE.test(url.pathname) || segments.some((one) => LIBRARY.test(one))) return false;
  // Nobody asked for a prefetch, so an app that makes one cannot mean it to change anything.
  if ('next-router-prefetch' in headers) return false;
  if (actionsAmong(query).some(([, value]) => namesRemoval(value.replace(/.*\//, '')))) return true;
  if (query.some(([name, value]) => VERB.test(name) && !/^(false|0|)$/.test(value))) return true;
  // The verb comes last, or just before the record's id.
  const [last = '', before = ''] = segments.toReversed();
  return namesRemoval(last) || (namesRemoval(before) && /\d/.test(last));
}
