import { readFileSync, statSync } from 'node:fs';
import path from 'node:path';
import { UsageError } from '../errors.js';
import { adoptResult, mapEvidence } from '../record/adopt.js';
import type { Run, TicketResult } from '../record/schema.js';
import type { ResultBundle } from './messages.js';

/** The evidence of one ticket. docs/scale.md states it. */
export const EVIDENCE_BYTES = 10_000_000;

/** Journals, which a re-check needs, then screenshots, then traces. */
const PRECEDENCE = ['.json', '.jpg', '.zip'];

/** A result with as much of its evidence, which lies in `dir`, as the limit allows. */
export function pack(root: string, dir: string, original: TicketResult): ResultBundle {
  const named = new Set<string>();
  mapEvidence(original, (file) => (named.add(file), file));
  const rank = (file: string): number => PRECEDENCE.indexOf(path.extname(file));
  const inner = (file: string): string => path.relative(dir, path.resolve(root, file));

  const files: ResultBundle['files'] = {};
  const tooLarge = new Set<string>();
  let room = EVIDENCE_BYTES;
  for (const file of [...named].sort((a, b) => rank(a) - rank(b))) {
    const size = statSync(path.resolve(root, file), { throwIfNoEntry: false })?.size;
    if (size === undefined) continue;
    if (size > room) {
      tooLarge.add(file);
      continue;
    }
    room -= size;
    files[inner(file)] = readFileSync(path.resolve(root, file), 'base64');
  }
  const result = mapEvidence(original, (file) => (tooLarge.has(file) ? undefined : file));
  if (tooLarge.size > 0) {
    const names = [...tooLarge].slice(0, 5).map(inner).join(', ') + (tooLarge.size > 5 ? ' and more' : '');
    result.warnings.push(`A worker sends ${EVIDENCE_BYTES / 1e6} MB of evidence a ticket, so it left out ${names}.`);
  }
  return { result, dir: path.relative(root, dir), files };
}

/** Puts a bundle's evidence into the run's folder, and gives its result. Nothing if that cannot be trusted. */
export function unpack(
  root: string,
  run: Pick<Run, 'dir'>,
  { result, dir, files }: ResultBundle,
  id?: string,
): TicketResult | undefined {
  let room = EVIDENCE_BYTES;
  const read = (file: string): Buffer | undefined => {
    const content = files[file] === undefined ? undefined : Buffer.from(files[file], 'base64');
    room -= content?.length ?? 0;
    return room >= 0 ? content : undefined;
  };
  try {
    return adoptResult(root, run, result, { dir, read }, id);
  } catch (error) {
    if (error instanceof UsageError) return undefined;
    throw error;
  }
}
