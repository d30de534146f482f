import path from 'node:path';
import type { CriterionResult, TicketResult } from '../../../record/schema.js';
import type { GateResult } from '../../../team/review/state.js';

const MOST_ERRORS = 10;

/** Why a criterion's verdict may not steer the loop, if it may not. */
function doubtAbout({ verdict, proof, flaky, reason, expectationChanged }: CriterionResult): string | undefined {
  if (verdict === 'blocked' || verdict === 'disputed') return `It is ${verdict}. ${reason}`;
  if (proof !== 'replayed' || flaky) return `Its ${verdict} is not proven by a replay. ${reason}`;
  if (verdict === 'pass' && expectationChanged)
    return `It passes only with other checks than the recording had: ${expectationChanged.after.join('; ')}. If they are right, \`qa fanout\` records them.`;
  return undefined;
}

function evidenceOf({ text, opinions }: CriterionResult, { attempts }: TicketResult, root: string) {
  const opinion = opinions.findLast(({ verdict }) => verdict === 'fail');
  const attempt = attempts.find(({ task }) => task === opinion?.task);
  const failed = opinion?.checks.filter(({ outcome, withdrawn }) => outcome === 'failed' && !withdrawn) ?? [];
  return {
    criterion: text,
    url: attempt?.finalUrl,
    steps: attempt?.steps.slice(0, failed.at(-1)?.afterSteps) ?? [],
    checks: failed.map(({ description, expected, found, screenshot }) => {
      return { description, expected, found, screenshot: screenshot && path.resolve(root, screenshot) };
    }),
    errors: [...(attempt?.consoleErrors ?? []), ...(attempt?.networkErrors ?? [])].slice(0, MOST_ERRORS),
  };
}

/** What a ticket's result means for the loop. Only what a replay proves counts, whether as a pass or as a failure. A quarantined criterion does not, as it sets no exit code. */
export function ticketRunOf(result: TicketResult, root: string): GateResult {
  const criteria = result.criteria.filter(({ quarantine }) => quarantine === undefined);
  const quarantined = result.criteria.flatMap(({ quarantine }, at) => (quarantine === undefined ? [] : at + 1));
  const failures = criteria.filter((criterion) => criterion.verdict === 'fail' && !doubtAbout(criterion));
  const evidence = failures.map((criterion) => evidenceOf(criterion, result, root));
  const open = criteria.flatMap((criterion) => {
    const checks = evidence[failures.indexOf(criterion)]?.checks;
    const reason = checks?.map(({ expected, found }) => `Expected ${expected}, found ${found}.`).join(' ');
    const why = reason ?? doubtAbout(criterion);
    return why === undefined ? [] : { text: criterion.text, reason: why };
  });
  const verdict = failures.length > 0 ? 'fail' : open.length > 0 ? 'undecided' : 'pass';
  return {
    verdict,
    report: path.resolve(root, result.report),
    open,
    evidence,
    ...(quarantined.length > 0 && { quarantined }),
  };
}
