import { existingFolder } from '../../../jobs/create.js';
import { count } from '../../../report/words.js';
import { planWaves } from '../../../team/waves/plan.js';
import { readTaskFile } from '../../../team/waves/task-file.js';
import { type Format, inert, paint, print } from '../agent/output.js';

export function plan(file: string, options: Format & { cd: string }): void {
  const { waves: planned, advice } = planWaves(readTaskFile(file, existingFolder(options.cd)));
  const waves = planned.map((jobs) =>
    jobs.map(({ tasks, scopes, reasons }) => ({
      tasks: tasks.map(({ name }) => name),
      files: scopes.map((scope) => scope.shown),
      why: reasons.length > 0 ? reasons.map(({ text }) => text) : ['waits for no other task'],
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
