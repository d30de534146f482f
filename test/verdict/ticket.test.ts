import fc from 'fast-check';
import { expect, test } from 'vitest';
import type { BrowserEvent } from '../../src/browser/guarded.js';
import { conclude } from '../../src/verdict/claims.js';
import type { AttemptPlan } from '../../src/verdict/evidence.js';
import { faultOf, isWorthRetrying, needsLoginCheck } from '../../src/verdict/faults.js';
import { app, attemptOf, click, follow, goto, opens, shows } from './evidence.js';

const first = [opens(1, 'One'), goto('/a'), click('A'), shows(1, 'a')];
const second = [opens(2, 'Two'), goto('/b'), click('B'), shows(2, 'b')];
const lookingAround = [goto('/'), click('Menu'), click('Help')];
const past = (verdict) => ({
  runId: 'r',
  verdict,
  fingerprint: 'f',
  criteria: [{ text: 'Criterion 1', verdict, proof: 'none' as const }],
});
const answered = (status: number, more = {}): BrowserEvent => ({
  type: 'response',
  method: 'GET',
  url: 'http://app.test/api',
  status,
  own: true,
  resource: 'fetch',
  ...more,
});

test('only what cases need is replayed and recorded, and each case lists its own steps', () => {
  const { saved, criteria, plans } = follow(2, app([...lookingAround, ...first, click('Idle'), ...second], ['a', 'b']));
  expect(plans).toEqual(['agent 1,2', 'replay 1,2']);
  expect(saved!.parts).toEqual([[...first, ...second]]);
  expect(criteria.map(({ opinions }) => opinions[0]!.cases)).toEqual([
    [{ title: 'One', steps: [3, 4] }],
    [{ title: 'Two', steps: [6, 7] }],
  ]);
});

test('a case that goes on from the open page keeps the way there, and any case keeps earlier writes', () => {
  const write = [goto('/new'), click('Save', { wrote: true })];
  const entries = [...lookingAround, ...write, goto('/list'), click('Open'), opens(1, 'One'), shows(1, 'a')];
  expect(follow(1, app(entries, ['a'])).saved!.parts).toEqual([entries.slice(lookingAround.length)]);
});

test('proven criteria are recorded beside a blocked one, and the next run asks only about that', () => {
  const before = follow(2, app(first, ['a']));
  expect([before.verdicts, before.plans]).toEqual([
    ['pass', 'blocked'],
    ['agent 1,2', 'replay 1', 'second 2'],
  ]);
  expect(before.saved!.criteria.map(({ verdict }) => verdict)).toEqual(['pass', undefined]);

  const replayed = follow(2, app([], ['a']), { recording: before.saved, recordings: 'only' });
  expect(replayed.criteria.map(({ verdict, cause }) => cause ?? verdict)).toEqual(['pass', 'no-recording']);

  const after = follow(2, app(second, ['a', 'b']), { recording: before.saved });
  expect([after.verdicts, after.plans]).toEqual([
    ['pass', 'pass'],
    ['recording 1', 'agent 2', 'replay 2'],
  ]);
  expect(after.saved!.parts).toEqual([[...first, ...second]]);
});

test('cases of different attempts that change data keep a browser and a setup each', () => {
  const writing = [opens(1, 'One'), goto('/a'), click('Save', { wrote: true }), shows(1, 'a')];
  const { saved } = follow(2, app(second, ['a', 'b']), { recording: follow(2, app(writing, ['a'])).saved });
  expect(saved!.parts).toEqual([writing, second]);
  expect(follow(2, app([], ['a', 'b']), { recording: saved }).plans).toEqual(['recording 1', 'recording 2']);
});

test('a pass that needs a second opinion and has none is disputed', () => {
  const traded = (plan: AttemptPlan) => {
    const attempt = attemptOf(plan, first, []);
    const claims = [
      { criterion: 1, verdict: 'pass' as const, note: '', judged: { screenshot: 'a.jpg', reason: 'Fine.' } },
    ];
    return { ...attempt, checks: [{ ...attempt.checks[0]!, withdrawn: 'Oops.' }], conclusion: { summary: '', claims } };
  };
  const once = follow(1, traded, {}, { notRepeated: 'It is not repeated.' });
  expect([once.plans, once.verdicts]).toEqual([['agent 1'], ['disputed']]);
  expect(once.criteria[0]!.reason).toMatch(/needs a second opinion.*not repeated/);
  expect(follow(1, traded, { verify: false }).verdicts).toEqual(['disputed']);
});

test("a clean pass is not surprising after the last run's dispute, and is after its fail", () => {
  expect(follow(1, app(first, ['a']), { past: past('disputed') })).toMatchObject({
    verdicts: ['pass'],
    plans: { length: 2 },
  });
  expect(follow(1, app(first, ['a']), { past: past('fail') }).plans).toContain('second 1');
});

test('a bug of ours is called one, keeps its stack, and is not tried again', () => {
  const fault = faultOf({ error: { message: 'x is not a function', stack: 'TypeError: at here' } })!;
  expect(fault).toMatchObject({
    cause: 'internal',
    message: expect.stringContaining('bug'),
    stack: 'TypeError: at here',
  });
  expect(isWorthRetrying(fault, 1)).toBe(false);
  expect(isWorthRetrying(faultOf({ error: { message: 'page.goto: Target closed' } })!, 1)).toBe(true);
});

