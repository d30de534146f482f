// On 29 December a date does not show whether its app pads with zeros. A replay on 1 January has to find out.
import { type Evaluation, evaluate } from '../checks/evaluate.js';
import type { AnyCheck } from '../checks/kind.js';
import { locatorOf, type Playable } from '../locators/locate.js';
import type { PageSession } from '../session/page-session.js';
import { eventually } from '../steps/executor.js';
import type { Step } from '../steps/schema.js';
import { spellingsToTry, type Variables } from '../text/variables.js';
import { hasWords } from '../text/words.js';

/** Those that the page shows come first. */
async function choicesFor(session: PageSession, value: object): Promise<Variables[]> {
  const code = JSON.stringify(value, (_key, item: unknown) => (typeof item === 'function' ? String(item) : item));
  const choices = spellingsToTry(code, session.variables);
  if (choices.length === 0) return [];
  const text = (await session.watch.ask(() => session.page.locator('body').innerText())) ?? '';
  const isShown = (choice: Variables): number => Number(Object.values(choice).some((date) => hasWords(text, date)));
  return choices.toSorted((a, b) => isShown(b) - isShown(a));
}

/** Sets today's date to the spelling with which the step finds its target. */
export async function chooseSpelling(session: PageSession, step: Playable<Step>, ms: number): Promise<void> {
  const choices = await choicesFor(session, step);
  const target = 'target' in step ? step.target : undefined;
  const findsTarget = async (): Promise<Variables | undefined> => {
    for (const choice of choices) {
      Object.assign(session.variables, choice);
      const filled = session.filled(target!);
      if ((await locatorOf(session.page, filled).count()) > 0) return choice;
    }
    return undefined;
  };
  const found = target && choices.length > 0 ? await eventually(findsTarget, ms) : undefined;
  Object.assign(session.variables, found ?? choices[0]);
}

/** Today's date is there if any of its possible spellings is, and absent only if all are. */
export async function evaluateInAnySpelling(session: PageSession, check: AnyCheck): Promise<Evaluation> {
  const tried: Evaluation[] = [];
  for (const choice of await choicesFor(session, check)) {
    Object.assign(session.variables, choice);
    const evaluation = await evaluate(session, check);
    const { outcome, absence } = evaluation.result;
    if (outcome === (absence || check.not ? 'failed' : 'held')) return evaluation;
    tried.push(evaluation);
  }
  const doubtful = check.not ? tried.find(({ result }) => result.outcome === 'unknown' && !result.absence) : undefined;
  return doubtful ?? tried.find(({ result }) => result.outcome !== 'unknown') ?? tried[0] ?? evaluate(session, check);
}
