import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { causeSchema, type Opinion } from '../../src/record/schema.js';
import { decide } from '../../src/verdict/ruling.js';
import { surprisesOf } from '../../src/verdict/surprises.js';

const made = (outcome, withdrawn?) => ({ description: '', expected: '', found: '', afterSteps: 0, outcome, withdrawn });
const replays = (...outcomes) => outcomes.map((outcome) => ({ outcome, detail: '', checks: [] }));

function said(by, verdict, more: Partial<Opinion> = {}): Opinion {
  const checks = verdict === 'blocked' ? [] : [made(verdict === 'pass' ? 'held' : 'failed')];
  return {
    task: 'T',
    by,
    verdict,
    note: 'note',
    checks,
    replays: verdict === 'blocked' ? [] : replays(verdict),
    ...more,
  };
}
const judged = { checks: [], replays: [], judged: { screenshot: 'a.jpg', reason: 'looks' } };

describe('the table in docs/verdicts.md', () => {
  test.each([
    ['a pass that replays', [said('agent', 'pass')], false, 'pass/replayed'],
    ['a pass that may not be replayed', [said('agent', 'pass', { replays: [] })], false, 'pass/checked'],
    [
      'a replay that the environment voided',
      [said('agent', 'pass', { replays: replays('fault') })],
      false,
      'pass/checked',
    ],
    ['two fails', [said('agent', 'fail'), said('second', 'fail')], true, 'fail/replayed'],
    ['a fail and a pass', [said('agent', 'fail'), said('second', 'pass')], true, 'disputed/none'],
    [
      'a calm pass that the second agent fails',
      [said('agent', 'pass'), said('second', 'fail')],
      false,
      'disputed/none',
    ],
    [
      'a calm pass that the second agent cannot test',
      [said('agent', 'pass'), said('second', 'blocked')],
      false,
      'pass/replayed',
    ],
    [
      'a fail whose second agent crashed',
      [said('agent', 'fail'), said('second', 'blocked', { cause: 'model' })],
      true,
      'disputed/none',
    ],
    ['a block and a pass', [said('agent', 'blocked'), said('second', 'pass')], true, 'disputed/none'],
    ['two blocks', [said('agent', 'blocked'), said('second', 'blocked')], true, 'blocked/none'],
    ['ungrounded alone', [said('agent', 'pass', { ungrounded: 'why' })], true, 'blocked/none'],
    [
      'ungrounded, then grounded',
      [said('agent', 'pass', { ungrounded: 'why' }), said('second', 'pass')],
      true,
      'disputed/none',
    ],
    [
      'a fail that replays as a pass',
      [said('agent', 'fail', { replays: replays('pass', 'pass') }), said('second', 'pass')],
      true,
      'disputed/none',
    ],
    ['two judgements', [said('agent', 'pass', judged), said('second', 'pass', judged)], true, 'pass/judged'],
    ['a judgement that a check backs', [said('agent', 'pass', judged), said('second', 'pass')], true, 'pass/replayed'],
    [
      'checks after script, not replayed',
      [said('agent', 'pass', { scripted: true, replays: [] })],
      true,
      'blocked/none',
    ],
    ['checks after script, replayed', [said('agent', 'pass', { scripted: true })], false, 'pass/replayed'],
    ['a recording', [said('recording', 'fail', { replays: [] })], false, 'fail/replayed'],
    [
      'a repaired recording',
      [said('recording', 'blocked', { cause: 'step' }), said('agent', 'pass')],
      false,
      'pass/replayed',
    ],
    [
      'a failing recording that agents pass',
      [said('recording', 'fail'), said('agent', 'pass'), said('second', 'pass')],
      true,
      'disputed/none',
    ],
    ['no opinion', [], false, 'blocked/none'],
  ])('%s', (_, opinions, surprising, expected) => {
    const { verdict, proof } = decide(opinions, surprising);
    expect(`${verdict}/${proof}`).toBe(expected);
  });

  test('a result that flips between replays is flaky, one that only differs is not', () => {
    expect(decide([said('agent', 'pass', { replays: replays('fail', 'pass') })], true)).toMatchObject({
      verdict: 'disputed',
      flaky: true,
    });
    expect(decide([said('agent', 'pass', { replays: replays('fail', 'fail') })], true)).toMatchObject({
      verdict: 'disputed',
      flaky: false,
    });
  });
});

