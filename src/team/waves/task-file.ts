import { realpathSync, statSync } from 'node:fs';
import path from 'node:path';
import * as z from 'zod';
import { fault } from '../../project/config/values.js';
import { type Problem, problemsError, quote } from '../../project/input/problem.js';
import { suggest } from '../../project/input/suggest.js';
import { readYamlFile } from '../../project/input/yaml.js';
import { isWithin, type Scope, scopesOf } from './scope.js';

const MOST_TASKS = 200;
const MOST_FILES = 200;
const MOST_CHOICES = 12;
const MILLISECONDS: Record<string, number> = { s: 1000, m: 60_000, h: 3_600_000 };

const text = z.string().trim().min(1);
const time = text
  .refine(
    (value) => /^\d{1,4}(\.\d+)? ?[smh]$/.test(value) && parseFloat(value) > 0,
    fault('is not a time.', 'Give it with its unit, such as 90s, 30m or 2h.'),
  )
  .transform((value) => parseFloat(value) * MILLISECONDS[value.at(-1)!]!);

const entry = text
  .max(1000)
  .refine((value) => !value.startsWith('!'), fault('excludes files.', 'Name only what the task may change.'))
  .refine((value) => !/[@+!*?]\(/.test(value), fault('is an extended glob.', 'Use *, **, ?, [a-z] or {a,b}.'))
  .refine(
    (value) => value.split(',').length <= MOST_CHOICES + 1,
    fault(`has more than ${MOST_CHOICES} commas.`, 'Split it into several entries.'),
  )
  .refine((value) => !/^[^{]*, /.test(value), fault('names several files.', 'Write a list: [a.ts, b.ts].'));

const taskSchema = z.strictObject({
  name: text.refine(
    (name) => /^[\p{L}\p{N}][\p{L}\p{N} ._-]{0,59}$/u.test(name),
    fault("can't be a task's name, which is also a file's.", 'Use up to 60 letters, digits, spaces, ".", "-" or "_".'),
  ),
  prompt: text.describe('What to do'),
  files: z.array(entry).min(1).max(MOST_FILES).describe('The files, folders or globs that the task may change'),
  after: z.array(text).default([]).describe('Names of tasks that must succeed first'),
  addDirs: z.array(text).default([]).describe('Other folders that the task may write to'),
  timeout: time.optional(),
});

const fileSchema = z.strictObject({
  version: z
    .int()
    .refine((version) => version <= 1, fault('is newer than this qa-fanout reads.', 'Update qa-fanout.'))
    .optional(),
  verify: text.optional().describe('A shell command to run after each wave'),
  verifyTimeout: time.prefault('30m'),
  tasks: z.array(taskSchema).min(1).max(MOST_TASKS).describe('A list of tasks, each with name, prompt and files'),
});

export interface Task {
  name: string;
  prompt: string;
  scopes: Scope[];
  after: string[];
  /** Absolute. */
  addDirs: string[];
  timeoutMs?: number;
}

export interface TaskFile {
  file: string;
  tasks: Task[];
  verify?: string;
  verifyTimeoutMs: number;
}

/** Reads tasks whose paths count from `cwd`, or throws one error with every problem. */
export function readTaskFile(file: string, cwd: string): TaskFile {
  const { tasks: given, verify, verifyTimeout } = readYamlFile(file, fileSchema);
  const names = given.map(({ name }) => name);
  const problems: Problem[] = [];

  const tasks = given.map(({ name, prompt, files, after, addDirs: dirs, timeout }, index): Task => {
    const complain = (cause: string, remedy: string): void =>
      void problems.push({ file, cause: `The task "${name}" ${cause}`, remedy });
    if (names.findIndex((other) => other.toLowerCase() === name.toLowerCase()) < index)
      complain('has the name of an earlier one.', 'Rename one of them.');
    for (const other of after.filter((other) => !names.includes(other)))
      complain(`comes after ${quote(other)}, which is no task.`, suggest(other, names, 'tasks'));

    const addDirs = dirs.flatMap((dir) => {
      const absolute = path.resolve(cwd, dir);
      if (statSync(absolute, { throwIfNoEntry: false })?.isDirectory()) return realpathSync(absolute);
      complain(`adds ${quote(dir)}, which is not a folder.`, `Paths count from ${cwd}.`);
      return [];
    });
    const scopes = new Map(files.flatMap((one) => scopesOf(one, cwd)).map((scope) => [scope.path, scope]));
    for (const outside of [...scopes.keys()].filter((one) => ![cwd, ...addDirs].some((dir) => isWithin(one, dir))))
      complain(`names ${outside}, which is outside ${cwd}.`, "Add its folder to the task's addDirs.");
    return { name, prompt, scopes: [...scopes.values()], after, addDirs, timeoutMs: timeout };
  });
  if (problems.length > 0) throw problemsError(problems);
  return { file, tasks, verify, verifyTimeoutMs: verifyTimeout };
}
