import type { Simulated } from './schema.js';

export function describeSimulation({ now, offline, request, status, delay }: Simulated): string {
  const failure = status === undefined ? (delay ? '' : 'gets no answer') : `fails with ${status}`;
  const parts = [
    now !== undefined &&
      `move the clock ${/^[+-]/.test(now) ? 'by' : 'to'} ${now} (the browser's only, not the server's)`,
    offline !== undefined && (offline ? 'go offline' : 'go back online'),
    request !== undefined && `${request} ${[delay && `waits ${delay} s`, failure].filter(Boolean).join(' and ')}`,
  ].filter(Boolean);
  return parts.length > 0 ? `Simulate: ${parts.join('; ')}` : 'End the simulation';
}
