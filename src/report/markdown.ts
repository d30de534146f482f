// The data of report.md.hbs. Every value is Markdown already, so a project's own template cannot forget to escape.
import path from 'node:path';
import type { Attempt, CheckResult, CriterionResult, Opinion, Run, TicketResult } from '../record/schema.js';
import { preconditionOf } from './cases.js';
import { titleBefore } from './evidence.js';
import { leftBehindWords } from './left-behind.js';
import { code, codeBlock, prose } from './markdown-text.js';
import { doubtsOf, encodePath } from './triage.js';
import * as words from './words.js';

type Link = (file: string | undefined) => string | undefined;

export function ticketView(run: Run, ticket: TicketResult): Record<string, unknown> {
  const link = linkFrom(ticket);
  return {
    ...headView(run, ticket, ticket),
    verdict: ticket.verdict,
    previous: ticket.previous?.verdict === ticket.verdict ? undefined : ticket.previous?.verdict,
    recording: words.RECORDING_WORDS[ticket.recording],
    warnings: ticket.warnings.map(prose),
    criteria: ticket.criteria.map((criterion, index) => criterionView(criterion, index, link)),
    findings: (ticket.findings ?? []).map(({ title, note, proof, steps, checks }) => ({
      title: prose(title),
      note: prose(note),
      proofWords: words.PROOF_WORDS[proof],
      steps: steps.map((step, index) => ({ number: index + 1, text: prose(step) })),
      checks: checks.map(checkView),
      screenshots: [...new Set(checks.flatMap((check) => link(check.screenshot) ?? []))],
    })),
    attempts: ticket.attempts.map((attempt) => attemptView(attempt, link)),
  };
}

/** One later attempt on its own. It states no verdict of the ticket, and links to the report that does. */
export function laterAttemptView(run: Run, ticket: TicketResult, attempt: Attempt): Record<string, unknown> {
  const link = linkFrom(ticket);
  return {
    ...headView(run, ticket, attempt),
    only: { task: prose(attempt.task), report: link(ticket.report) },
    criteria: ticket.criteria.map(({ text, opinions }, index) => ({
      number: index + 1,
      text: prose(text),
      opinions: opinions.filter(({ task }) => task === attempt.task).map((opinion) => opinionView(opinion, link)),
    })),
    attempts: [attemptView(attempt, link)],
  };
}

function linkFrom(ticket: TicketResult): Link {
  return (file) => file && encodePath(path.relative(path.dirname(ticket.report), file));
}

function headView(run: Run, ticket: TicketResult, { seconds, usage }: Attempt | TicketResult): object {
  const number = (value: number): string => value.toLocaleString('en');
  const split = `${number(usage.input)} in, ${number(usage.cached)} of them cached, ${number(usage.output)} out`;
  return {
    id: prose(ticket.id),
    title: prose(ticket.title),
    file: code(ticket.file),
    role: ticket.role && prose(ticket.role),
    runId: prose(run.runId),
    baseUrl: code(run.baseUrl),
    time: words.duration(seconds),
    tokens: `${words.tokens(usage)}${usage.input > 0 ? ` (${split})` : ''}`,
  };
}

function criterionView(criterion: CriterionResult, index: number, link: Link): object {
  const { cause, machine, previous, expectationChanged: changed } = criterion;
  const doubts = doubtsOf(criterion);
  const facts = [
    ...criterion.decisions.map((decision) => `Decision: ${words.decisionWords(decision)}`),
    machine && `The machine's verdict was ${machine.verdict} (${machine.proof}).`,
    criterion.quarantine && `Quarantined: ${criterion.quarantine}`,
    cause && `${words.CAUSE_WORDS[cause]}.`,
    criterion.reason,
    doubts.length > 0 && `Worth a look: ${doubts.join(', ')}.`,
    criterion.surprises.length > 0 && `Why a second look was called for: ${criterion.surprises.join('; ')}`,
    changed && `The recording expected: ${changed.before.join('; ')}`,
    changed && `This run expects: ${changed.after.join('; ')}`,
    previous && previous.verdict !== criterion.verdict && `In the last run: ${previous.verdict}.`,
    previous?.decision && `In an earlier run, and not carried over: ${words.decisionWords(previous.decision)}`,
    ...criterion.rechecks.map((recheck) => `${words.recheckLabel(recheck)}: ${words.replayWords(recheck)}`),
  ];
  return {
    number: index + 1,
    text: prose(criterion.text),
    verdict: criterion.verdict,
    proof: criterion.proof,
    proofWords: words.PROOF_WORDS[criterion.proof],
    facts: facts.filter((fact): fact is string => Boolean(fact)).map(prose),
    opinions: criterion.opinions.map((opinion) => opinionView(opinion, link)),
  };
}

function opinionView(opinion: Opinion, link: Link): object {
  const files = [...opinion.checks.map((check) => check.screenshot), opinion.judged?.screenshot];
  return {
    author: words.AUTHOR_WORDS[opinion.by],
    task: prose(opinion.task),
    verdict: opinion.verdict,
    note: prose(opinion.note),
    caveats: words.caveatsOf(opinion).map(prose),
    checks: opinion.checks.map((check) => ({ ...checkView(check), case: prose(titleBefore(opinion, check) ?? '') })),
    replays: opinion.replays.map((replay) => ({
      result: prose(words.replayWords(replay)),
      checks: replay.outcome === opinion.verdict ? [] : replay.checks.map(checkView),
    })),
    screenshots: [...new Set(files)].flatMap((file) => link(file) ?? []),
  };
}

function checkView(check: CheckResult): object {
  return {
    outcome: words.OUTCOME_WORDS[check.outcome],
    description: prose(check.description),
    expected: code(check.expected),
    found: code(check.found),
    where: check.where && code(check.where),
    url: check.url && check.outcome !== 'held' && code(check.url),
    withdrawn: check.withdrawn && prose(check.withdrawn),
  };
}

function attemptView(attempt: Attempt, link: Link): object {
  const block = (lines: string[]): string => (lines.length > 0 ? codeBlock(lines.join('\n')) : '');
  return {
    task: prose(attempt.task),
    author: words.AUTHOR_WORDS[attempt.kind],
    jobId: attempt.jobId && code(attempt.jobId),
    time: words.duration(attempt.seconds),
    tokens: words.tokens(attempt.usage),
    summary: prose(attempt.summary),
    fault: attempt.fault && prose(`${words.CAUSE_WORDS[attempt.fault.cause]}: ${attempt.fault.message}`),
    precondition: preconditionOf(attempt).map(prose),
    steps: attempt.steps.map((step, index) => ({
      number: index + 1,
      text: prose(step),
      picture: link(attempt.pictures?.[index]),
    })),
    finalUrl: attempt.finalUrl && code(attempt.finalUrl),
    trace: link(attempt.trace),
    screenshots: attempt.screenshots.map((file) => ({ name: prose(path.basename(file)), link: link(file) })),
    consoleErrors: block(attempt.consoleErrors),
    networkErrors: block(attempt.networkErrors),
    writes: attempt.writes.map(({ method, url }) => code(`${method} ${url}`)),
    allowed: block(words.allowedLines(attempt)),
    undone: attempt.leftBehind ? prose(`Left behind: ${leftBehindWords(attempt)}`) : words.undoneWords(attempt),
    refusals: attempt.refusals.map((refusal) => ({
      request: code(`${refusal.method} ${refusal.url}`),
      reason: prose(refusal.reason),
      harmless: refusal.harmless,
      remedies: words.remediesFor(refusal).map(({ advice, lines }) => ({ advice, lines: codeBlock(lines, 'yaml') })),
    })),
  };
}
