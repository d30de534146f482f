import { constants } from 'node:os';

const SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP'] as const;

/** Gives `work` a signal for Ctrl-C, so that it releases its browser and locks before the process ends. */
export async function interruptible<T>(work: (signal: AbortSignal) => Promise<T>): Promise<T | undefined> {
  const controller = new AbortController();
  const interrupt = (name: (typeof SIGNALS)[number]): void => {
    process.exitCode = 128 + constants.signals[name];
    if (controller.signal.aborted) process.exit();
    controller.abort();
  };
  for (const name of SIGNALS) process.on(name, interrupt);
  try {
    return await work(controller.signal);
  } catch (error) {
    if (!controller.signal.aborted) throw error;
    return undefined;
  } finally {
    for (const name of SIGNALS) process.off(name, interrupt);
  }
}
