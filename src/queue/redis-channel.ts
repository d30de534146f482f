import { Redis } from 'ioredis';
import type * as z from 'zod';
import { EnvironmentError } from '../errors.js';
import { parseJson } from '../or-undefined.js';
import type { RedisAddress } from './address.js';
import {
  answerSchema,
  workerMessageSchema,
  noticeSchema,
  presenceSchema,
  PROTOCOL,
  stampSchema,
  type SubmitterAnswer,
  type WorkerMessage,
  type Notice,
  type Presence,
  type WorkerQuestion,
} from './messages.js';
import { digestOf } from './terms.js';
import { LEASE_MS, orAbort } from './timing.js';

const CONNECT_MS = 10_000;
/** How long what a killed submitter never read stays in Redis. */
export const LITTER_MS = 600_000;
const MESSAGES_AT_ONCE = 200;

const HOLD = `
for index, key in ipairs(KEYS) do
  local holder = redis.call('GET', key)
  if holder and holder ~= ARGV[1] then return index end
end
for _, key in ipairs(KEYS) do redis.call('SET', key, ARGV[1], 'PX', ARGV[2]) end
return 0`;
const RELEASE = `
for _, key in ipairs(KEYS) do
  if redis.call('GET', key) == ARGV[1] then redis.call('DEL', key) end
end`;

/** What submitters and workers of one app keep in Redis beside BullMQ's jobs. Any call may safely be made twice. */
export class RedisChannel {
  /** The name of the BullMQ queue. Versions that could not read each other's jobs never see them. */
  readonly queue = `tickets-${PROTOCOL}`;
  readonly prefix: string;

  private constructor(
    readonly redis: Redis,
    baseUrl: string,
  ) {
    this.prefix = `qa:${digestOf(new URL(baseUrl).href)}`;
  }

  /** Fails if Redis does not answer now. Later, commands wait for it to come back. */
  static async open(address: RedisAddress, baseUrl: string): Promise<RedisChannel> {
    const redis = new Redis(address.url, {
      lazyConnect: true,
      maxRetriesPerRequest: null,
      retryStrategy: () => 500,
      keepAlive: 10_000,
    });
    let cause: unknown;
    redis.on('error', (error) => (cause ??= error));
    try {
      await orAbort(redis.connect(), AbortSignal.timeout(CONNECT_MS));
      // A database that does not exist is only told as an event.
      if (cause) throw cause;
      await orAbort(redis.ping(), AbortSignal.timeout(CONNECT_MS));
    } catch (error) {
      redis.disconnect();
      throw new EnvironmentError(
        `Redis at ${address.label} cannot be used: ${address.explain(cause ?? error)}`,
        'Start it, or correct the address and password after --queue.',
      );
    }
    return new RedisChannel(redis, baseUrl);
  }

  close(): void {
    this.redis.disconnect();
  }

  async attend(worker: string): Promise<void> {
    await Promise.all([
      this.redis.set(this.key('worker', worker), stamp({ worker }), 'PX', LEASE_MS),
      this.redis.sadd(this.key('workers'), worker),
    ]);
  }

  async leave(worker: string): Promise<void> {
    await Promise.all([this.redis.del(this.key('worker', worker)), this.redis.srem(this.key('workers'), worker)]);
  }

  async workers(): Promise<Presence[]> {
    const names = await this.redis.smembers(this.key('workers'));
    const found = await Promise.all(
      names.map(async (name) => {
        const presence = presenceSchema.safeParse(parseJson(await this.redis.get(this.key('worker', name)))).data;
        if (!presence) await this.redis.srem(this.key('workers'), name);
        return presence ?? [];
      }),
    );
    return found.flat();
  }

  async post(submission: string, notice: Notice): Promise<void> {
    await this.redis.set(this.key('notice', submission), stamp(notice), 'PX', LEASE_MS);
  }

  /** Nothing once the submitter has ended, whichever way. */
  async notice(submission: string): Promise<Notice | undefined> {
    return parse(noticeSchema, await this.redis.get(this.key('notice', submission)));
  }

  async withdraw(submission: string): Promise<void> {
    await this.redis.del(this.key('notice', submission));
  }

  async send(submission: string, message: WorkerMessage): Promise<void> {
    const inbox = this.key('inbox', submission);
    await Promise.all([this.redis.xadd(inbox, '*', 'message', stamp(message)), this.redis.pexpire(inbox, LITTER_MS)]);
  }

  /** Hands over the waiting messages in the order in which they were sent, and then removes them. */
  async readMessages(submission: string, read: (message: WorkerMessage) => Promise<void>): Promise<void> {
    const inbox = this.key('inbox', submission);
    for (let isFull = true; isFull;) {
      const entries = await this.redis.xrange(inbox, '-', '+', 'COUNT', MESSAGES_AT_ONCE);
      for (const [, [, text]] of entries) {
        const message = parse(workerMessageSchema, text);
        if (message) await read(message);
      }
      if (entries.length > 0) await this.redis.xdel(inbox, ...entries.map(([id]) => id));
      isFull = entries.length === MESSAGES_AT_ONCE;
    }
  }

  async closeInbox(submission: string): Promise<void> {
    await this.redis.del(this.key('inbox', submission));
  }

  async answer({ type, claim }: WorkerQuestion, answer: SubmitterAnswer): Promise<void> {
    await this.redis.set(this.key('answer', claim, type), stamp(answer), 'PX', LEASE_MS);
  }

  async answerTo({ type, claim }: WorkerQuestion): Promise<SubmitterAnswer | undefined> {
    return parse(answerSchema, await this.redis.get(this.key('answer', claim, type)));
  }

  /** Takes or renews all of the entries, or none. Gives the one that another claim holds. */
  async hold(entries: string[], claim: string): Promise<string | undefined> {
    const place = await this.redis.eval(HOLD, entries.length, ...this.holdKeys(entries), claim, LEASE_MS);
    return entries[Number(place) - 1];
  }

  async release(entries: string[], claim: string): Promise<void> {
    await this.redis.eval(RELEASE, entries.length, ...this.holdKeys(entries), claim);
  }

  private holdKeys(entries: string[]): string[] {
    return entries.map((entry) => this.key('hold', digestOf(entry)));
  }

  private key(...parts: string[]): string {
    return [this.prefix, ...parts].join(':');
  }
}

const stamp = (value: object): string => JSON.stringify({ version: PROTOCOL, ...value });

function parse<T>(schema: z.ZodType<T>, text: string | null | undefined): T | undefined {
  const json = parseJson(text);
  return stampSchema.safeParse(json).success ? schema.safeParse(json).data : undefined;
}
