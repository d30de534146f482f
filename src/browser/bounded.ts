/** The result, or undefined if it fails or is late. A page can stall any call: by a dialog, a loop or a crash. */
export async function bounded<T>(work: Promise<T>, ms: number): Promise<T | undefined> {
  let timer: NodeJS.Timeout | undefined;
  const late = new Promise<undefined>((resolve) => (timer = setTimeout(() => resolve(undefined), ms)));
  try {
    return await Promise.race([work.catch(() => undefined), late]);
  } finally {
    clearTimeout(timer);
  }
}

/** For a call whose target may be gone by now, which is no fault. */
export const ignore = (): undefined => undefined;
