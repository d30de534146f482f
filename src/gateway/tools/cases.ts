import { setTimeout as sleep } from 'node:timers/promises';
import * as z from 'zod';
import { isBug, messageOf } from '../../errors.js';
import { checkRequestSchema } from '../../proof/checks/schema.js';
import { refIn } from '../../proof/locators/selector.js';
import { ungrounded } from '../../verdict/grounding.js';
import { isLastCaseIdle } from '../../verdict/idle-cases.js';
import { counts } from '../../verdict/interference.js';
import { nextFindingNumber } from '../../verdict/shared-checks.js';
import { isStaged } from '../../verdict/simulated.js';
import { vacuousChecks } from '../../verdict/vacuity.js';
import { showPage } from '../act.js';
import { type Call, type CaseStep, caseStepSchema, readSteps } from '../case-steps.js';
import type { ToolContext } from '../tool-context.js';
import { defineTool, type Reply, type Tool } from '../tool.js';
import { endSimulation } from './simulate.js';

const MAX_STEPS = 80;

export const IDLE_CASE =
  'So far, all checks of this case held before its actions too, so it shows nothing about them. Check what they change, or mark the case `unchanged` if that is its point.';

const SEND_AGAIN = 'Keep the title when you send it again, or go on from here.';
const ONE_DEFECT_MANY_CRITERIA =
  'Before you finish, hold each defect against every criterion. Fail each one that it makes false, with `shownBy`: the number of the failed check.';

const caseInput = z.object({
  criterion: z.int().optional(),
  title: z.string().trim().min(1).max(200),
  unchanged: z.boolean().optional(),
  finding: z.string().trim().min(1).max(2000).optional(),
  steps: z.array(caseStepSchema).max(MAX_STEPS).optional(),
  page: z.boolean().optional(),
});

type CaseInput = z.infer<typeof caseInput>;

function numberOf({ assignment, evidence }: ToolContext, { criterion, finding }: CaseInput): number {
  const count = assignment.criteria.length;
  if (finding) return nextFindingNumber(evidence.entries, count);
  if (criterion === undefined || criterion < 1 || criterion > count)
    throw new Error(`criterion must be from 1 to ${count}.`);
  return criterion;
}

/** With no model thinking between two steps, what the second one needs may be a moment in coming. */
async function waitForTarget({ session }: ToolContext, target: unknown): Promise<void> {
  if (typeof target !== 'string' || refIn(target) || session.dialog) return;
  const isHere = async (): Promise<boolean> =>
    (await session.locate(target).count()) > 0 || session.patience.isStill(session.page);
  // The step itself says what is wrong with a target that never comes.
  while (!session.patience.isSpent && !(await session.ask(isHere()).catch(() => true))) await sleep(50);
}

function callsOf({ assignment, tools }: ToolContext, steps: CaseStep[], criterion: number | undefined): Call[] {
  return readSteps(steps, tools).map(({ name, input }) => {
    if (name !== 'qa_check' || !criterion) return { name, input };
    return { name, input: { criterion, ...input, ...(criterion > assignment.criteria.length && { criterion }) } };
  });
}

/** Whether the case opens a page before it uses one. */
function startsAfresh(calls: Call[]): boolean {
  const first = calls.find(({ name }) => !/^(browser_(resize|emulate_media|handle_dialog)|qa_simulate)$/.test(name));
  return first === undefined || 'url' in first.input;
}

/** What `qa_finish` would object to if the criterion got no further case. To hear of it only then costs a turn. */
function gapIn({ assignment, evidence, recorder, guarded }: ToolContext, number: number): string | undefined {
  const { criteria, variables } = assignment;
  const criterion = criteria[number - 1];
  if (criterion === undefined) return undefined;
  const checks = evidence.checks
    .filter(({ check, withdrawn }) => check.criterion === number && !withdrawn)
    .filter((made) => counts(made, guarded.log) && !isStaged(made, evidence.entries, criterion));
  // Each check that does not count has said why.
  if (checks.length === 0) return undefined;
  const { labels } = recorder.baseline;
  const gap = ungrounded({
    criterion,
    number,
    entries: evidence.entries,
    checks,
    notLiteral: false,
    variables,
    labels,
  });
  if (!gap) return undefined;
  const isPassing = checks.every(({ result }) => result.outcome !== 'failed');
  const which = (isPassing ? vacuousChecks(checks) : []).map((made) => evidence.checks.indexOf(made) + 1);
  return `So far, qa_finish would refuse${which.length > 0 ? ` (check ${which.join(', ')})` : ''}: ${gap}`;
}

const LOOKS = /^(qa_inspect|browser_(snapshot|find|take_screenshot))$/;

/** A look or a check that goes wrong changes nothing. After any other error only a look around goes on, at its next page. */
function nextAfterError(calls: Call[], at: number, looksAround: boolean): number {
  const { name: failed } = calls[at]!;
  if (failed === 'qa_check' || LOOKS.test(failed)) return at + 1;
  const next = looksAround ? calls.findIndex(({ name }, later) => later > at && name === 'browser_navigate') : -1;
  return next < 0 ? calls.length : next;
}

