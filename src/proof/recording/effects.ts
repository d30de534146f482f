import * as z from 'zod';

/** What a step met and did when it was recorded. A replay has no thinking time, and waits for these instead. */
export const effectFields = {
  /** The page changed, or its address did. */
  effect: z.enum(['change', 'address']).optional(),
  /** A script gave the target its handler after the document had come, and put it there. */
  handler: z.enum(['element', 'ancestor', 'document']).optional(),
  /** The status with which the app accepted the step's write. */
  accepted: z.int().optional(),
  /** It only closed something that had come unasked, such as a tour or a banner. */
  dismisses: z.boolean().optional(),
  /** Something covered the page afterwards. */
  covered: z.boolean().optional(),
};
