/** A cause that will hit every job until a person acts, unlike an outage, which passes. */
export interface CodexFault {
  kind: 'signed-out' | 'usage-limit' | 'unknown-model' | 'bad-config' | 'disk-full';
  remedy: string;
}

export const DISK_FULL: CodexFault = {
  kind: 'disk-full',
  remedy: 'The disk is full. Free some space; `qa agent prune` removes old jobs.',
};

const BAD_CONFIG: CodexFault = {
  kind: 'bad-config',
  remedy: "Correct the config overrides, the effort or Codex's config.toml. `qa doctor` checks them.",
};

/** A rate limit may point to a page about quotas, so only these words say that the allowance is used up. */
const ALLOWANCE_SPENT =
  /usage.limit|insufficient.quota|quota exceeded\. check|exceeded your (current )?quota|out of credits|upgrade to plus|spend(ing)? (cap|limit)|status:? 402\b|payment required/i;
const BUSY =
  /at capacity|capacity is unavailable|overloaded|rate.?limit|too many requests|slow.down|status:? (429|50[234]|529)\b/i;
const CUT_OFF = /stream (disconnected|closed)|connection (failed|reset|closed)|error sending request|high demand/i;

const SIGNS: [RegExp, CodexFault][] = [
  [/no space left on device|disk is full/i, DISK_FULL],
  [
    ALLOWANCE_SPENT,
    { kind: 'usage-limit', remedy: "Wait for the limit to reset, or raise it in the model provider's account." },
  ],
  [
    /requires a newer version/i,
    {
      kind: 'unknown-model',
      remedy: 'Name an older model, update qa-fanout, or name a newer Codex executable in QA_CODEX.',
    },
  ],
  [
    /\b401\b|unauthorized|not (logged|signed) in|(log|sign) in again|refresh token|missing environment variable/i,
    { kind: 'signed-out', remedy: "Run `codex login`, or set the API key of Codex's model provider." },
  ],
  [
    /model_not_found|unknown model|not have access to (the )?model|\bmodel\b.{0,80}(does not exist|not found|not supported)/i,
    {
      kind: 'unknown-model',
      remedy: 'Name a model that this Codex account can use. `qa doctor` lists the known ones.',
    },
  ],
  [/invalid_json_schema|unsupported.(value|parameter)|reasoning\.effort/i, BAD_CONFIG],
];

/** Reasons for not starting that belong to one job: its browser, its thread, or a moment's contention. */
const OWN_START_FAILURE = /required MCP server|active writer|no rollout|thread.*not found|database is locked/i;

/** Classifies why a turn failed. `started` says whether Codex got as far as its first event. */
export function faultOf(reason: string, started: boolean): CodexFault | undefined {
  if (!started && OWN_START_FAILURE.test(reason)) return undefined;
  return SIGNS.find(([sign]) => sign.test(reason))?.[1] ?? (started ? undefined : BAD_CONFIG);
}

/**
 * Whether a failure that is no fault is likely to pass. Codex has already retried a broken connection, so that is
 * waited out only where the provider was `reached` in this turn: a wrong address should fail at once.
 */
export function willPass(reason: string, reached: boolean): boolean {
  return !faultOf(reason, true) && (BUSY.test(reason) || (reached && CUT_OFF.test(reason)));
}
