import * as z from 'zod';

/** With no field, it ends all that is simulated. No status below 400 can be asked for, so no success can be forged. */
export const simulationSchema = z.object({
  now: z.string().optional(),
  offline: z.boolean().optional(),
  request: z.string().optional(),
  status: z.int().min(400, 'A simulation can only fail a request: give 400 to 599.').max(599).optional(),
  delay: z.number().positive().max(60).optional(),
});

export type Simulated = z.infer<typeof simulationSchema>;
