import { z } from 'zod';

/** One link of a durable locator. */
const partSchema = z.strictObject({ css: z.string() });

/** How to find an element again in another browser, as a chain from the page inwards. */
export const targetSchema = z.array(partSchema).min(1);

export type Target = z.infer<typeof targetSchema>;
