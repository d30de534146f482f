import * as z from 'zod';
import { answerFormat } from '../../jobs/answer-format.js';
import type { TurnResult } from '../../jobs/turn/conclude.js';
import { runTurn } from '../../jobs/turn/turn.js';
import { renderTemplate } from '../../project/templates.js';
import { failureOf, findJob, hire } from '../crew.js';
import type { ReviewLoop, End, ReviewStep } from './state.js';

const ANSWERS = answerFormat(
  z.strictObject({
    summary: z.string(),
    answers: z.array(
      z.strictObject({
        finding: z.number().describe('Its number'),
        action: z.enum(['fixed', 'declined']),
        reason: z.string().describe('What you changed, or why the finding is wrong'),
      }),
    ),
  }),
);

async function ask(loop: ReviewLoop, template: string, data: object, outputSchema?: object): Promise<TurnResult> {
  const { crew, state, task, ticket, efforts } = loop;
  const known = await findJob(state.implementer);
  // A thread that was removed since takes the task with it, so its successor is told again.
  const prompt = renderTemplate(crew.templates, template, { ...data, task, ticket, isNew: !known?.codexThreadID });

  const job = known ?? (await hire(crew, { intent: task, effort: efforts.implementer }, ticket?.sealed));
  state.implementer = job.shortId;
  loop.save();
  crew.say(`  implementer: job ${job.shortId}`);
  return runTurn(job, prompt, { signal: crew.signal, withhold: crew.withhold, outputSchema });
}

export function endOf(who: string, turn: TurnResult): End {
  const outcome = turn.ending === 'stopped' ? 'stopped' : 'failed';
  return { outcome, reason: `The ${who} did not finish: ${failureOf(turn)}`, resumable: true };
}

function takeReport({ state }: ReviewLoop, turn: TurnResult): ReviewStep | End {
  if (failureOf(turn)) return endOf('implementer', turn);
  state.summary = turn.report!.summary;
  state.openQuestions = turn.report!.openQuestions;
  return 'review';
}

export async function implement(loop: ReviewLoop): Promise<ReviewStep | End> {
  loop.crew.say('Implementing');
  return takeReport(loop, await ask(loop, 'team-implement', { again: loop.state.implementer !== undefined }));
}

/** Hands the latest review's findings to the implementer, word for word. */
export async function fix(loop: ReviewLoop): Promise<ReviewStep | End> {
  const { findings } = loop.state.rounds.at(-1)!;
  loop.crew.say('Fixing the findings');
  const numbered = findings.map((finding, index) => ({ ...finding, number: index + 1 }));
  const turn = await ask(loop, 'team-fix', { findings: numbered }, ANSWERS.outputSchema);
  if (turn.ending !== 'completed') return endOf('implementer', turn);
  const answers = ANSWERS.read(turn.lastMessage)?.answers ?? [];
  for (const [index, finding] of findings.entries()) {
    const answer = answers.find((one) => one.finding === index + 1 && (one.action === 'fixed' || one.reason.trim()));
    finding.answer = { action: answer?.action ?? 'unanswered', reason: answer?.reason ?? '' };
  }
  return 'review';
}

/** Hands the ticket's proven failures to the implementer. */
export async function repair(loop: ReviewLoop): Promise<ReviewStep | End> {
  const { evidence, report } = loop.state.ticketRuns.at(-1)!;
  loop.crew.say('Fixing what the browser found');
  // As JSON, a page's text cannot pass for a part of the prompt.
  const turn = await ask(loop, 'team-repair', { evidence: JSON.stringify(evidence, null, 2), report });
  return takeReport(loop, turn);
}