test('no fault of the environment gives fail, whoever meets it, and the same checks fail without one', () => {
  const request = { method: 'POST', url: 'http://app.test/api' };
  const refusal: BrowserEvent = { type: 'refusal', reason: 'write', harmless: false, rule: '', ...request };
  const noAnswer: BrowserEvent = {
    type: 'requestFailed',
    error: 'net::ERR_FAILED',
    own: true,
    resource: 'fetch',
    ...request,
  };
  const mishap = fc.constantFrom<any>(
    { login: 'dead' },
    { login: 'unreachable' },
    { browserLost: true },
    { stopped: true },
    { setupFailure: 'It exited with 1.' },
    { error: { message: 'page.goto: Timeout' } },
    { agentFault: { cause: 'codex', message: '' } },
    { events: [refusal] },
    { events: [noAnswer] },
    ...[429, 502, 503, 504].map((status) => ({ events: [answered(status)] })),
    { events: [answered(429, { resource: 'document' })] },
    { events: [answered(503, { own: false })] },
  );
  const recording = follow(2, app([...first, ...second], ['a', 'b'])).saved;
  /** Every attempt finds its page without the `missing` words. The product sees only the signs of the mishap. */
  const run = (missing: string[], signs: any[], known: object) => {
    let count = 0;
    return follow(
      2,
      (plan) => {
        const { events = [], login, ...seen } = signs[count++ % signs.length];
        const words = ['a', 'b'].filter((word) => !missing.includes(word));
        let attempt = { ...app([...first, ...second], words)(plan), events };
        if (attempt.conclusion) {
          const assignment = { criteria: ['One', 'Two'], asked: plan.criteria, variables: {} };
          const said = conclude({ summary: '', criteria: attempt.conclusion.claims as never }, assignment, {
            ...attempt,
            warned: true,
          });
          attempt = { ...attempt, conclusion: 'conclusion' in said ? said.conclusion : undefined };
        }
        return { ...attempt, fault: faultOf({ ...seen, login: needsLoginCheck(attempt) ? login : undefined }) };
      },
      known,
    );
  };
  const known = fc.constantFrom({}, { verify: false }, { recording }, { recording, recordings: 'only' });
  const property = fc.property(
    fc.subarray(['a', 'b'], { minLength: 1 }),
    fc.array(mishap, { minLength: 1, maxLength: 4 }),
    known,
    (missing, signs, given) => {
      const { verdicts, saved } = run(missing, signs, given);
      expect(verdicts).not.toContain('fail');
      expect(saved?.criteria.map(({ verdict }) => verdict) ?? []).not.toContain('fail');
      for (const events of [[], [answered(500)], [answered(503, { resource: 'image' })]])
        expect(run(missing, [{ events }], given).verdicts).toContain('fail');
    },
  );
  fc.assert(property, { seed: 7, numRuns: 300 });
});

test('a finding has its own replay, and changes no verdict or recording', () => {
  const finding = [
    { case: { criterion: 2, title: 'No footer', finding: 'Every other page has one.' } },
    goto('/c'),
    shows(2, 'c'),
  ];
  const { verdicts, plans, findings, saved } = follow(1, app([...first, ...finding], ['a']));
  expect([verdicts, plans, saved!.parts]).toEqual([['pass'], ['agent 1', 'replay 1,2'], [first]]);
  expect(findings).toMatchObject([{ title: 'No footer', proof: 'replayed', steps: ['goto'] }]);
  const passing = (plan: AttemptPlan) => app([...first, ...finding], plan.kind === 'agent' ? ['a'] : ['a', 'c'])(plan);
  expect(follow(1, passing)).toMatchObject({ verdicts: ['pass'], findings: undefined });
});

test('a pass is not recorded if its replay finds that the checks held before the actions', () => {
  const idle = (plan: AttemptPlan) => {
    const attempt = app(first, ['a'])(plan);
    return { ...attempt, checks: attempt.checks.map((made) => ({ ...made, heldBefore: plan.kind === 'replay' })) };
  };
  expect(follow(1, idle)).toMatchObject({ verdicts: ['disputed'], saved: undefined });
});

test('a long ticket is shared out among agents, unless it may write only once', () => {
  const entries = Array.from({ length: 200 }, (_, index) => [goto('/'), shows(index + 1, 'a')]).flat();
  const { plans, verdicts } = follow(
    200,
    (plan) => ({ ...app(entries, ['a'])(plan), task: `${plan.kind}${plan.criteria[0]}` }),
    { verify: false },
  );
  expect([plans.length, new Set(verdicts)]).toEqual([14, new Set(['pass'])]);
  expect(follow(200, app(entries, ['a']), { verify: false, writesOnce: true }).plans).toHaveLength(1);
});

test('a cover that a replay closed is told of once', () => {
  const closing = (plan: AttemptPlan) => ({ ...app(first, ['a'])(plan), closedCovers: ['"A tour"', '"A tour"'] });
  expect(follow(1, closing).warnings).toEqual(['Something new covered the page, and the replay closed it: "A tour"']);
});

test.each([
  ['opened', [opens(1, 'Stays')], 'Stays'],
  ['not opened', [], undefined],
])('an idle case that was %s is replayed and recorded as unchanged, if its verdict says so', (_, opening, title) => {
  const entries = [
    ...opening,
    goto('/'),
    click('Cancel'),
    shows(1, 'Draft'),
    opens(1, 'Saves'),
    click('Save'),
    shows(1, 'Saved'),
  ];
  const { saved } = follow(1, (plan) => {
    const attempt = app(entries, ['Draft', 'Saved'])(plan);
    attempt.checks[0]!.heldBefore = true;
    if (attempt.conclusion) attempt.conclusion.claims[0]!.unchanged = 'Cancel keeps the draft.';
    return attempt;
  });
  expect(saved!.parts.flat().filter((entry) => 'case' in entry)).toEqual([
    { case: { criterion: 1, title, unchanged: true } },
    opens(1, 'Saves'),
  ]);
});
