import { rmSync } from 'node:fs';
import path from 'node:path';
import * as z from 'zod';
import { answerFormat } from '../../jobs/answer-format.js';
import type { TurnResult } from '../../jobs/turn/conclude.js';
import { runTurn } from '../../jobs/turn/turn.js';
import { renderTemplate } from '../../project/templates.js';
import { type Baseline, changesSince, keepEarlier, takeBaseline } from '../checkout.js';
import { hire } from '../crew.js';
import { endOf } from './implementer.js';
import { type ReviewLoop, type End, findingSchema, type Round } from './state.js';

const ATTEMPTS = 3;
const LISTED_FILES = 200;

const REVIEW = answerFormat(
  z.strictObject({
    verdict: z.enum(['approve', 'request-changes']),
    summary: z.string().describe('What you ran and saw. Remarks that need no change go here'),
    findings: z.array(findingSchema).describe('What must change. Empty if you approve'),
  }),
);

/** Asks fresh threads until one gives a review that counts. */
export async function review(loop: ReviewLoop): Promise<Round | End> {
  const { crew, state, ticket, roots } = loop;
  crew.say(`Review ${state.rounds.length + 1}`);
  let complaint: string | undefined;
  for (let attempt = 1; attempt <= ATTEMPTS; attempt++) {
    const prompt = await briefOf(loop, complaint);
    const copies = path.join(state.dir, 'under-review');
    rmSync(copies, { recursive: true, force: true });
    state.reviewed = await takeBaseline(roots, path.join(copies, 'files'));
    const job = await hire(crew, { intent: `Review: ${loop.task}`, effort: loop.efforts.reviewer }, ticket?.sealed);
    const jobId = (state.reviewer = job.shortId);
    loop.save();
    crew.say(`  reviewer: job ${jobId}`);
    const { signal, withhold } = crew;
    const turn = await runTurn(job, prompt, { signal, withhold, outputSchema: REVIEW.outputSchema });
    const edited = await keepReviewed(loop, state.reviewed, path.join(state.dir, 'set-aside', jobId));
    if (turn.ending !== 'completed') return endOf('reviewer', turn);

    const round = roundOf(jobId, turn, edited);
    if (typeof round !== 'string') return round;
    complaint = round;
    state.discarded.push({ jobId, reason: complaint });
    crew.say(`  thrown away: ${complaint}`);
  }
  const reason = `${ATTEMPTS} reviews in a row were thrown away, the last because ${complaint}.`;
  return { outcome: 'failed', reason, resumable: true };
}

/** The review, or why it does not count. */
function roundOf(jobId: string, { lastMessage, commands, patchedFiles }: TurnResult, edited: boolean): Round | string {
  const answer = REVIEW.read(lastMessage);
  if (patchedFiles.length > 0) return 'the reviewer changed files';
  if (edited) return 'files changed during it';
  if (!answer) return 'the answer was not a review';
  const { verdict, summary, findings } = answer;
  const approved = findings.length === 0;
  if (approved && verdict !== 'approve') return 'the reviewer asked for changes and named none';
  if (approved && commands === 0) return 'the reviewer approved without running a command';
  return { jobId, approved, summary, commands, findings };
}

/**
 * Keeps the earlier version of each file that changed during a review, and says whether there was one. Nothing is put
 * back, as the change may be the user's. New files do not count: tests leave them behind.
 */
async function keepReviewed({ state, crew }: ReviewLoop, baseline: Baseline, aside: string): Promise<boolean> {
  const edited: string[] = [];
  for (const { path: file } of await changesSince(baseline))
    if (await keepEarlier(baseline, file, aside)) edited.push(path.relative(crew.settings.cwd, file));
  if (edited.length === 0) return false;
  state.setAside.push(aside);
  const names = edited.slice(0, 5).join(', ') + (edited.length > 5 ? ', …' : '');
  crew.say(`  changed during the review: ${names}. The earlier versions are kept in ${aside}`);
  return true;
}

async function briefOf({ crew, state, task, ticket }: ReviewLoop, complaint?: string): Promise<string> {
  const changes = await changesSince(state.start);
  return renderTemplate(crew.templates, 'team-review', {
    task,
    ticket,
    complaint,
    files: changes.slice(0, LISTED_FILES).map((change) => ({
      path: path.relative(crew.settings.cwd, change.path),
      before: state.start.dirty[change.path]?.copy,
    })),
    more: Math.max(0, changes.length - LISTED_FILES),
    earlier: state.rounds.flatMap(({ findings }) => findings),
    failures: state.ticketRuns.at(-1)?.evidence.map(({ criterion }) => criterion),
  });
}
