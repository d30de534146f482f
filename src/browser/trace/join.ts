import { type Unzipped, unzipSync } from 'fflate';
import { parseJson } from '../../or-undefined.js';

export type Json = Record<string, unknown>;

/** The events in one of a trace's logs. */
export function eventsIn(log: Uint8Array): Json[] {
  return Buffer.from(log)
    .toString()
    .split('\n')
    .flatMap((line) => (parseJson(line) ?? []) as Json[]);
}

/** Where an event, or its snapshot, says when it happened by the clock that the viewer sorts by. */
function timesIn(event: Json): [holder: Json, key: string][] {
  const own = ['monotonicTime', 'startTime', 'endTime', 'time'].map((key): [Json, string] => [event, key]);
  const snapshot = ['timestamp', '_monotonicTime'].map((key): [Json, string] => [(event.snapshot ?? {}) as Json, key]);
  return [...own, ...snapshot].filter(([holder, key]) => typeof holder[key] === 'number');
}

/** The files of one trace that shows these one after the other, though they may have been made at the same time. */
export function joinTraces(zips: Uint8Array[]): Unzipped {
  if (zips.length === 1) return unzipSync(zips[0]!);
  const joint: Unzipped = {};
  let end = 0;
  for (const [at, zip] of zips.entries()) {
    const logs = new Map<string, Json[]>();
    for (const [name, bytes] of Object.entries(unzipSync(zip))) {
      const own = name.startsWith('trace.') ? `${at}-${name}` : name;
      if (!/^trace\.(trace|network)$/.test(name)) joint[own] = bytes;
      else logs.set(own, eventsIn(bytes));
    }
    const times = [...logs.values()].flat().flatMap(timesIn);
    const start = times.reduce((first, [holder, key]) => Math.min(first, holder[key] as number), Infinity);
    const delay = Math.max(0, end - start);
    for (const [holder, key] of times) end = Math.max(end, (holder[key] = (holder[key] as number) + delay));
    for (const [name, events] of logs) joint[name] = Buffer.from(events.map((one) => JSON.stringify(one)).join('\n'));
  }
  return joint;
}
