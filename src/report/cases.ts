// The cases that an opinion rests on, and how to walk through one. Shared with the page's script.
import type { Attempt, CheckResult, Opinion, TicketResult } from '../record/schema.js';

export interface TriedCase {
  index: number;
  title: string | undefined;
  checks: CheckResult[];
}

/** A step with the page after it, or a check. */
export type Stop = { step: string; picture: string | undefined } | { check: CheckResult };

/** One case as a single attempt went through it, so that its steps, values and pictures belong together. */
export interface Walk {
  attempt: Attempt | undefined;
  stops: Stop[];
}

type Tried = Pick<Opinion, 'cases' | 'checks'> & { task?: string | undefined };

export function attemptOf({ attempts }: TicketResult, task: string | undefined): Attempt | undefined {
  return attempts.find((attempt) => attempt.task === task);
}

/** Checks that name no case, as in old runs, make one. */
export function casesOf({ cases, checks }: Tried): TriedCase[] {
  return [...new Set(checks.map((check) => check.case ?? -1))].map((index) => ({
    index,
    title: cases?.[index]?.title,
    checks: checks.filter((check) => (check.case ?? -1) === index),
  }));
}

/** The walk of the replay that took pictures, if it came to the same results. Otherwise the opinion's own. */
export function walkThrough(ticket: TicketResult, opinion: Opinion, tried: TriedCase): Walk {
  const outcomes = ({ checks }: TriedCase): string =>
    checks
      .flatMap(({ outcome, withdrawn }) => (withdrawn === undefined && outcome !== 'unknown' ? outcome : []))
      .join();
  const namesakes = (of: Tried): TriedCase[] => casesOf(of).filter((one) => one.title === tried.title && outcomes(one));
  const own = namesakes(opinion);
  for (const replay of opinion.replays.filter(({ task }) => attemptOf(ticket, task)?.pictures)) {
    const replayed = namesakes(replay);
    const same = replayed.length === own.length && replayed[own.findIndex(({ index }) => index === tried.index)];
    if (same && outcomes(same) === outcomes(tried)) return walkOf(ticket, replay, same);
  }
  return walkOf(ticket, opinion, tried);
}

function walkOf(ticket: TicketResult, { task, cases }: Tried, { index, checks }: TriedCase): Walk {
  const attempt = attemptOf(ticket, task);
  const needed = cases?.[index]?.steps;
  const stops = checks.flatMap((check, number): Stop[] => {
    const from = checks[number - 1]?.afterSteps ?? 0;
    const steps = (attempt?.steps ?? []).flatMap((step, at) =>
      at >= from && at < check.afterSteps && (needed?.includes(at) ?? true)
        ? { step, picture: attempt?.pictures?.[at] || undefined }
        : [],
    );
    return [...steps, { check }];
  });
  return { attempt, stops };
}

/** What was so before the first step. */
export function preconditionOf(attempt: Attempt | undefined): string[] {
  const { setup, variables = [] } = attempt ?? {};
  return [
    ...(setup ? ["The ticket's setup has run."] : []),
    ...variables.map(({ name, value }) => `${name} is "${value}"`),
  ];
}

/** A ticket's words with the values that an attempt had. */
export function withValues(text: string, attempt: Attempt | undefined): string {
  const valueOf = (name: string): string | undefined => attempt?.variables?.find((one) => one.name === name)?.value;
  return text.replace(/\{\{([^{}]+)\}\}/g, (whole, name: string) => valueOf(name) ?? whole);
}
