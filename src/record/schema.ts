import * as z from 'zod';

export const RUN_VERSION = 2;

export const verdictSchema = z.enum(['pass', 'fail', 'blocked', 'disputed']);
export const proofSchema = z.enum(['replayed', 'checked', 'judged', 'human', 'none']);

/** Why something could not be tested. */
export const causeSchema = z.enum([
  'agent', // the agent said so
  'no-verdict',
  'ungrounded',
  'guard',
  'login',
  'setup',
  'app',
  'browser',
  'model',
  'codex', // its process died
  'timeout',
  'stopped',
  'step', // a recorded step can no longer be taken
  'data', // a value that the recording only observed is now another
  'no-recording',
  'no-criteria', // the ticket has none, or only a model's draft
  'worker', // no worker of the queue would or could finish it
  'internal', // a bug in qa-fanout
]);

const usageSchema = z.object({ input: z.number(), cached: z.number(), output: z.number() });
const markSchema = z.object({ x: z.number(), y: z.number(), width: z.number(), height: z.number() });
const requestSchema = z.object({ method: z.string(), url: z.string() });

// Every path in a record resolves from the project's root.

export const checkResultSchema = z.object({
  /** The check in words, such as: text of heading "Orders". */
  description: z.string(),
  expected: z.string(),
  found: z.string(),
  /** For one that held: the element that it matched, and the page. */
  where: z.string().optional(),
  /** What spoke against it, and the agent stood by it all the same. */
  despite: z.string().optional(),
  outcome: z.enum(['held', 'failed', 'unknown']),
  /** How many of the attempt's steps came before it. */
  afterSteps: z.int(),
  /** Which of its opinion's cases it belongs to. */
  case: z.int().optional(),
  screenshot: z.string().optional(),
  /** Where the element is in the screenshot, as fractions of its width and height. The page draws the mark. */
  mark: markSchema.optional(),
  /** The element that it was compared with. */
  otherMark: markSchema.optional(),
  /** The page's address when it was made, and the console and network errors on the way there. */
  url: z.string().optional(),
  errors: z.array(z.string()).optional(),
  /** Only an observed value has changed. `at` is the check's place in its recording, and `expected` the new value, if there is one. */
  moved: z
    .object({ at: z.int(), was: z.string(), expected: z.string().optional(), observed: z.array(z.string()).optional() })
    .optional(),
  /** The agent's reason for taking the check back. */
  withdrawn: z.string().optional(),
  /** It was a guess or was misaimed, and a later check took its place. */
  replaced: z.boolean().optional(),
});

/** What was tried. `steps` are the places, among the attempt's steps, of those that the case needs. */
const casesSchema = z.array(z.object({ title: z.string().optional(), steps: z.array(z.int()) }));

export const replayResultSchema = z.object({
  /** The attempt that it was. */
  task: z.string().optional(),
  cases: casesSchema.optional(),
  /** `broken`: a step could not be taken. `fault`: the environment got in the way. */
  outcome: z.enum(['pass', 'fail', 'broken', 'fault']),
  detail: z.string(),
  checks: z.array(checkResultSchema),
});

/** What one attempt found for one criterion. */
export const opinionSchema = z.object({
  task: z.string(),
  by: z.enum(['agent', 'second', 'recording']),
  verdict: z.enum(['pass', 'fail', 'blocked']),
  cause: causeSchema.optional(),
  note: z.string(),
  cases: casesSchema.optional(),
  checks: z.array(checkResultSchema),
  judged: z.object({ screenshot: z.string(), reason: z.string() }).optional(),
  /** The agent's reason why text that the criterion quotes is not meant literally. */
  notLiteral: z.string().optional(),
  /** The criterion can be read in two ways, and this is the one that the agent took. A person has the last word. */
  reading: z.string().optional(),
  /** What the agent could not try, as in a ticket that may only read. */
  untried: z.string().optional(),
  /** The agent's reason why checks that held before its actions still show something. */
  unchanged: z.string().optional(),
  /** Why the checks do not carry the verdict. */
  ungrounded: z.string().optional(),
  /** The agent had run script in the page, so its checks count only once they have replayed. */
  scripted: z.boolean().optional(),
  replays: z.array(replayResultSchema),
});

