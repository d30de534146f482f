import { debuglog } from 'node:util';

const debug = debuglog('qa');

/** With NODE_DEBUG=qa, tells of time that was lost to a limit. */
export function noteTimeout(what: string, ms: number): void {
  debug('Waited out %d ms for %s', Math.round(ms), what);
}

/** The result, or undefined if it fails or is late. A page can stall any call: by a dialog, a loop or a crash. */
export async function bounded<T>(work: Promise<T>, ms: number): Promise<T | undefined> {
  let timer: NodeJS.Timeout | undefined;
  const caller = debug.enabled ? new Error().stack?.split('\n')[2]?.trim() : '';
  const late = new Promise<undefined>((resolve) => {
    timer = setTimeout(() => {
      noteTimeout(`a call ${caller}`, ms);
      resolve(undefined);
    }, ms);
  });
  try {
    return await Promise.race([work.catch(() => undefined), late]);
  } finally {
    clearTimeout(timer);
  }
}

/** For a call whose target may be gone by now, which is no fault. */
export const ignore = (): undefined => undefined;
