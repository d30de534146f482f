import { z } from 'zod';
import { CHECK_GUIDE, checkRequestSchema } from '../../proof/checks/schema.js';
import { conclude, finishSchema } from '../../verdict/claims.js';
import { interferenceWith } from '../../verdict/interference.js';
import type { Assignment } from '../tool-context.js';
import { defineTool, type Tool } from '../tool.js';

const OUTCOMES = { held: 'held', failed: 'FAILED', unknown: 'could not be evaluated' } as const;

function assertCriterion({ criteria }: Assignment, number: number): void {
  if (number < 1 || number > criteria.length) throw new Error(`criterion must be from 1 to ${criteria.length}.`);
}

export const provingTools: Tool[] = [
  defineTool({
    name: 'qa_case',
    description:
      'The steps and checks that follow are one titled try at a criterion. It goes on from the open page, or starts afresh with browser_navigate.',
    input: z.object({ criterion: z.int(), title: z.string().trim().min(1).max(200) }),
    duringDialog: true,
    handle({ assignment, recorder }, opened) {
      assertCriterion(assignment, opened.criterion);
      recorder.openCase(opened);
      return Promise.resolve({ text: 'The case is open.' });
    },
  }),
  defineTool({
    name: 'qa_check',
    description: CHECK_GUIDE,
    input: checkRequestSchema,
    duringDialog: true,
    async handle({ assignment, recorder, evidence, guarded }, request) {
      assertCriterion(assignment, request.criterion);
      const { advice, ...made } = await recorder.check(request);
      const number = evidence.checks.push({ ...made, scripted: evidence.scripted });
      const { outcome, expected, found } = made.result;
      const interference = interferenceWith(made, guarded.log);
      const lines = [
        `Check ${number} ${OUTCOMES[outcome]}. Expected: ${expected}. Found: ${found}`,
        interference && `It counts neither way. ${interference.message}`,
        advice,
      ];
      return { text: lines.filter(Boolean).join('\n') };
    },
  }),
  defineTool({
    name: 'qa_finish',
    description:
      'Give every criterion its verdict, once, at the end. Optional: `withdraw` takes back mistyped checks; `notLiteral` says why quoted text is only an example; `judged` names a screenshot for what no check can express; `undone` says whether you undid your changes.',
    input: finishSchema,
    duringDialog: true,
    handle({ assignment, evidence, guarded }, input) {
      const outcome = conclude(input, assignment, { ...evidence, events: guarded.log });
      if ('objections' in outcome) {
        evidence.warned ||= outcome.ungrounded;
        return Promise.resolve({ text: `Refused:\n- ${outcome.objections.join('\n- ')}`, isError: true });
      }
      evidence.checks = outcome.checks;
      evidence.conclusion = outcome.conclusion;
      const changed = outcome.conclusion.claims.flatMap(({ criterion, interference }) =>
        interference ? [`Criterion ${criterion} is recorded as blocked. ${interference.message}`] : [],
      );
      return Promise.resolve({ text: ['Accepted. You are done.', ...changed].join('\n') });
    },
  }),
];
