import * as z from 'zod';
import type { BrowserEvent } from '../browser/guarded.js';
import type { MadeCheck, Transcript } from '../proof/recording/transcript.js';
import type { Variables } from '../proof/text/variables.js';
import type { Claim, Conclusion, Fault } from './evidence.js';
import { ungrounded } from './grounding.js';
import { whyIdle } from './idle-cases.js';
import { isReplaced } from './shortcuts.js';
import { isStaged, whyPictureStaged, whyStaged } from './simulated.js';
import { counts, interferenceWith } from './interference.js';

const reason = z.string().trim().min(1).max(2000);

const claimSchema = z.object({
  criterion: z.int(),
  verdict: z.enum(['pass', 'fail', 'blocked']),
  note: z.string().max(4000).optional(),
  shownBy: z.int().optional(),
  notLiteral: reason.optional(),
  reading: reason.optional(),
  untried: reason.optional(),
  unchanged: reason.optional(),
  judged: z.object({ screenshot: z.int(), reason }).optional(),
});

export const finishSchema = z.object({
  summary: z.string().max(4000),
  criteria: z.array(claimSchema),
  withdraw: z
    .array(z.object({ check: z.int(), reason, finding: z.string().trim().min(1).max(200).optional() }))
    .optional(),
  undone: z.boolean().optional(),
  more: z.boolean().optional(),
});

export type Finish = z.infer<typeof finishSchema>;

type Stated = z.infer<typeof claimSchema>;
/** What an agent has shown when it gives its verdicts. `warned`: it has been told once that one is ungrounded. */
type Shown = Transcript & {
  events: readonly BrowserEvent[];
  screenshots: readonly string[];
  warned: boolean;
  /** The names of the fields and columns that its pages had. */
  labels?: ReadonlySet<string>;
  /** Its budget has run out, so a criterion that it has not finished is blocked. */
  cutOff?: Fault;
};
type Numbered = MadeCheck & { id: number };
type Outcome = { conclusion: Conclusion; checks: MadeCheck[] } | { objections: string[]; ungrounded: boolean };

/**
 * Weighs a call of qa_finish against the evidence. A verdict without evidence or against it is always refused. An
 * ungrounded one is refused once; if the agent insists it is kept, marked, and never stands alone.
 */
