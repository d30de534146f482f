import * as z from 'zod';
import { baselineSchema } from '../checkout.js';
import { TEAM_VERSION } from '../store.js';
import type { Crew } from '../crew.js';
import type { WavePlan } from './plan.js';
import type { TaskFile } from './task-file.js';

// Paths are absolute.

const changeSchema = z.object({ path: z.string(), kind: z.string(), added: z.number(), deleted: z.number() });

const taskStateSchema = z.object({
  /** Of the prompt and files. A task that was edited since is done again. */
  fingerprint: z.string(),
  /** `held`: a task that it comes after did not succeed. */
  state: z.enum(['waiting', 'running', 'done', 'failed', 'stopped', 'held']),
  reason: z.string().optional(),
  jobId: z.string().optional(),
  /** Which turn of that job, from 1. */
  turn: z.int().optional(),
  report: z
    .object({
      status: z.string(),
      summary: z.string(),
      testsRun: z.object({ command: z.string(), passed: z.boolean() }).nullable(),
      openQuestions: z.array(z.string()),
    })
    .optional(),
  /** What changed in its own files. */
  changes: z.array(changeSchema),
  /** Other files that changed while it ran, and those of them that it is known to have written. */
  witnessed: z.array(z.string()),
  strayed: z.array(z.string()),
});

const verificationSchema = z.object({
  wave: z.int(),
  command: z.string(),
  passed: z.boolean(),
  ending: z.string(),
  output: z.string(),
  log: z.string(),
});

export const runStateSchema = z.object({
  version: z.literal(TEAM_VERSION),
  dir: z.string(),
  tasks: z.record(z.string(), taskStateSchema),
  /** The wave that has begun, and whose changes are not yet compared with its files. */
  open: z.object({ wave: z.int(), tasks: z.array(z.string()), baseline: baselineSchema }).optional(),
  /** The last wave that ran, until `verify` has passed for it. */
  unverified: z.int().optional(),
  baselines: z.int(),
  /** The checkout before the first wave, and the files that differed from it after the last. */
  start: baselineSchema,
  standing: z.array(z.string()),
  changed: z.array(z.string()),
  /** `by` has several tasks where any of them could have made the change. */
  undeclared: z.array(z.object({ path: z.string(), wave: z.int(), by: z.array(z.string()) })),
  /** Files with uncommitted changes that a wave touched. */
  uncommitted: z.array(z.object({ path: z.string(), copy: z.string(), wiped: z.boolean().optional() })),
  verifications: z.array(verificationSchema),
});

export type RunState = z.infer<typeof runStateSchema>;
export type TaskState = z.infer<typeof taskStateSchema>;

export interface WaveRun {
  crew: Crew;
  taskFile: TaskFile;
  plan: WavePlan;
  roots: string[];
  state: RunState;
  save: () => void;
}
