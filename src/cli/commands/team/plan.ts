import path from 'node:path';
import { existingFolder } from '../../../jobs/create.js';
import { count } from '../../../report/words.js';
import { type WavePlan, planWaves, type Reason, WAVE_SIZE } from '../../../team/waves/plan.js';
import { readTaskFile } from '../../../team/waves/task-file.js';
import { type Format, inert, paint, print } from '../agent/output.js';

const shown = (cwd: string, file: string): string => path.relative(cwd, file) || '.';

function inWords(reason: Reason, cwd: string): string {
  switch (reason.kind) {
    case 'merged':
      return 'one job, as they name the same files';
    case 'unmerged':
      return `not merged with "${reason.task}", as another task must come between them`;
    case 'after':
      return `declared to come after "${reason.task}"`;
    case 'overlap':
      return reason.mine === reason.theirs
        ? `shares ${shown(cwd, reason.mine)} with "${reason.task}"`
        : `${shown(cwd, reason.mine)} overlaps ${shown(cwd, reason.theirs)} of "${reason.task}"`;
    case 'full':
      return `the wave before is full, with ${WAVE_SIZE} jobs`;
  }
}

export function adviceOn({ waves, crowded }: WavePlan, cwd: string): string | null {
  if (!crowded) return null;
  const how = crowded.path
    ? `give all changes to ${shown(cwd, crowded.path)} to one task, or name narrower files`
    : 'make fewer and larger tasks, or drop an "after" that is not needed';
  return `${waves.length} waves run one after another, which gains little. Split the work differently: ${how}.`;
}

export function plan(file: string, options: Format & { cd: string }): void {
  const cwd = existingFolder(options.cd);
  const planned = planWaves(readTaskFile(file, cwd));
  const advice = adviceOn(planned, cwd);
  const waves = planned.waves.map((jobs) =>
    jobs.map(({ tasks, scopes, reasons }) => ({
      tasks: tasks.map(({ name }) => name),
      files: scopes.map((scope) => shown(cwd, scope.path)),
      why: reasons.length > 0 ? reasons.map((reason) => inWords(reason, cwd)) : ['waits for no other task'],
    })),
  );
  print(options, { waves, advice }, () => {
    const blocks = waves.map((jobs, index) => [
      paint('bold', `Wave ${index + 1}: ${count(jobs.length, 'job')}`),
      ...jobs.flatMap(({ tasks, files, why }) => [
        `  ${paint('cyan', tasks.join(' + '))}  ${inert(files.join(', '))}`,
        ...why.map((line) => paint('dim', `    ${inert(line)}`)),
      ]),
    ]);
    return [...blocks.map((lines) => lines.join('\n')), ...(advice ? [inert(advice)] : [])].join('\n\n');
  });
}