export const decisionSchema = z.object({
  action: z.enum(['confirm', 'overturn']),
  verdict: z.enum(['pass', 'fail', 'blocked']),
  by: z.string(),
  at: z.string(),
  reason: z.string(),
});

export const criterionResultSchema = z.object({
  text: z.string(),
  /** What stands: the latest decision's verdict, or else the machine's. */
  verdict: verdictSchema,
  proof: proofSchema,
  /** One or two sentences on how the machine's verdict came about. */
  reason: z.string(),
  cause: causeSchema.optional(),
  flaky: z.boolean(),
  /** The ticket's reason why this verdict does not set the exit code. */
  quarantine: z.string().optional(),
  /** Why a second look was called for, in words. */
  surprises: z.array(z.string()),
  opinions: z.array(opinionSchema),
  /** Set once a person has decided, so that nothing is erased. */
  machine: z.object({ verdict: verdictSchema, proof: proofSchema }).optional(),
  decisions: z.array(decisionSchema),
  /** An overturn took its cases out of the recording. */
  retired: z.boolean().optional(),
  /** Replays that a person asked for. They change no verdict. `baseUrl` is set where it was not the run's. */
  rechecks: z.array(replayResultSchema.extend({ at: z.string(), baseUrl: z.string().optional() })),
  /** The same criterion in the last run that had it, and what a person decided there. */
  previous: z.object({ verdict: verdictSchema, decision: decisionSchema.optional() }).optional(),
  /** The recording expected something else than this run's checks do. */
  expectationChanged: z.object({ before: z.array(z.string()), after: z.array(z.string()) }).optional(),
});

export const attemptSchema = z.object({
  task: z.string(),
  kind: z.enum(['agent', 'second', 'recording', 'replay']),
  jobId: z.string().optional(),
  startedAt: z.string(),
  seconds: z.number(),
  usage: usageSchema,
  summary: z.string(),
  /** Why the attempt does not count, or ended without a verdict. */
  fault: z.object({ cause: causeSchema, message: z.string(), stack: z.string().optional() }).optional(),
  /** The steps in words. */
  steps: z.array(z.string()),
  /** The page after each step, where that was pictured. Empty for a step without a picture. */
  pictures: z.array(z.string()).optional(),
  /** The ticket's setup ran first. Its command is not kept, as it may hold a token. */
  setup: z.boolean().optional(),
  /** What the variables in the ticket's text stood for. */
  variables: z.array(z.object({ name: z.string(), value: z.string() })).optional(),
  /** The file with its steps and checks as data, which `qa recheck` replays. */
  journal: z.string().optional(),
  finalUrl: z.string().optional(),
  screenshots: z.array(z.string()),
  trace: z.string().optional(),
  consoleErrors: z.array(z.string()),
  networkErrors: z.array(z.string()),
  writes: z.array(requestSchema),
  /** Whether the agent says that it undid its writes. */
  undone: z.boolean().optional(),
  /** Nothing is known to have undone its writes. `steps` are those that made and named them. */
  leftBehind: z.object({ why: z.string(), steps: z.array(z.string()) }).optional(),
  /** `rule` is the line for `guard.allow` or `guard.drop` that matches the request. */
  refusals: z.array(
    requestSchema.extend({
      reason: z.string(),
      harmless: z.boolean(),
      rule: z.string(),
      /** For a submitted form, the ticket's setting that would let it through. */
      needs: z.enum(['changes', 'writes']).optional(),
    }),
  ),
  /** What was sent beside GETs and `writes`, with the reason why the guard took it for no write. */
  allowed: z.array(requestSchema.extend({ reason: z.string(), count: z.number() })).optional(),
});

/** A defect that no criterion rules out. It changes no verdict and no exit code. */
export const findingSchema = z.object({
  title: z.string(),
  note: z.string(),
  task: z.string(),
  /** `checked`: it was seen live, and not replayed. One that a replay contradicts is not kept. */
  proof: z.enum(['replayed', 'checked']),
  /** The steps that lead to it, in words. */
  steps: z.array(z.string()),
  checks: z.array(checkResultSchema),
});

