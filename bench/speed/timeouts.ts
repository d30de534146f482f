/** With this in its environment, `qa` says when one of its waits ends by a timeout. */
export const TELL_TIMEOUTS = { NODE_DEBUG: 'qa' };

/** A healthy run on a healthy app waits none out, so its time would not be the product's. */
export function assertNoTimeout(stderr: string): void {
  const told = stderr.match(/^QA \d+: .*/gm);
  if (told) throw new Error(`A wait ended by its timeout:\n${told.join('\n')}`);
}
