// How every report words the record. The page's script imports this too, so it uses nothing of Node's.
import type {
  Attempt,
  Cause,
  CheckResult,
  CriterionResult,
  Decision,
  Opinion,
  Proof,
  ReplayResult,
  TicketResult,
  Usage,
  Verdict,
} from '../record/schema.js';

export type Status = Verdict | 'not-run';

export const STATUS_WORDS: Record<Status, string> = {
  fail: 'Failed',
  disputed: 'Disputed',
  blocked: 'Blocked',
  'not-run': 'Not run',
  pass: 'Passed',
};

export const PROOF_WORDS: Record<Proof, string> = {
  replayed: 'The steps and checks ran in a fresh browser with no model, and gave this result.',
  checked: 'Measured in the browser while the agent worked, but not confirmed by a replay.',
  judged: "Nothing was measured: this is an agent's opinion of a screenshot.",
  human: 'A person decided this.',
  none: 'Nothing proves this either way.',
};

export const CAUSE_WORDS: Record<Cause, string> = {
  agent: 'The agent could not test it',
  'no-verdict': 'The agent ended without a verdict',
  ungrounded: 'The checks do not show what the criterion asks',
  guard: 'A guard refused a request that the page may need',
  login: 'The login did not hold',
  setup: "The ticket's setup failed",
  app: 'The app could not be reached',
  browser: 'The browser failed',
  model: 'The model or Codex failed',
  codex: 'Codex crashed',
  timeout: 'Time ran out',
  stopped: 'The run was stopped',
  step: 'A recorded step can no longer be taken',
  data: 'It needs a new look',
  'no-recording': 'There is no recording to replay',
  'no-criteria': 'The ticket needs criteria',
  worker: 'No worker tested it',
  internal: 'qa-fanout has a bug; run.json has its stack',
};

export const AUTHOR_WORDS: Record<Attempt['kind'], string> = {
  agent: 'Agent',
  second: 'Second agent, blind',
  recording: 'Recording',
  replay: 'Replay',
};

export const OUTCOME_WORDS: Record<CheckResult['outcome'], string> = {
  held: 'Held',
  failed: 'Did not hold',
  unknown: 'Not measured',
};

export const REPLAY_WORDS: Record<ReplayResult['outcome'], string> = {
  pass: 'the checks held',
  fail: 'a check did not hold',
  broken: 'a step could not be taken',
  fault: 'could not run',
};

export const RECORDING_WORDS: Record<TicketResult['recording'], string> = {
  saved: 'Recording saved',
  replayed: 'Replayed from its recording',
  repaired: 'Recording repaired',
  retired: 'Recording retired',
  none: 'No recording',
};

export function count(number: number, one: string, many = `${one}s`): string {
  return `${number.toLocaleString('en')} ${number === 1 ? one : many}`;
}

export function duration(seconds: number): string {
  if (seconds < 9.95) return `${seconds.toFixed(1)} s`;
  const whole = Math.round(seconds);
  if (whole < 60) return `${whole} s`;
  if (whole < 3600) return `${Math.floor(whole / 60)} min ${whole % 60} s`;
  return `${Math.floor(whole / 3600)} h ${Math.floor((whole % 3600) / 60)} min`;
}

export function tokens({ input, output }: Usage): string {
  return input + output === 0 ? 'no tokens' : count(input + output, 'token');
}

export function decisionWords({ action, verdict, by, at, reason }: Decision, when = at): string {
  const did = action === 'confirm' ? `confirmed ${verdict}` : `changed the verdict to ${verdict}`;
  return `${by} ${did} (${when})${reason ? `: ${reason}` : ''}`;
}

export function replayWords({ outcome, detail }: ReplayResult): string {
  return `${REPLAY_WORDS[outcome]}${detail && outcome !== 'pass' ? `. ${detail}` : ''}`;
}

export function recheckLabel({ at, baseUrl }: CriterionResult['rechecks'][number], when = at): string {
  return `Re-check${baseUrl ? ` at ${baseUrl}, not the run's address` : ''} (${when})`;
}

export function undoneWords({ undone, kind }: Attempt): string {
  if (kind === 'replay' || kind === 'recording') return 'Made by replayed steps.';
  if (undone === undefined) return 'The agent did not say whether it undid them.';
  return undone ? 'The agent says that it undid them.' : 'The agent did NOT undo them.';
}

export function limitWords({ reading, untried }: Opinion): string[] {
  return [
    ...(reading ? [`The criterion can be read in two ways, and was read as: ${reading}`] : []),
    ...(untried ? [`Not tried: ${untried}`] : []),
  ];
}