test.each([
  [said('agent', 'pass'), {}, []],
  [said('agent', 'fail'), {}, ['it is a fail']],
  [said('agent', 'fail'), { previous: { verdict: 'fail', verified: true } }, []],
  [said('agent', 'fail'), { previous: { verdict: 'fail', verified: false } }, ['it is a fail']],
  [said('agent', 'pass'), { previous: { verdict: 'fail', verified: true } }, ['the last run had fail']],
  [said('agent', 'pass'), { expected: 'fail' }, ['the ticket expects fail']],
  [said('agent', 'pass', judged), {}, ['it is only judged']],
  [said('agent', 'pass', { notLiteral: 'an example' }), {}, ['quoted text was not taken literally']],
  [said('agent', 'pass', { checks: [made('failed', 'typo'), made('held')] }), {}, ['a check was withdrawn']],
  [
    said('agent', 'pass', { checks: [{ ...made('held'), despite: 'it is covered' }] }),
    {},
    ['the agent stood by a check that was in doubt'],
  ],
  [said('agent', 'pass', { replays: replays('broken') }), {}, ['it did not replay']],
  [said('agent', 'blocked', { cause: 'agent' }), {}, ['the agent found it blocked']],
  [said('agent', 'blocked', { cause: 'guard' }), {}, []],
])('surprises %#', (opinion, background, expected) => {
  expect(surprisesOf(opinion, background as never)).toEqual(expected);
});

describe('whatever the evidence', () => {
  const maybe = (arbitrary) => fc.option(arbitrary, { nil: undefined, freq: 2 });
  const opinion = (by) =>
    fc.record({
      task: fc.constant('T'),
      by: fc.constant(by),
      verdict: fc.constantFrom('pass', 'fail', 'blocked'),
      cause: maybe(fc.constantFrom(...causeSchema.options)),
      note: fc.constant(''),
      checks: fc.array(
        fc.tuple(fc.constantFrom('held', 'failed', 'unknown'), maybe(fc.constant('typo'))).map(([a, b]) => made(a, b)),
        { maxLength: 3 },
      ),
      judged: maybe(fc.constant(judged.judged)),
      ungrounded: maybe(fc.constant('why')),
      scripted: fc.boolean(),
      replays: fc
        .array(fc.constantFrom('pass', 'fail', 'broken', 'fault'), { maxLength: 2 })
        .map((list) => replays(...list)),
    }) as fc.Arbitrary<Opinion>;
  const evidence = fc
    .tuple(maybe(opinion('recording')), maybe(opinion('agent')), maybe(opinion('second')))
    .map((list) => list.filter(Boolean) as Opinion[]);
  const holds = (rule: (opinions: Opinion[], surprising: boolean) => void) =>
    fc.assert(fc.property(evidence, fc.boolean(), rule), { seed: 7, numRuns: 5000 });
  const has = (given: Opinion, outcome) => given.checks.some((check) => check.outcome === outcome && !check.withdrawn);

  test('a pass or a fail rests on a grounded check or a labelled judgement', () =>
    holds((opinions, surprising) => {
      const { verdict, proof } = decide(opinions, surprising);
      if (verdict !== 'pass' && verdict !== 'fail') {
        expect(proof).toBe('none');
        return;
      }
      const backers = opinions.filter((given) => given.verdict === verdict && !given.ungrounded);
      expect(
        backers.some((given) =>
          proof === 'judged' ? given.judged : has(given, verdict === 'pass' ? 'held' : 'failed'),
        ),
      ).toBe(true);
    }));

  test('blocked opinions stay blocked, and a replay that the environment voided changes nothing', () =>
    holds((opinions, surprising) => {
      const voided = opinions.map((given): Opinion => ({
        ...given,
        verdict: 'blocked',
        cause: given.cause ?? 'login',
      }));
      expect(decide(voided, surprising).verdict).toBe('blocked');
      const faulted = opinions.map((given) => ({ ...given, replays: replays('fault') }));
      const unreplayed = opinions.map((given) => ({ ...given, replays: [] }));
      expect(decide(faulted, surprising).verdict).toBe(decide(unreplayed, surprising).verdict);
    }));

  test('the latest opinion does not win: their order is of no account', () =>
    holds((opinions, surprising) => {
      expect(decide(opinions.toReversed(), surprising).verdict).toBe(decide(opinions, surprising).verdict);
    }));
});
