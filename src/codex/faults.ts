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

const SIGNS: [RegExp, CodexFault][] = [
  [/no space left on device|disk is full/i, DISK_FULL],
  [
    /usage.limit|quota|out of credits|upgrade to plus|spend(ing)? (cap|limit)/i,
    { kind: 'usage-limit', remedy: "Wait for the limit to reset, or raise it in the model provider's account." },
  ],
  [
    /\b401\b|unauthorized|not (logged|signed) in|(log|sign) in again|refresh token|missing environment variable/i,
    { kind: 'signed-out', remedy: "Run `codex login`, or set the API key of Codex's model provider." },
  ],
  [
    /model_not_found|unknown model|\bmodel\b.{0,80}(does not exist|not found|not supported)/i,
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
