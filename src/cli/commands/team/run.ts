import { EXIT } from '../../../errors.js';
import { existingFolder } from '../../../jobs/create.js';
import { count } from '../../../report/words.js';
import { interruptible } from '../../interruptible.js';
import type { RunResult, TaskResult } from '../../../team/waves/result.js';
import { runWaves } from '../../../team/waves/run.js';
import { readTaskFile } from '../../../team/waves/task-file.js';
import { inert, paint, print } from '../agent/output.js';
import { crewOf, type CrewOptions } from './crew.js';
import { indent, section, uncommittedSection } from './layout.js';

const STYLES = {
  done: 'green',
  failed: 'red',
  stopped: 'yellow',
  held: 'yellow',
  waiting: 'dim',
  running: 'cyan',
} as const;

export async function run(file: string, options: CrewOptions & { verify?: string }): Promise<void> {
  const taskFile = readTaskFile(file, existingFolder(options.cd));
  taskFile.verify = options.verify ?? taskFile.verify;
  await interruptible(async (signal) => {
    const result = await runWaves(await crewOf(options, signal), taskFile, options);
    print(options, result, () => summaryOf(result));
    if (!signal.aborted) process.exitCode = result.state === 'done' ? EXIT.ok : EXIT.failed;
  });
}

function detailOf({ state, reason, report, changes }: TaskResult): string {
  if (state !== 'done') return reason ?? 'not started';
  const partial = report?.status === 'partial' ? ', and it reports only partial success' : '';
  return `${count(changes.length, 'file')} changed${partial}`;
}

function summaryOf({ state, tasks, undeclared, uncommitted, verifications, dir }: RunResult): string {
  const width = Math.max(...tasks.map(({ name }) => name.length));
  const done = tasks.filter((task) => task.state === 'done').length;
  return [
    '',
    ...tasks.map((task) => {
      const detail = inert(detailOf(task)).replace(/\s+/g, ' ');
      return `${paint(STYLES[task.state], task.state.padEnd(7))}  ${task.name.padEnd(width)}  ${detail}`;
    }),
    ...section(
      'Changed, and not declared',
      undeclared.map(
        ({ path, wave, by }) => `${path}, in wave ${wave}${by.length > 0 ? ` by ${by.join(' or ')}` : ''}`,
      ),
    ),
    ...uncommittedSection(uncommitted),
    ...section(
      'Open questions',
      tasks.flatMap(({ name, report }) => report?.openQuestions.map((question) => `${name}: ${question}`) ?? []),
    ),
    ...verifications
      .filter(({ passed }) => !passed)
      .flatMap(({ wave, command, ending, output, log }) =>
        section(
          `Verify failed after wave ${wave}`,
          [`${command} ${ending}`, indent(output), `The whole output: ${log}`].filter(Boolean),
        ),
      ),
    '',
    `${done} of ${count(tasks.length, 'task')} done. Nothing is committed. Reports: ${dir}`,
    ...(state === 'done' ? [] : ['Run the same command again to go on with what is not done.']),
  ].join('\n');
}
