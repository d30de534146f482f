import path from 'node:path';
import { digest } from '../../digest.js';
import { LIMITS } from '../../project/input/limits.js';
import { problemsError } from '../../project/input/problem.js';
import { readText } from '../../project/input/text-file.js';
import { keepIgnored, rootsOf, takeBaseline } from '../checkout.js';
import { type Crew, findJob } from '../crew.js';
import { alone, TEAM_VERSION, TeamStore } from '../store.js';
import {
  type ReviewLoop,
  type ReviewOptions,
  type End,
  type ReviewState,
  reviewStateSchema,
  type ReviewStep,
} from './state.js';
import { fix, implement, repair } from './implementer.js';
import { concludeReview, type ReviewResult } from './result.js';
import { review } from './reviewer.js';
import { runTicket, sealOf } from './ticket.js';

const STEPS: Record<ReviewStep, (loop: ReviewLoop) => Promise<ReviewStep | End>> = {
  implement,
  review: judge,
  fix,
  ticket: runTicket,
  repair,
};

const INTERRUPTED: End = { outcome: 'stopped', reason: 'It was interrupted.', resumable: true };

function readTask(file: string): string {
  const text = readText(file, file, LIMITS.yamlBytes);
  if (typeof text !== 'string') throw problemsError([text]);
  if (!text.trim()) throw problemsError([{ file, cause: 'The file is empty.', remedy: 'Describe the task in it.' }]);
  return text.trim();
}

/** Implements the task in `file`, then reviews and fixes until it is approved and its ticket passes, or a limit is met. */
export async function reviewLoop(crew: Crew, file: string, options: ReviewOptions): Promise<ReviewResult> {
  const { cwd, addDirs = [] } = crew.settings;
  const task = readTask(file);
  const roots = await rootsOf([cwd, ...addDirs]);
  return alone(roots, async () => {
    const store = new TeamStore('review', cwd, file, reviewStateSchema);
    const fingerprint = digest([task, options.ticket?.id, addDirs], 12);
    const earlier = store.read(options);
    for (const id of [earlier?.implementer, earlier?.reviewer]) await findJob(id);
    const resumed = !options.fresh && earlier?.next && earlier.fingerprint === fingerprint ? earlier : undefined;
    if (resumed) crew.say('Going on where an earlier run ended. Add --fresh to start again.');
    const state = resumed ?? (await newState(store.newFolder(), fingerprint, roots));
    const seal = options.ticket && (await sealOf(options.ticket));
    const loop: ReviewLoop = { ...options, crew, task, roots, state, seal, steps: 0, save: () => store.write(state) };

    const end = await takeSteps(loop).catch((error: unknown) => {
      if (!crew.signal.aborted) throw error;
      return INTERRUPTED;
    });
    if (!end.resumable) state.next = undefined;
    loop.save();
    return concludeReview(loop, end);
  });
}

async function newState(dir: string, fingerprint: string, roots: string[]): Promise<ReviewState> {
  const start = await takeBaseline(roots, path.join(dir, 'uncommitted'));
  await keepIgnored(start, path.join(dir, 'ignored', 'start'));
  const lists = { openQuestions: [], rounds: [], discarded: [], setAside: [], ticketRuns: [] };
  return { version: TEAM_VERSION, dir, fingerprint, next: 'implement', start, summary: '', ...lists };
}

async function takeSteps(loop: ReviewLoop): Promise<End> {
  for (; !loop.crew.signal.aborted; loop.steps++) {
    const next = await STEPS[loop.state.next!](loop);
    if (typeof next !== 'string') return next;
    loop.state.next = next;
    loop.save();
  }
  return INTERRUPTED;
}

async function judge(loop: ReviewLoop): Promise<ReviewStep | End> {
  const { crew, state, rounds, ticket } = loop;
  const round = await review(loop);
  if ('outcome' in round) return round;
  state.rounds.push(round);
  crew.say(round.approved ? '  approved' : `  findings: ${round.findings.length}`);
  if (round.approved) return ticket ? 'ticket' : { outcome: 'approved', reason: 'The reviewer approved.' };
  const refusals = state.rounds.length - 1 - state.rounds.findLastIndex(({ approved }) => approved);
  if (refusals < rounds) return 'fix';
  return { outcome: 'open', reason: `Findings are open, and the limit of reviews (${rounds}) is reached.` };
}
