import { expect, test } from 'vitest';
import { check, click } from '../../fixtures/model/qa/tester.js';
import { serve } from '../proof/bench.js';
import { outcomeOf, shopProject, ticket } from '../support/project.js';

test('through Codex, a long first page serves an agent that sends short steps and one that asks for refs', async () => {
  const book = (n: number) => `<li><h3>Book ${n}</h3><button onclick="note.append('Lent ${n}')">Lend ${n}</button>`;
  const site = await serve({
    '/': `<ul>${Array.from({ length: 80 }, (_, n) => book(n)).join('')}</ul><p id=note></p>`,
  });
  const lends = ticket(['A book can be lent.']);
  const project = await shopProject({
    tickets: { SHORT: lends, REFS: lends },
    shop: { login: 'none' },
    config: { baseUrl: site.url, roles: {} },
    playbook: {
      async SHORT(tester) {
        const steps = [
          ['click', "listitem ='Book 7' >> button"],
          ['text', '#note', 'Lent 7'],
          ['rule', 'n == 80', { n: ['li', 'count'] }],
        ];
        await tester.play(
          ['qa_case', { criterion: 1, title: 'Lend', steps }],
          ['qa_finish', { summary: '', criteria: [{ criterion: 1, verdict: 'pass' }] }],
        );
      },
      REFS: { moves: [click(/button "Lend 7"/), check(1, 'text', { target: '#note', expected: 'Lent 7' })] },
    },
  });
  const { verdicts } = outcomeOf(await project.start('fanout', '--json'));
  expect(verdicts).toEqual({ SHORT: 'pass/replayed', REFS: 'pass/replayed' });
  expect(project.model.requests[0]!.text).toContain('(In brief.');
});
