import * as z from 'zod';
import { fault } from '../config/values.js';

const reason = z
  .string()
  .trim()
  .refine(
    (value) => !/^(|true|false|yes|no|on|off|\d+)$/i.test(value),
    fault('gives no reason.', 'Say why, as in: quarantine: BUG-7, or for one criterion: quarantine: { 2: BUG-7 }'),
  );

/** One reason for the whole ticket, or one for each criterion by its number. */
export const quarantineSchema = z.union([reason, z.record(z.string(), reason)]);

/** Why a criterion, counted from 1, does not set the exit code. */
export function quarantineOf(
  { quarantine }: { quarantine?: z.infer<typeof quarantineSchema> },
  number: number,
): string | undefined {
  return typeof quarantine === 'string' ? quarantine : quarantine?.[number];
}
