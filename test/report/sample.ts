// Builders of run records, for tests that render or change one.
import { entrySchema, type Entry } from '../../src/proof/recording/entry.js';
import type { Recording } from '../../src/proof/recording/file.js';
import { newRunId, writeRun } from '../../src/record/store.js';
import { totalUsage, worstVerdict } from '../../src/record/totals.js';
import { writeRunOutputs, writeTicketReport } from '../../src/report/outputs.js';
import type { Attempt, CheckResult, CriterionResult, Opinion, Run, TicketResult } from '../../src/record/schema.js';

/** Stands for the run's folder in a path, until `run` knows it. */
export const DIR = '@dir';

export const HOSTILE = [
  '</script><script>window.pwned=1</script><img src=x onerror="window.pwned=1"><!--',
  '![x](http://127.0.0.1:9/x.png) [link](javascript:alert(1)) `tick` ``` **bold** _it_ | cell',
  '# heading ]]> &nbsp; &amp; {{id}} $(id) [[ATTACHMENT|/etc/hostname]]',
  '\u001b[2J \u0000 \ud800 \uffff \u202e end',
].join('\n');

export function check(more: Partial<CheckResult> = {}): CheckResult {
  const found = more.outcome === 'failed' ? '13 items' : '3 items';
  return { description: 'text of #item-count', expected: '3 items', found, outcome: 'held', afterSteps: 2, ...more };
}

export function opinion(task: string, verdict: Opinion['verdict'], more: Partial<Opinion> = {}): Opinion {
  const checks = verdict === 'blocked' ? [] : [check({ outcome: verdict === 'pass' ? 'held' : 'failed' })];
  return { task, by: 'agent', verdict, note: '', checks, replays: [], ...more };
}

export function criterion(verdict: CriterionResult['verdict'], more: Partial<CriterionResult> = {}): CriterionResult {
  const proof = verdict === 'pass' || verdict === 'fail' ? 'replayed' : 'none';
  const text = 'The summary says "3 items".';
  const lists = { surprises: [], opinions: [], decisions: [], rechecks: [] };
  return { text, verdict, proof, reason: `The reason for ${verdict}.`, flaky: false, ...lists, ...more };
}

export function attempt(task: string, more: Partial<Attempt> = {}): Attempt {
  return {
    task,
    kind: 'agent',
    startedAt: '2026-03-14T09:15:04.000Z',
    seconds: 42,
    usage: { input: 21_000, cached: 15_000, output: 900 },
    summary: '',
    steps: ['Go to /orders', 'Click link "Spring restock"', 'Go back'],
    screenshots: [],
    consoleErrors: [],
    networkErrors: [],
    writes: [],
    refusals: [],
    ...more,
  };
}

export function ticket(id: string, criteria: CriterionResult[], more: Partial<TicketResult> = {}): TicketResult {
  const attempts = more.attempts ?? [attempt(id)];
  return {
    id,
    title: `Title of ${id}`,
    description: '',
    file: `.qa/tickets/${id}.md`,
    role: 'admin',
    tags: [],
    fingerprint: 'f',
    verdict: worstVerdict(criteria),
    report: `${DIR}/reports/${id}.md`,
    criteria,
    attempts,
    warnings: [],
    recording: 'none',
    seconds: 48,
    usage: totalUsage(attempts),
    ...more,
  };
}

/** A ticket of one criterion with one agent's opinion. */
export function simple(id: string, verdict: Opinion['verdict'], more: Partial<TicketResult> = {}) {
  return ticket(id, [criterion(verdict, { opinions: [opinion(id, verdict)] })], more);
}

export function run(tickets: TicketResult[], more: Partial<Run> & { missing?: string[] } = {}): Run {
  const { missing = [], runId = newRunId(), ...rest } = more;
  const planned = [...tickets, ...missing.map((id) => ticket(id, []))];
  const record: Run = {
    version: 2,
    runId,
    dir: DIR,
    command: 'fanout',
    state: 'finished',
    startedAt: '2026-03-14T09:15:02.000Z',
    finishedAt: '2026-03-14T09:18:40.000Z',
    baseUrl: 'https://shop.test',
    model: 'gpt-5.6-sol',
    effort: 'high',
    planned: planned.map(({ id, title, file }) => ({ id, title, file })),
    probes: [],
    tickets,
    warnings: [],
    usage: totalUsage(tickets),
    ...rest,
  };
  return JSON.parse(JSON.stringify(record).replaceAll(DIR, `.qa/runs/${runId}`));
}

