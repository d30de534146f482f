import { CHECK_GUIDE, checkRequestSchema } from '../../proof/check.js';
import { conclude, finishSchema } from '../conclude.js';
import { interferenceWith } from '../interference.js';
import { defineTool, type Tool } from '../tool.js';

const OUTCOMES = { held: 'held', failed: 'FAILED', unknown: 'could not be evaluated' } as const;

export const provingTools: Tool[] = [
  defineTool({
    name: 'qa_check',
    description: CHECK_GUIDE,
    input: checkRequestSchema,
    duringDialog: true,
    async handle({ assignment, recorder, evidence, guarded, stage }, request) {
      const count = assignment.criteria.length;
      if (request.criterion < 1 || request.criterion > count) throw new Error(`criterion must be from 1 to ${count}.`);
      if (stage.dialog && request.kind !== 'dialog')
        throw new Error('A dialog blocks the page: use browser_handle_dialog.');

      const { check, result, advice } = await recorder.check(request);
      const interference = interferenceWith(check, result.outcome === 'held', guarded.log, evidence.marks);
      const afterSteps = recorder.entries.filter((entry) => 'step' in entry).length;
      const id = evidence.checks.length + 1;
      evidence.checks.push({ id, check, result, afterSteps, interference, scripted: evidence.scripted });
      const lines = [
        `Check ${id} ${OUTCOMES[result.outcome]}. Expected: ${result.expected}. Found: ${result.found}`,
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
    handle({ assignment, evidence }, input) {
      const outcome = conclude(input, assignment, evidence);
      if ('objections' in outcome) {
        evidence.warned ||= outcome.ungrounded;
        return Promise.resolve({ text: `Refused:\n- ${outcome.objections.join('\n- ')}`, isError: true });
      }
      evidence.checks = outcome.checks;
      evidence.conclusion = outcome.conclusion;
      const changed = outcome.conclusion.claims.flatMap(({ interference }, index) =>
        interference ? [`Criterion ${index + 1} is recorded as blocked. ${interference.message}`] : [],
      );
      return Promise.resolve({ text: ['Accepted. You are done.', ...changed].join('\n') });
    },
  }),
];