export const ticketResultSchema = z.object({
  id: z.string(),
  title: z.string(),
  description: z.string(),
  file: z.string(),
  role: z.string().optional(),
  tags: z.array(z.string()),
  /** The issue that it was pulled from. */
  source: z.object({ tracker: z.enum(['github', 'jira']), key: z.string(), url: z.string() }).optional(),
  /** A hash of all that the ticket asks for. */
  fingerprint: z.string(),
  verdict: verdictSchema,
  /** The Markdown report. */
  report: z.string(),
  criteria: z.array(criterionResultSchema),
  findings: z.array(findingSchema).optional(),
  attempts: z.array(attemptSchema),
  /** What a person must know whatever the verdict, such as a failed teardown. */
  warnings: z.array(z.string()),
  recording: z.enum(['saved', 'replayed', 'repaired', 'retired', 'none']),
  /** What `recording` said before an overturn made it `retired`. */
  recordingBefore: z.enum(['saved', 'replayed', 'repaired', 'none']).optional(),
  previous: z.object({ runId: z.string(), verdict: verdictSchema }).optional(),
  /** The worker of a queue that tested it, and has its jobs' logs. */
  worker: z.string().optional(),
  seconds: z.number(),
  usage: usageSchema,
});

const plannedSchema = z.array(z.object({ id: z.string(), title: z.string(), file: z.string() }));

export const runSchema = z.object({
  /** Version 2 only adds to version 1. */
  version: z.literal([1, RUN_VERSION]).transform(() => RUN_VERSION),
  /** Sorts by time. */
  runId: z.string(),
  dir: z.string(),
  command: z.enum(['fanout', 'probe', 'replay', 'mcp', 'merge']),
  /** `stopped`: it ended early, and `stopReason` says why. */
  state: z.enum(['running', 'finished', 'stopped']),
  stopReason: z.string().optional(),
  startedAt: z.string(),
  finishedAt: z.string().optional(),
  baseUrl: z.string(),
  /** What was tested. `baseBranch` is the target of a pull request. */
  revision: z
    .object({ commit: z.string(), branch: z.string(), baseBranch: z.string(), build: z.string(), buildUrl: z.string() })
    .partial()
    .optional(),
  model: z.string(),
  effort: z.string(),
  /** `selection` is all that was split, and `of` a hash of what those tickets ask. */
  shard: z.object({ index: z.int(), count: z.int(), of: z.string(), selection: plannedSchema }).optional(),
  /** Every ticket that the run set out to test. Those not in `tickets` have no result yet. */
  planned: plannedSchema,
  probes: z.array(ticketResultSchema),
  tickets: z.array(ticketResultSchema),
  warnings: z.array(z.string()),
  usage: usageSchema,
});

/** A ticket as the last run that tested it left it. */
export const pastSchema = z.object({
  runId: z.string(),
  verdict: verdictSchema,
  fingerprint: z.string(),
  criteria: z.array(
    z.object({ text: z.string(), verdict: verdictSchema, proof: proofSchema, decision: decisionSchema.optional() }),
  ),
});

export type Past = z.infer<typeof pastSchema>;
export type Verdict = z.infer<typeof verdictSchema>;
export type Proof = z.infer<typeof proofSchema>;
export type Cause = z.infer<typeof causeSchema>;
export type Usage = z.infer<typeof usageSchema>;
export type CheckResult = z.infer<typeof checkResultSchema>;
export type ReplayResult = z.infer<typeof replayResultSchema>;
export type Opinion = z.infer<typeof opinionSchema>;
export type Decision = z.infer<typeof decisionSchema>;
export type CriterionResult = z.infer<typeof criterionResultSchema>;
export type Finding = z.infer<typeof findingSchema>;
export type Attempt = z.infer<typeof attemptSchema>;
export type TicketResult = z.infer<typeof ticketResultSchema>;
export type Run = z.infer<typeof runSchema>;