/** A recording with one case for each criterion that has a verdict. */
export function recording(id: string, verdicts: ('pass' | 'fail' | undefined)[], expected = 'Shop'): Recording {
  const entries = verdicts.flatMap((verdict, index): Entry[] => {
    const criterion = index + 1;
    const steps = [{ step: { action: 'goto', url: `/page-${criterion}` } }];
    const tried = [{ case: { criterion } }, ...steps, { check: { criterion, kind: 'title', expected } }];
    return verdict ? tried.map((entry) => entrySchema.parse(entry)) : [];
  });
  return {
    version: 2,
    ticket: id,
    title: `Title of ${id}`,
    fingerprint: 'f',
    emulation: { viewport: { width: 1280, height: 720 }, locale: 'en-US', timezone: 'UTC' },
    criteria: verdicts.map((verdict, index) => ({ text: `Criterion ${index + 1}`, verdict })),
    parts: [entries],
  };
}

export function save(root: string, record: Run) {
  writeRun(root, record);
  writeRunOutputs(root, record);
  for (const result of record.tickets) writeTicketReport(root, record, result);
  return record;
}

/** A run with `text` in every field that a ticket, a page, a model or a person fills. */
export function runSaying(text: string) {
  const checks = [
    check({ description: text, expected: text, found: text, outcome: 'failed', url: text, errors: [text] }),
    check({ withdrawn: text }),
  ];
  const decision = {
    action: 'overturn',
    verdict: 'pass',
    by: text,
    at: '2026-03-13T10:00:00.000Z',
    reason: text,
  } as const;
  const replay = { outcome: 'broken', detail: text, checks } as const;
  const request = { method: 'POST', url: text };
  const said = criterion('fail', {
    text,
    reason: text,
    surprises: [text],
    previous: { verdict: 'pass', decision },
    expectationChanged: { before: [text], after: [text] },
    rechecks: [{ ...replay, at: decision.at }],
    opinions: [
      opinion('H-1', 'fail', { note: text, notLiteral: text, reading: text, untried: text, checks, replays: [replay] }),
    ],
  });
  const attempts = [
    attempt('H-1', {
      summary: text,
      steps: [text],
      finalUrl: text,
      setup: true,
      variables: [{ name: text, value: text }],
      fault: { cause: 'model', message: text },
      consoleErrors: [text],
      networkErrors: [text],
      writes: [request],
      refusals: [{ ...request, reason: text, harmless: false, rule: text }],
    }),
  ];
  const fields = { title: text, description: text, role: text, tags: [text], file: text, warnings: [text], attempts };
  const findings = [{ title: text, note: text, task: 'H-1', proof: 'checked' as const, steps: [text], checks }];
  return run([ticket('H-1', [said], { ...fields, findings })], {
    baseUrl: text,
    state: 'stopped',
    stopReason: text,
    warnings: [text],
  });
}

/** One ticket of each kind that a reviewer meets. */
export function mixedRun(more: Partial<Run> = {}) {
  const screenshot = `${DIR}/screenshots/T-3/check #1.png`;
  const mark = { x: 0.5, y: 0.25, width: 0.1, height: 0.05 };
  const failed = opinion('T-3', 'fail', {
    note: 'The count is ten too high.',
    checks: [check({ outcome: 'failed', screenshot, mark })],
    replays: [{ outcome: 'fail', detail: '', checks: [] }],
  });
  const refusal = { method: 'POST', url: '/ajax', reason: 'The ticket is read-only.', harmless: false };
  const tickets = [
    simple('T-1', 'pass', { previous: { runId: 'earlier', verdict: 'pass' }, tags: ['smoke'] }),
    ticket('T-2', [criterion('blocked', { cause: 'guard', opinions: [opinion('T-2', 'blocked')] })], {
      attempts: [attempt('T-2', { refusals: [{ ...refusal, rule: '- { method: POST, path: /ajax }' }] })],
    }),
    ticket('T-3', [criterion('pass', { text: 'Shipping is shown.' }), criterion('fail', { opinions: [failed] })], {
      previous: { runId: 'earlier', verdict: 'pass' },
      recording: 'saved',
      attempts: [
        attempt('T-3', {
          jobId: 'a3f81c2e',
          finalUrl: 'https://shop.test/orders/1001',
          trace: `${DIR}/traces/T-3/trace.zip`,
          consoleErrors: ['TypeError: lines is undefined'],
          networkErrors: ['500 GET /api/stock'],
          writes: [{ method: 'PUT', url: '/api/orders/1001' }],
          undone: true,
        }),
      ],
    }),
    ticket(
      'T-4',
      [criterion('disputed', { opinions: [opinion('T-4', 'fail'), opinion('T-4.2', 'pass', { by: 'second' })] })],
      { attempts: [attempt('T-4'), attempt('T-4.2', { kind: 'second' }), attempt('T-4.3', { kind: 'replay' })] },
    ),
    ticket('T-5', [criterion('pass', { proof: 'judged', text: 'The logo looks sharp.' })]),
  ];
  return run(tickets, { missing: ['T-6'], ...more });
}
