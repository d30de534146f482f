import { createInterface } from 'node:readline/promises';
import colors from 'picocolors';
import type { CriterionResult, Decision, TicketResult, Verdict } from '../record/schema.js';
import { accepting, criterionOf, type DecisionInput } from './decisions.js';
import { attemptOf, preconditionOf } from '../report/cases.js';
import { evidenceLines, findingLines, leadingOpinion, stepsTo } from '../report/evidence.js';
import { canAccept, newValuesOf, newValueWords } from '../report/new-values.js';
import { oneLine } from '../report/words.js';

const PAINT = { pass: colors.green, fail: colors.red, blocked: colors.yellow, disputed: colors.magenta };
type Ask = (question: string) => Promise<string>;
const CHOICES: readonly Decision['verdict'][] = ['pass', 'fail', 'blocked'];

export function badge(verdict: Verdict): string {
  return PAINT[verdict](colors.bold(verdict.toUpperCase()));
}

export function describeTicket(runId: string, ticket: TicketResult): string {
  const lines = [
    `${badge(ticket.verdict)} ${colors.bold(oneLine(`${ticket.id}: ${ticket.title}`))}`,
    colors.dim(oneLine(`Run ${runId}, ${ticket.report}`)),
    ...ticket.warnings.map((warning) => colors.yellow(`Warning: ${oneLine(warning)}`)),
    ...(ticket.findings ?? []).flatMap(findingLines),
  ];
  return lines.join('\n');
}

export function describeCriterion(ticket: TicketResult, number: number): string {
  const criterion = criterionOf(ticket, number);
  const opinion = leadingOpinion(criterion);
  const steps = opinion && criterion.verdict !== 'pass' ? stepsTo(ticket, opinion) : [];
  const lines = [
    ...evidenceLines(criterion),
    ...(steps.length > 0 ? preconditionOf(attemptOf(ticket, opinion?.task)) : []).map(
      (line) => `Before: ${oneLine(line)}`,
    ),
    ...(steps.length > 0 ? ['Steps:', ...steps.map((step, index) => `  ${index + 1}. ${oneLine(step)}`)] : []),
  ];
  const head = `\n${number}. ${badge(criterion.verdict)} ${colors.bold(oneLine(criterion.text))}`;
  return [head, ...lines.map((line) => `   ${line}`)].join('\n');
}

/** Shows each criterion and asks for its verdict. Each answer is saved at once, so Ctrl-C loses none. */
export async function askForRulings(
  ticket: TicketResult,
  numbers: number[],
  save: (ruling: DecisionInput) => Promise<void>,
  streams: { input: NodeJS.ReadableStream; output: NodeJS.WritableStream },
): Promise<void> {
  const terminal = createInterface(streams);
  const closed = new AbortController();
  terminal.once('close', () => closed.abort());
  const ask = async (question: string): Promise<string> =>
    (await terminal.question(`   ${question} `, { signal: closed.signal })).trim();
  try {
    for (const number of numbers) {
      streams.output.write(`${describeCriterion(ticket, number)}\n`);
      const seen = criterionOf(ticket, number).verdict;
      if (await isAccepted(ask, criterionOf(ticket, number))) {
        await save(accepting(ticket, number));
        continue;
      }
      const verdict = await askVerdict(ask, seen);
      if (!verdict) continue;
      let reason = await ask(verdict === seen ? 'Note (optional):' : 'Why?');
      while (!reason && verdict !== seen) reason = await ask('Changing a verdict needs a reason. Why?');
      await save({ criterion: number, seen, verdict, reason });
    }
  } catch (error) {
    if (!(error instanceof Error && error.name === 'AbortError')) throw error;
    streams.output.write('\n');
  } finally {
    terminal.close();
  }
}

async function isAccepted(ask: Ask, criterion: CriterionResult): Promise<boolean> {
  if (!canAccept(criterion)) return false;
  const values = oneLine(newValuesOf(criterion).map(newValueWords).join('; '));
  return /^y(es)?$/i.test(await ask(colors.cyan(`Accept the ${values}? [y]es; Enter for other choices:`)));
}

async function askVerdict(ask: Ask, seen: Verdict): Promise<DecisionInput['verdict'] | undefined> {
  const others = CHOICES.filter((choice) => choice !== seen).map((choice) => `[${choice[0]}]${choice.slice(1)}`);
  const offer = seen === 'disputed' ? 'Settle as' : '[c]onfirm, or overturn to';
  for (;;) {
    const answer = (await ask(colors.cyan(`${offer} ${others.join(' or ')}; Enter skips:`))).toLowerCase();
    if (!answer) return undefined;
    if ('confirm'.startsWith(answer) && seen !== 'disputed') return seen;
    const choice = CHOICES.find((word) => word.startsWith(answer));
    if (choice) return choice;
  }
}
