import { EXIT, UsageError } from '../../../errors.js';
import { interruptible } from '../../interruptible.js';
import { reviewLoop } from '../../../team/review/loop.js';
import type { ReviewResult } from '../../../team/review/result.js';
import type { ReviewOutcome } from '../../../team/review/state.js';
import { inert, paint, print } from '../agent/output.js';
import { crewOf, type CrewOptions } from './crew.js';
import { indent, section, uncommittedSection } from './layout.js';
import { gateOf } from './ticket-gate.js';

interface Options extends CrewOptions {
  rounds: number;
  reviewEffort: string;
  qa?: string;
  serve?: string;
}

const EXIT_CODES: Record<ReviewOutcome, number> = {
  approved: EXIT.ok,
  proven: EXIT.ok,
  open: EXIT.failed,
  failed: EXIT.failed,
  stopped: EXIT.failed,
  undecided: EXIT.undecided,
};

export async function review(file: string, options: Options): Promise<void> {
  if (options.serve !== undefined && options.qa === undefined)
    throw new UsageError('--serve starts the app for a ticket, and there is none.', 'Add --qa <ticket>.');
  await interruptible(async (signal) => {
    const crew = await crewOf(options, signal);
    const result = await reviewLoop(crew, file, {
      efforts: { implementer: options.effort, reviewer: options.reviewEffort },
      rounds: options.rounds,
      ticket: options.qa === undefined ? undefined : await gateOf(options.qa, crew.settings.cwd, options.serve),
      fresh: options.fresh,
    });
    print(options, result, () => summaryOf(result, options.serve !== undefined));
    if (!signal.aborted) process.exitCode = EXIT_CODES[result.outcome];
  });
}

function findingInWords({ file, line, text, answer }: ReviewResult['open'][number]): string {
  const place = file ? `${file}${line ? `:${line}` : ''}: ` : '';
  return `${place}${text}${answer?.reason ? `\n${indent(`The implementer: ${answer.reason}`)}` : ''}`;
}

function summaryOf(result: ReviewResult, served: boolean): string {
  const { outcome, reason, ticketRuns } = result;
  const [last, before] = ticketRuns.toReversed();
  const unmoved = last?.verdict === 'fail' && JSON.stringify(last.open) === JSON.stringify(before?.open);
  return [
    '',
    `${paint(EXIT_CODES[outcome] === EXIT.ok ? 'green' : 'red', outcome.toUpperCase())}  ${inert(reason)}`,
    ...section('Changed', result.changed),
    ...section('Open findings', result.open.map(findingInWords)),
    ...section('Declined findings', result.declined.map(findingInWords)),
    ...section('Open questions', result.openQuestions),
    ...section('In the browser', [
      ...(last?.open.map(({ text, reason }) => `${text}\n${indent(reason)}`) ?? []),
      ...(unmoved && !served
        ? ['It fails as it did before the fix. If the app does not reload its code, use --serve.']
        : []),
      ...(last ? [`Report: ${last.report}`] : []),
    ]),
    ...uncommittedSection(result.uncommitted),
    ...section('Files changed during a review, and stay so. Their earlier versions are in', result.setAside),
    '',
    `Nothing is committed. Report: ${result.reportFile}`,
    ...(result.resumable ? ['Run the same command again to go on.'] : []),
  ].join('\n');
}
