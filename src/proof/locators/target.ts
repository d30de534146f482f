import * as z from 'zod';

const text = z.string().optional();

/** One link of a durable locator: one way to find elements, then optional filters. Texts match whole and by case. */
const partSchema = z.strictObject({
  role: text,
  /** The accessible name that goes with `role`. */
  name: text,
  label: text,
  placeholder: text,
  text,
  testId: text,
  css: text,
  /** Within a table row, the cell under this header. */
  column: text,
  /** Any other Playwright selector, as the agent wrote it. */
  selector: text,
  /** Keeps the elements that have this text somewhere inside. */
  containing: text,
  /** This part's texts may be a piece of the element's, in any case. */
  partial: z.literal(true).optional(),
  nth: z.int().optional(),
  /** The element is an iframe, and the next part looks inside it. */
  frame: z.literal(true).optional(),
});

/** How to find an element again in another browser, as a chain from the page inwards. */
export const targetSchema = z.array(partSchema).min(1);

export type Part = z.infer<typeof partSchema>;
export type Target = z.infer<typeof targetSchema>;