export function conclude(
  input: Finish,
  { criteria, asked, variables }: { criteria: string[]; asked?: number[]; variables: Variables },
  evidence: Shown,
): Outcome {
  const withdrawals = new Map(input.withdraw?.map(({ check, reason: why }) => [check, why]));
  const numbered = evidence.checks.map((made, index) => ({
    ...made,
    id: index + 1,
    withdrawn: withdrawals.get(index + 1) ?? made.withdrawn,
  }));
  const checks = numbered.map((made) => ({
    ...made,
    replaced: isReplaced(made, numbered, criteria[made.check.criterion - 1] ?? '') || undefined,
  }));
  const tells = (made: MadeCheck): boolean => counts(made, evidence.events);
  const objections = [...withdrawals.keys()]
    .filter((id) => !checks[id - 1])
    .map((id) => `There is no check ${id} to withdraw.`);
  for (const { criterion } of input.criteria) {
    if (criteria[criterion - 1] !== undefined || checks.some(({ check }) => check.criterion === criterion)) continue;
    objections.push(
      `The ticket has no criterion ${criterion}. A defect that no criterion rules out is a finding: see qa_case.`,
    );
  }
  const claims: Claim[] = [];

  for (const [index, text] of criteria.entries()) {
    const number = index + 1;
    if (asked && !asked.includes(number)) continue;
    const [stated, ...repeats] = input.criteria.filter(({ criterion }) => criterion === number);
    if (!stated && input.more) continue;
    const standing = checks.filter((made) => made.check.criterion === number && made.withdrawn === undefined);
    const claim = !stated || repeats.length > 0 ? 'needs exactly one verdict.' : claimOf(stated, standing, evidence);
    if (typeof claim === 'string') {
      const interference = stated ? undefined : evidence.cutOff;
      if (interference) claims.push({ criterion: number, verdict: 'blocked', note: '', interference });
      else objections.push(`Criterion ${number} ${claim}`);
      continue;
    }
    const isReal = (made: MadeCheck): boolean => !isStaged(made, evidence.entries, text);
    const counted = standing.filter(tells).filter(isReal);
    if (claim.verdict !== 'blocked')
      claim.ungrounded = whyStaged(evidence.entries, standing.filter(tells), text, claim.verdict);
    if (claim.judged) claim.ungrounded ??= whyPictureStaged(evidence.entries, text, number);
    if (claim.verdict !== 'blocked' && !claim.judged) {
      const notLiteral = claim.notLiteral !== undefined;
      claim.ungrounded ??= ungrounded({
        criterion: text,
        number,
        entries: [...evidence.entries],
        checks: counted,
        withdrawn: checks
          .filter((made) => made.check.criterion === number && made.withdrawn !== undefined)
          .flatMap((made) => (tells(made) && made.result.outcome === 'failed' ? made.check : [])),
        notLiteral,
        variables,
        labels: evidence.labels,
      });
      if (claim.verdict === 'pass' && !claim.unchanged)
        claim.ungrounded ??= whyIdle({ entries: evidence.entries, checks: checks.filter(isReal) }, number);
    }
    if (claim.ungrounded && !evidence.warned) objections.push(`Criterion ${number} is ungrounded: ${claim.ungrounded}`);
    claims.push(claim);
  }
  const warns = !evidence.warned && claims.some((claim) => claim.ungrounded);
  if (objections.length > 0) return { objections, ungrounded: warns };
  return { checks, conclusion: { summary: input.summary, undone: input.undone, claims } };
}

/** The claim as it will be kept, or what is wrong with it. */
function claimOf(stated: Stated, standing: Numbered[], { screenshots, events }: Shown): Claim | string {
  const tells = (made: MadeCheck): boolean => counts(made, events);
  const { criterion, verdict, note = '', notLiteral, reading, untried, unchanged } = stated;
  const failed = standing.filter((made) => tells(made) && made.result.outcome === 'failed');
  // A check that proved nothing leaves a gap, unless the same check was made again and did.
  const gaps = standing.filter(
    (made) =>
      !tells(made) &&
      !standing.some((other) => tells(other) && JSON.stringify(other.check) === JSON.stringify(made.check)),
  );
  const interference = gaps.map((made) => interferenceWith(made, events)).find(Boolean);
  const ids = (list: Numbered[]): string => list.map((made) => made.id).join(', ');

  if (verdict !== 'fail' && failed.length > 0) {
    return `cannot be ${verdict}: check ${ids(failed)} failed. Say fail, or withdraw the check if it was mistaken.`;
  }
  if (interference && failed.length === 0) return { criterion, verdict: 'blocked', note, interference };
  if (verdict === 'blocked')
    return note.trim() ? { criterion, verdict, note } : 'needs a note that says what blocks it.';

  const screenshot = stated.judged && screenshots[stated.judged.screenshot - 1];
  if (stated.judged && !screenshot) return `names screenshot ${stated.judged.screenshot}, which you have not taken.`;
  const judged =
    stated.judged && screenshot && failed.length === 0 ? { screenshot, reason: stated.judged.reason } : undefined;

  if (verdict === 'pass' && gaps.length > 0) {
    return `cannot be pass: check ${ids(gaps)} could not be evaluated. Make it again, withdraw it, or say blocked.`;
  }
  if (!judged && !standing.some(tells))
    return `has no evidence for ${verdict}. Make a qa_check for it, or say blocked.`;
  if (verdict === 'fail' && !judged && failed.length === 0) {
    return 'cannot be fail: all its checks held. Make a check of what the ticket expects that shows the fault, name one in shownBy, or say pass.';
  }
  return { criterion, verdict, note, notLiteral, judged, reading, untried, unchanged };
}
