import { CHECK_GUIDE, checkRequestSchema } from '../../proof/checks/schema.js';
import { clip } from '../../proof/text/words.js';
import { finishSchema } from '../../verdict/claims.js';
import { vacuousChecks } from '../../verdict/vacuity.js';
import { interferenceWith } from '../../verdict/interference.js';
import { isLastCaseIdle } from '../../verdict/idle-cases.js';
import { isStaged, STAGED } from '../../verdict/simulated.js';
import { finish } from '../finish.js';
import { caseTool, IDLE_CASE } from './cases.js';
import { endSimulationBefore } from './simulate.js';
import { defineTool, type Tool } from '../tool.js';

const HELD_LIMIT = 100;
const OUTCOMES = { held: 'held', failed: 'FAILED', unknown: 'could not be evaluated' } as const;

/** The part of a long text that has the words. */
function excerpt(found: string, words: unknown): string {
  const at = typeof words === 'string' && found.length > HELD_LIMIT ? found.indexOf(words) : -1;
  return at > HELD_LIMIT / 2 ? `…${clip(found.slice(at - HELD_LIMIT / 4), HELD_LIMIT)}` : clip(found, HELD_LIMIT);
}

/** What was found, less what only repeats the check, as a rule over lists does before it gives them. */
function beyond(expected: string, found: string): string {
  const repeated = `${expected.replaceAll('==', '=')}; `;
  if (found === expected) return '';
  return found.startsWith(repeated) ? found.slice(repeated.length) : found;
}

export const provingTools: Tool[] = [
  caseTool,
  defineTool({
    name: 'qa_check',
    description: CHECK_GUIDE,
    input: checkRequestSchema,
    duringDialog: true,
    async handle(context, request) {
      const { assignment, recorder, evidence, guarded, view } = context;
      const isFinding = evidence.entries.some((entry) => 'case' in entry && entry.case.criterion === request.criterion);
      const count = assignment.criteria.length;
      if (request.criterion > count && !isFinding) throw new Error(`criterion must be from 1 to ${count}.`);
      await endSimulationBefore(context, request.criterion);
      const { advice, ...made } = await recorder.check(request);
      const number = evidence.checks.push({ ...made, scripted: evidence.scripted });
      const { outcome, expected, found, where } = made.result;
      const interference = interferenceWith(made, guarded.log);
      // Within a whole case the agent has its own checks before it, and need not hear them again.
      const isAsExpected = view.isHeldBack && outcome === 'held';
      const own = evidence.checks.filter(({ check }) => check.criterion === request.criterion);
      // A case's next check may yet vouch for the page, and its end says so if none has.
      const needsNoWarning =
        outcome === 'held' && made.result.absence && (view.isHeldBack || vacuousChecks(own).length === 0);
      const news = beyond(expected, found);
      const inShort = news && ` Found: ${excerpt(context.redactor.redact(news), request.expected)}`;
      const lines = [
        `Check ${number} ${OUTCOMES[outcome]}.${isAsExpected ? inShort : ` Expected: ${expected}. Found: ${found}`}`,
        // A target says where already. Words on the page may have been found in the menu.
        !isAsExpected && !request.target && !made.result.absence && where && `Where: ${where}`,
        interference && `It counts neither way. ${interference.message}`,
        !needsNoWarning && advice,
        request.criterion <= count &&
          isStaged(made, evidence.entries, assignment.criteria[request.criterion - 1]!) &&
          STAGED,
        !view.isHeldBack && made.heldBefore && isLastCaseIdle(evidence) && IDLE_CASE,
      ];
      return { text: lines.filter(Boolean).join('\n') };
    },
  }),
  defineTool({
    name: 'qa_finish',
    description:
      'Give every criterion its verdict, at the end; with `more`, give some early. Optional: `shownBy` fails a criterion by the number of a check that failed under another, or under a finding; `withdraw` takes back mistyped checks, and with `finding` (a title) keeps a failed one as a defect that no criterion rules out; `notLiteral` says why quoted text is only an example; `judged` names a screenshot for what no check can express; `unchanged` says why checks that held all along show something; `undone` says whether you undid your changes.',
    input: finishSchema,
    duringDialog: true,
    handle: (context, input) => Promise.resolve(finish(context, input)),
  }),
];