/**
 * Takes the steps up to the first error, and gives what they said. Only the last page is shown. A step's error is not
 * the call's, since a client that stops at an error would drop the other cases that were sent with this one.
 */
async function takeSteps(
  context: ToolContext,
  calls: Call[],
  { title, page: wantsPage }: CaseInput,
  criterion: number | undefined,
): Promise<Reply> {
  const { assignment, tools, recorder, evidence, view, unfinished } = context;
  const lines: string[] = [];
  const images: string[] = [];
  let [isError, isUnfinished] = [false, false];
  const checksBefore = evidence.checks.length;
  view.isHeldBack = view.isBrief = true;
  let goesOnAt = 0;
  for (const [at, { name, input }] of calls.entries()) {
    if (at < goesOnAt) continue;
    const coming = calls.slice(at + 1).filter((call) => call.name === 'qa_check');
    recorder.announce(coming.flatMap((call) => checkRequestSchema.safeParse(call.input).data ?? []));
    try {
      if (name !== 'qa_check' && 'target' in input) await waitForTarget(context, input.target);
      const reply = await tools.call(name, input);
      lines.push(reply.text);
      images.push(...(reply.images ?? []));
    } catch (error) {
      if (isBug(error)) evidence.bugs.push(error.stack ?? error.message);
      goesOnAt = nextAfterError(calls, at, criterion === undefined);
      const skipped = goesOnAt < calls.length ? `; the next ones, up to step ${goesOnAt},` : '; the later ones';
      lines.push(`Error in step ${at + 1}${goesOnAt > at + 1 ? `${skipped} were not taken` : ''}: ${messageOf(error)}`);
      isError = true;
      if (!criterion || LOOKS.test(name)) continue;
      unfinished.add(title, criterion, name === 'qa_check' ? undefined : recorder.steps.length);
      isUnfinished = true;
    }
  }
  recorder.announce([]);
  view.isHeldBack = false;
  if (isUnfinished) lines.push(SEND_AGAIN);
  const made = evidence.checks.slice(checksBefore);
  if (made.length > 0 && isLastCaseIdle(evidence)) lines.push(IDLE_CASE);
  if (criterion && made.length > 0 && !isError) lines.push(gapIn(context, criterion) ?? '');
  const firstFailure = evidence.checks.findIndex(({ result }) => result.outcome === 'failed');
  if (firstFailure >= checksBefore && assignment.criteria.length > 1) lines.push(ONE_DEFECT_MANY_CRITERIA);
  const wentAsExpected = !isError && made.length > 0 && made.every(({ result }) => result.outcome === 'held');
  const isShown = !isError && calls.at(-1)?.name === 'browser_snapshot';
  const last = await showPage(context, [], isShown || (wentAsExpected && !wantsPage) ? 'newAddress' : 'changes');
  return { text: [...lines, last.text].filter(Boolean).join('\n') || 'Done.', images };
}

export const caseTool: Tool = defineTool({
  name: 'qa_case',
  description: `Opens one titled try at a criterion: the steps and checks that follow. It goes on from the open page.
steps: the whole case at once, at most ${MAX_STEPS}, each [tool, its arguments in order, {any others}]: ["navigate","/"], ["type",target,text,{submit:true}], ["click",target], ["select",target,option], ["press",key], ["read",name,target,as]. A check is [kind or "not kind", those it has of target, name, other, expected]: ["text","Saved"], ["not text",target,"Draft"], ["style",target,"color","red"], ["rule","n == size(a)",{n:[target,"number"],a:[target,{all:true}]}]. It stops at an action's error, and shows the last page in brief unless all checks held (page:true shows it anyway). With no criterion it only looks around: ["snapshot"] shows each page on the way.
unchanged: its point is that something stays the same. finding, in place of criterion: why this is a defect that no criterion rules out; let the title name the defect, and show it with a check that fails.`,
  input: caseInput,
  duringDialog: true,
  takesSteps: true,
  async handle(context, input) {
    const { title, unchanged, finding, steps = [] } = input;
    const { recorder, unfinished } = context;
    const isLook = input.criterion === undefined && !finding && steps.length > 0;
    const criterion = isLook ? undefined : numberOf(context, input);
    const calls = callsOf(context, steps, criterion);
    unfinished.takeUp(title, criterion);
    const stopped = unfinished.stoppedAt(recorder.steps.length);
    if (criterion && stopped !== undefined && !startsAfresh(calls)) {
      unfinished.add(title, criterion);
      return {
        text: `Not taken: it goes on from ${JSON.stringify(stopped)}, which stopped at an error. Send that again first, or begin with navigate.`,
      };
    }
    const ended = await endSimulation(context);
    if (criterion) recorder.openCase({ criterion, title, unchanged: unchanged || undefined, finding });
    const opened = finding ? `The case is open. Its checks take criterion ${criterion}.` : 'The case is open.';
    const reply = steps.length > 0 ? await takeSteps(context, calls, input, criterion) : { text: opened };
    return { ...reply, text: ended + reply.text };
  },
});
