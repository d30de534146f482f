// The only calls made to Mailpit. They read, and leave the mailbox as it is but for a message's "read" mark.

const ANSWER_MS = 10_000;
const LISTED = 200;

export interface Listed {
  ID: string;
  /** When Mailpit got it, by its own clock. */
  Created: string;
  To: { Address: string }[] | null;
  Cc: { Address: string }[] | null;
  Bcc: { Address: string }[] | null;
}

export interface Stored {
  Subject: string;
  Text: string;
  HTML: string;
  Attachments: { FileName: string }[] | null;
}

export interface MailServer {
  url: string;
  basicAuth?: { username: string; password: string };
}

export class MailUnavailable extends Error {}

async function get<T>({ url: server, basicAuth }: MailServer, route: string): Promise<T> {
  const login = basicAuth && Buffer.from(`${basicAuth.username}:${basicAuth.password}`).toString('base64');
  const headers = login ? { authorization: `Basic ${login}` } : undefined;
  let remedy = 'Start it, or correct mail.url.';
  try {
    const url = `${server.replace(/\/+$/, '')}/api/v1/${route}`;
    const response = await fetch(url, { headers, signal: AbortSignal.timeout(ANSWER_MS), redirect: 'error' });
    if (response.status === 401) remedy = `${login ? 'Correct' : 'Set'} mail.basicAuth in .qa/config.yaml.`;
    if (!response.ok) throw new Error(`it answered ${response.status}`);
    return (await response.json()) as T;
  } catch (error) {
    const { message } = ((error as Error).cause ?? error) as Error;
    throw new MailUnavailable(`Mailpit cannot be read at ${server} (${message}). ${remedy}`);
  }
}

/** Newest first. Mailpit's search matches parts of addresses, so the caller has to look at the recipients. */
export async function listMessages(server: MailServer, to?: string): Promise<Listed[]> {
  const route = to ? `search?query=${encodeURIComponent(`addressed:"${to}"`)}&limit=${LISTED}` : 'messages?limit=20';
  const { messages } = await get<{ messages?: Listed[] }>(server, route);
  if (!messages) throw new MailUnavailable(`${server.url} does not answer as Mailpit does. Correct mail.url.`);
  return messages;
}

export function readMessage(server: MailServer, id: string): Promise<Stored> {
  return get(server, `message/${encodeURIComponent(id)}`);
}
