import { cpSync, existsSync } from 'node:fs';
import path from 'node:path';
import { cached } from '../../cached.js';
import { digest } from '../../digest.js';
import { fingerprint } from '../../project/tickets/fingerprint.js';
import type { Ticket } from '../../project/tickets/ticket.js';
import type { Run } from '../../record/schema.js';
import { recordingPath } from '../../record/store.js';
import { madeRecording } from './carried-recording.js';
import type { RunWriter } from '../run-writer.js';
import { ownedKeys } from '../scheduling/owns.js';

export interface ShardName {
  /** From 1. */
  index: number;
  count: number;
}

/** One shard's tickets. The split depends on the tickets' ids and `owns` alone, not on their order or the machine. */
export function takeShard(all: Ticket[], { index, count }: ShardName): { tickets: Ticket[]; shard: Run['shard'] } {
  const sorted = all.toSorted((a, b) => (a.id < b.id ? -1 : 1));
  const sizes = Array.from({ length: count }, () => 0);
  const taken = new Set<Ticket>();
  for (const group of groupsOf(sorted).sort((a, b) => b.length - a.length)) {
    const smallest = sizes.indexOf(Math.min(...sizes));
    sizes[smallest]! += group.length;
    if (smallest === index - 1) for (const ticket of group) taken.add(ticket);
  }
  const asked = sorted.map((ticket) => [ticket.id, fingerprint(ticket), ownedKeys(ticket.owns)]);
  const of = digest(asked, 32);
  const selection = all.map(({ id, title, file }) => ({ id, title, file }));
  return { tickets: all.filter((ticket) => taken.has(ticket)), shard: { index, count, of, selection } };
}

/** Tickets that share an entry of `owns`, directly or through others, make one group. */
function groupsOf(tickets: Ticket[]): Ticket[][] {
  const owners = new Map<string, Ticket[]>();
  for (const ticket of tickets) {
    for (const key of ownedKeys(ticket.owns)) cached(owners, key, () => []).push(ticket);
  }
  const left = new Set(tickets);
  const groups: Ticket[][] = [];
  for (const first of left) {
    const group = new Set([first]);
    for (const member of group) {
      left.delete(member);
      for (const key of ownedKeys(member.owns)) {
        for (const other of owners.get(key) ?? []) group.add(other);
        owners.delete(key);
      }
    }
    groups.push([...group]);
  }
  return groups;
}

/** Where a shard's folder holds a recording, from that folder. */
export function keptRecording(ticketId: string): string {
  return `recordings/${ticketId}.json`;
}

/** Copies the recordings that a shard made into its folder, which is all that reaches `qa merge`. */
export function keepRecordings(root: string, writer: RunWriter): void {
  for (const { id } of writer.all.filter(madeRecording)) {
    const file = recordingPath(root, id);
    if (existsSync(file)) cpSync(file, path.join(writer.dir, keptRecording(id)), { dereference: true });
  }
}
