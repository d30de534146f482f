// Playwright pictures the DOM twice for each call that it traces, and most of our calls only read the page.
import { AsyncLocalStorage } from 'node:async_hooks';
import type { Page } from 'playwright';

/** Not public, but how Playwright itself makes many calls count as one. Its version is pinned, and a test holds it. */
interface Zoned {
  _wrapApiCall<T>(work: () => Promise<T>, options: { title: string; internal?: boolean }): Promise<T>;
}

/** Runs `work` so that the context's trace shows its calls, even from within `offTrace`. */
export const onTrace: <T>(work: () => T) => T = AsyncLocalStorage.snapshot();

/** Runs `work` with its Playwright calls left out of the trace. Requests and console output are still kept. */
export async function offTrace<T>(page: Page, work: () => Promise<T>): Promise<T> {
  let result: Promise<T> | undefined;
  // Handed past Playwright, which would rewrite an error's stack.
  const settled = (): Promise<unknown> => Promise.allSettled([(result = work())]);
  await (page as unknown as Zoned)._wrapApiCall(settled, { title: '', internal: true });
  return result!;
}

/** Adds a line to the trace, with the page as it is now. */
export function markTrace(page: Page, title: string): Promise<unknown> {
  // A title is a template to the trace viewer.
  const options = { title: title.replaceAll('{', '(').replaceAll('}', ')') };
  return onTrace(() => (page as unknown as Zoned)._wrapApiCall(() => page.evaluate('0'), options));
}
