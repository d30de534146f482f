import { evaluateRule } from '../../rules/evaluate.js';
import { RULE_PACKAGES } from '../../rules/language.js';
import { readSource } from '../../rules/read.js';
import type { PageSession } from '../../session/page-session.js';
import { stayCalm } from '../../session/readiness.js';
import { type AnyCheck, expectedOf, type Kind, Malformed } from '../kind.js';

const LONGEST = 1000;

/** Checks that have let the page finish. */
const calmed = new WeakSet<AnyCheck>();

/** "Unchanged" is also true of a page that has yet to change. */
async function letPageFinish(session: PageSession, check: AnyCheck): Promise<void> {
  if (calmed.has(check) || !check.remembers) return;
  calmed.add(check);
  await stayCalm(session, Date.now() + Math.min(session.options.checkMs, 10_000));
}

export const rule: Kind = {
  guide:
    'expected: a CEL expression over qa_read names and values {name:{target,as,all…} as for qa_read}. total == sum(prices); n == before + 1; rows (the lists in values, side by side): rows.filter(r, r.due < today).all(r, r.state == "Late"). Also exists, size, min, max, avg, abs, round(x,2), a.contains(b), ||. Dates count in days',
  target: 'none',
  needs: ['expected'],
  takes: ['values'],
  expression: true,
  packages: RULE_PACKAGES,
  interpret: (draft) => (draft.not ? { ...draft, not: undefined, expected: `!(${String(draft.expected)})` } : draft),
  subject: () => 'rule',
  expectation(check) {
    if (expectedOf(check).length > LONGEST) throw new Malformed(`A rule may have ${LONGEST} characters. Split it.`);
    return expectedOf(check);
  },
  async look(session, check) {
    await letPageFinish(session, check);
    // One at a time, since reading a list may scroll it.
    const values = [];
    for (const source of check.values ?? []) values.push(await readSource(session, source));
    const { holds, found, vacuous, doubt } = await evaluateRule(expectedOf(check), {
      values,
      remembered: session.remembered,
      variables: session.variables,
      fill: (text) => session.fillStored(text),
      redact: (text) => session.options.redactor.redact(text),
    });
    const onHover = values.some((one) => one.onHover);
    return { matches: holds, found, vacuous, doubt, seen: values[0]?.seen, final: values.length === 0, onHover };
  },
};