/** What a reader must know before trusting an opinion. */
export function caveatsOf(opinion: Opinion): string[] {
  return [
    opinion.cause && opinion.cause !== 'agent' && `${CAUSE_WORDS[opinion.cause]}.`,
    opinion.ungrounded && `Its checks do not carry this verdict: ${opinion.ungrounded}`,
    opinion.notLiteral && `It did not take the quoted text literally: ${opinion.notLiteral}`,
    ...limitWords(opinion),
    opinion.unchanged && `Its checks held before its actions too, which it says is the point: ${opinion.unchanged}`,
    ...doubtedChecks(opinion).map(
      ({ description, despite }) => `It stood by its check of the ${description}, though ${despite}.`,
    ),
    opinion.judged && `Judged by eye: ${opinion.judged.reason}`,
    opinion.scripted && 'It ran script in the page, so its checks count only where they replayed.',
  ].filter((caveat): caveat is string => Boolean(caveat));
}

/** What a person can do about a refusal, with the lines to paste. Only what may be a read is offered `allow`. */
export function remediesFor(
  refusal: Attempt['refusals'][number],
): { advice: string; setting: string; lines: string }[] {
  const { reason, harmless, rule, url, method, needs } = refusal;
  if (harmless) return [];
  const asWrite = (advice: string): ReturnType<typeof remediesFor>[number] => ({
    advice,
    setting: 'writes',
    lines: `writes:\n  - ${rule}`,
  });
  const under = (list: string): string => `guard:\n  ${list}:\n    - ${rule.replace(/^\s*-\s+/, '')}`;
  if (needs && method === 'GET') {
    const advice = 'Its address reads as a change. If the ticket may make that, add to its front matter:';
    const asks = 'If it only opens a page that asks first, add to .qa/config.yaml:';
    return [
      needs === 'writes'
        ? asWrite(advice)
        : { advice, setting: 'changes', lines: 'changes:\n  - Delete a test record' },
      { advice: asks, setting: 'allow', lines: under('allow') },
    ];
  }
  if (needs === 'writes') return [asWrite('It sends a form. If the ticket may do that, add to its front matter:')];
  if (needs === 'changes') {
    const advice = 'It sends a form. If the ticket may change data, say what in its front matter:';
    return [{ advice, setting: 'changes', lines: 'changes:\n  - Submit the form, and undo what it changed' }];
  }
  if (reason === 'login' || reason === 'logout') {
    const advice = 'If the ticket is meant to sign in or out, add to its front matter:';
    const misread = asWrite('If it is an ordinary change with such a name, list it beside the changes of the ticket:');
    return [{ advice, setting: 'testsLogin', lines: 'testsLogin: true' }, ...(method === 'GET' ? [] : [misread])];
  }
  if (reason === 'navigation') {
    const origin = /^https?:/.test(url) && URL.parse(url)?.origin;
    const advice = 'If that site is part of the app, add to .qa/config.yaml:';
    return origin ? [{ advice, setting: 'origins', lines: `origins:\n  - ${origin}` }] : [];
  }
  return [
    { advice: 'If it only reads, add to .qa/config.yaml:', setting: 'allow', lines: under('allow') },
    { advice: 'If the page works without it, mark it as harmless to drop:', setting: 'drop', lines: under('drop') },
  ];
}

/** The requests that are no GETs and were sent as reads. */
export function allowedLines({ allowed = [] }: Attempt): string[] {
  return allowed.map(
    ({ method, url, reason, count: times }) => `${method} ${url} (${reason}${times > 1 ? `, ${times} times` : ''})`,
  );
}

/** Leaves out what would steer a terminal, reorder text or break XML. Line ends and tabs stay. */
export function printable(text: string): string {
  return text
    .replace(/\r\n?/g, '\n')
    .replace(/(?![\n\t])[\p{Cc}\p{Cs}\uFFFE\uFFFF\u202A-\u202E\u2066-\u2069]/gu, '\uFFFD');
}

export function oneLine(text: string): string {
  return printable(text).replace(/\s*\n\s*/g, ' ');
}

export function shorten(text: string, limit: number): string {
  return text.length > limit ? `${text.slice(0, limit - 1)}…` : text;
}

export function doubtedChecks({ checks }: Opinion): Opinion['checks'] {
  return checks.filter(({ despite, withdrawn }) => despite !== undefined && withdrawn === undefined);
}
