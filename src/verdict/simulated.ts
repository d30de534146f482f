// A page may say "Access denied" or "Not saved" to any failure. So what a simulation brings about shows how the app takes
// trouble, and nothing about what its server allows.
import type { Entry } from '../proof/recording/entry.js';
import type { MadeCheck } from '../proof/recording/transcript.js';
import { describeSimulation } from '../proof/simulation/describe.js';
import type { Simulated } from '../proof/simulation/schema.js';

const anyOf = (...parts: string[]): RegExp =>
  new RegExp(`(?<![\\p{L}\\p{N}])(${parts.join('|')})(?![\\p{L}\\p{N}])`, 'iu');

const MACHINE = '(server\\p{L}*|serveur|servidor|api|back-?end|service|endpoint|requests?|calls?|fetch\\p{L}*|http)';
const BREAKS =
  '(fail\\p{L}*|errors?|down|unavailable|crash\\p{L}*|(not|n.t) (answer|respond)|\\p{L}*fehl\\p{L}*|erreur|falla)';
/** These are about the way to the server, whatever else a criterion says. */
const OUTAGE = anyOf(
  'off-?line|outages?|unreachable|(cannot|can.t|not) be reached|time-?outs?|timed? out|times out|5xx|50[0234] (error|status)',
  '(returns?|answers?|responds?|status|error|with|http) (an? )?(408|50[0234])',
  'on an? (404|408|429|50[0234])',
  '(network|connection|internet)\\b.{0,30}\\b(lost|drop\\p{L}*|down|fail\\p{L}*|errors?|back|restored)',
  '(no|without|lost|los(es|ing)) (an? |the )?(network|connection|internet)',
  'nicht erreichbar|\\p{L}*ausfall|(netzwerk|verbindungs|server)fehler|keine verbindung|hors ligne|panne|sin conexión',
);
const FAILURE = anyOf(
  `${MACHINE}\\b.{0,40}\\b${BREAKS}`,
  `(failed|failing) (${MACHINE}|load|save|upload)`,
  '(when|if|after|once|should|given)\\b[^,.]{0,50}\\b(fail(s|ed)?|(cannot|can.t|not) be (loaded|saved|sent|fetched))',
  '(on|after an?|in case of( an?)?) (failure|error)|error state|retry|retries|fehlschlägt|échoue|falla',
);
/** With these, "fails" is the server's decision. */
const DECISION = anyOf(
  'permi(ssion|t)\\p{L}*|rights|roles?|(un)?authori[sz]\\p{L}*|forbid\\p{L}*|denied|(not )?allowed|access|(non-)?admins?',
  '(in)?valid\\p{L}*|wrong|incorrect|duplicate|already|expired|passwords?|(log|sign)[ -]?in|40[0-79]|4[12]\\d',
  'berechtig\\p{L}*|ungültig\\p{L}*|interdit|permiso',
);
const WAITING = anyOf(
  'while|until|during|slow\\p{L}*|delay\\p{L}*|wait\\p{L}*|load(s|ing)|saving|pending|progress|spinner|skeleton|busy',
  'in flight|twice|double\\p{L}*|während|lädt|langsam\\p{L}*|pendant|chargement|mientras|cargando',
);

const onlyDelays = ({ delay, status, offline }: Simulated): boolean =>
  delay !== undefined && status === undefined && !offline;

/** The network trouble that may have shaped the page at an entry. What a failure did stays until a page is opened afresh. */
export function troubleAt(entries: readonly Entry[], at: number): Simulated[] {
  let on: Simulated[] = [];
  let onPage: Simulated[] = [];
  let onOtherPages: Simulated[] = [];
  for (const entry of entries.slice(0, at)) {
    if (!('step' in entry)) continue;
    const { step } = entry;
    if (step.action === 'simulate') {
      if ((step.now ?? step.offline ?? step.request) === undefined) on = [];
      if (step.offline === false) on = on.filter(({ request }) => request !== undefined);
      if (step.offline || step.request !== undefined) on.push(step);
    } else if (step.action === 'goto' && !step.url.includes('#')) onPage = [];
    else if (step.action === 'role' || step.action === 'tab')
      onPage = onOtherPages = [...new Set([...onOtherPages, ...onPage])];
    onPage = [...new Set([...onPage, ...on.filter((one) => !onlyDelays(one))])];
  }
  return [...new Set([...onPage, ...on])];
}

function isAbout(criterion: string, trouble: Simulated): boolean {
  if (OUTAGE.test(criterion)) return true;
  const words = criterion.replace(/"[^"]*"|“[^”]*”/g, '');
  return (FAILURE.test(words) || (onlyDelays(trouble) && WAITING.test(words))) && !DECISION.test(words);
}

/** Whether a check was made under simulated trouble that its criterion does not speak of. */
export function isStaged({ at }: Pick<MadeCheck, 'at'>, entries: readonly Entry[], criterion: string): boolean {
  return troubleAt(entries, at).some((trouble) => !isAbout(criterion, trouble));
}

export const STAGED =
  'A simulation shaped this page, and the criterion does not speak of an outage or a wait. End it, open the page again, and check what the app really does.';

type Shown = Pick<MadeCheck, 'at' | 'result'>;

const carrying = (checks: readonly Shown[], verdict: string): Shown[] =>
  checks.filter(({ result }) => result.outcome === (verdict === 'fail' ? 'failed' : 'held'));

/** Why a verdict cannot stand, if only staged checks bear it out. */
export function whyStaged(
  entries: readonly Entry[],
  checks: readonly Shown[],
  criterion: string,
  verdict: string,
): string | undefined {
  const own = carrying(checks, verdict);
  return own.length > 0 && own.every((made) => isStaged(made, entries, criterion)) ? STAGED : undefined;
}

/** A screenshot has no place among the entries. So it is in doubt if its criterion's cases, or unnamed ones, were staged. */
export function whyPictureStaged(entries: readonly Entry[], criterion: string, number: number): string | undefined {
  let open = number;
  const wasStaged = entries.some((entry, at) => {
    if ('case' in entry) open = entry.case.criterion;
    const simulates = 'step' in entry && entry.step.action === 'simulate';
    return open === number && simulates && isStaged({ at: at + 1 }, entries, criterion);
  });
  return wasStaged ? STAGED : undefined;
}

/** A sentence for the report on what was simulated when a verdict's checks were made. */
export function simulatedFor(entries: readonly Entry[], checks: readonly Shown[], verdict: string): string | undefined {
  const troubles = new Set(carrying(checks, verdict).flatMap(({ at }) => troubleAt(entries, at)));
  const texts = new Set([...troubles].map((one) => describeSimulation(one).replace(/^Simulate: /, '')));
  return texts.size > 0 ? `Simulated: ${[...texts].join('; ')}.` : undefined;
}
