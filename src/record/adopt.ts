// Taking a result from a shard or a worker into a run. Nothing in it is trusted to name a file.
import { mkdirSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { UsageError } from '../errors.js';
import { escapeRegExp } from '../escape-regexp.js';
import type { Run, TicketResult } from './schema.js';
import { fileName } from './store.js';
import { worstVerdict } from './totals.js';

export interface Origin {
  /** The folder in which the result's paths lie. */
  dir: string;
  /** A file's content by its path from that folder, or nothing if it did not come along. */
  read: (file: string) => Uint8Array | undefined;
}

/** What follows a ticket's id in the name of an attempt, such as `.2/replay-1`. */
const TASK_END = String.raw`(?:\.\d{1,6})?(?:/replay-\d{1,6})?`;
const RECHECK = String.raw`(?:rechecks/[\w-]{1,40}/)?`;

/** A copy with every path of evidence replaced. Where `move` gives nothing, the copy names no file. */
export function mapEvidence(original: TicketResult, move: (file: string) => string | undefined): TicketResult {
  const result = structuredClone(original);
  for (const { opinions, rechecks } of result.criteria) {
    for (const { checks } of [...opinions, ...opinions.flatMap(({ replays }) => replays), ...rechecks]) {
      for (const check of checks) check.screenshot &&= move(check.screenshot);
    }
    for (const { judged } of opinions) if (judged) judged.screenshot &&= move(judged.screenshot) ?? '';
  }
  for (const check of result.findings?.flatMap(({ checks }) => checks) ?? [])
    check.screenshot &&= move(check.screenshot);
  for (const attempt of result.attempts) {
    attempt.pictures &&= attempt.pictures.map((file) => (file && move(file)) ?? '');
    attempt.journal &&= move(attempt.journal);
    attempt.screenshots = attempt.screenshots.flatMap((file) => move(file) ?? []);
    attempt.trace &&= move(attempt.trace);
  }
  return result;
}

/**
 * Copies a result's evidence into the run's folder, and gives the result with its new paths. A result can bring only
 * files that its own attempts could have made. Probes, of which each machine has its own, come under a new `id`.
 */
export function adoptResult(
  root: string,
  run: Pick<Run, 'dir'>,
  original: TicketResult,
  origin: Origin,
  id: string = original.id,
): TicketResult {
  fileName(id, 'ticket');
  const name = escapeRegExp(original.id);
  const ownTask = new RegExp(`^${name}(${TASK_END})$`);
  const ownFile = new RegExp(
    String.raw`^(${RECHECK}(?:screenshots|traces|journals)/)${name}(${TASK_END}(?:/[\w-]{1,40}\.(?:jpg|zip)|\.json))$`,
  );

  const copies = new Map<string, string | undefined>();
  function copy(file: string): string | undefined {
    const inner = file.startsWith(`${origin.dir}/`) ? file.slice(origin.dir.length + 1) : '';
    const [, folder, end] = ownFile.exec(inner) ?? [];
    const content = folder === undefined ? undefined : origin.read(inner);
    if (!content) return undefined;
    const moved = `${run.dir}/${folder}${id}${end}`;
    mkdirSync(path.dirname(path.resolve(root, moved)), { recursive: true });
    writeFileSync(path.resolve(root, moved), content);
    return moved;
  }
  const result = mapEvidence(original, (file) => {
    if (!copies.has(file)) copies.set(file, copy(file));
    return copies.get(file);
  });

  const opinions = result.criteria.flatMap((criterion) => criterion.opinions);
  const replays = opinions.flatMap((opinion) => opinion.replays);
  for (const part of [...result.attempts, ...opinions, ...replays, ...(result.findings ?? [])]) {
    if (part.task === undefined) continue;
    const [, end] = ownTask.exec(part.task) ?? [];
    if (end === undefined) throw new UsageError(`${JSON.stringify(part.task)} is not an attempt at ${original.id}.`);
    part.task = `${id}${end}`;
  }
  const lost = [...copies.values()].filter((moved) => moved === undefined).length;
  if (lost > 0) result.warnings.push(`Of its ${copies.size} files of evidence, ${lost} did not come with it.`);
  return { ...result, id, verdict: worstVerdict(result.criteria), report: `${run.dir}/reports/${id}.md` };
}
