import fc from 'fast-check';
import { expect, test } from 'vitest';
import { configSchema } from '../../src/project/config/schema.js';
import { probeTicket } from '../../src/run/ticket/probe.js';
import { takeShard } from '../../src/run/shards/split.js';

const blank = probeTicket(configSchema.parse({ baseUrl: 'https://shop.test' }), undefined);
const ticketsOwning = (owns: string[][]) =>
  owns.map((entries, index) => ({ ...blank, id: `T-${index}`, owns: entries }));
const split = (tickets: (typeof blank)[], count: number) =>
  Array.from({ length: count }, (_, before) => takeShard(tickets, { index: before + 1, count }));
const idsOf = (shards: ReturnType<typeof split>) => shards.map(({ tickets }) => tickets.map(({ id }) => id).sort());

test('shards hold each ticket once, keep owners of an entry together, and do not depend on the order', () => {
  const owns = fc.array(fc.subarray(['a', ' A', 'b', 'c', 'd', 'e', 'f', 'g'], { maxLength: 2 }), { maxLength: 20 });
  fc.assert(
    fc.property(owns, fc.integer({ min: 1, max: 6 }), (entries, count) => {
      const tickets = ticketsOwning(entries);
      const shards = split(tickets, count);
      expect(idsOf(shards).flat().sort()).toEqual(tickets.map(({ id }) => id).sort());
      const owned = shards.flatMap((shard) => [
        ...new Set(shard.tickets.flatMap((ticket) => ticket.owns.map((entry) => entry.trim().toLowerCase()))),
      ]);
      expect(owned).toEqual([...new Set(owned)]);
      const reversed = split(tickets.toReversed(), count);
      expect(idsOf(reversed)).toEqual(idsOf(shards));
      expect(new Set([...shards, ...reversed].map(({ shard }) => shard?.of)).size).toBe(1);
    }),
  );
});

test('free tickets fill up around a group, and an edit changes the hash of the split', () => {
  const tickets = ticketsOwning([[], [], [], [], [], ['a'], ['a', 'b'], ['b']]);
  expect(idsOf(split(tickets, 3))).toEqual([
    ['T-5', 'T-6', 'T-7'],
    ['T-0', 'T-2', 'T-4'],
    ['T-1', 'T-3'],
  ]);
  const edited = tickets.with(0, { ...tickets[0]!, criteria: ['Something else.'] });
  expect(split(edited, 3)[0]?.shard?.of).not.toBe(split(tickets, 3)[0]?.shard?.of);
});
