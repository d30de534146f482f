import path from 'node:path';
import type { Measurement } from '../git/changes.js';
import type { Commit, Job, Mismatches } from '../job.js';
import type { Report } from '../report.js';

/** Compares a report with git, both ways. It may repeat an earlier turn's work, but must name all of this turn's. */
export function checkClaims(job: Job, report: Report, measured: Measurement): Mismatches {
  const bases = [job.cwd, ...job.turns.at(-1)!.before.map(({ root }) => root)];
  const everChanged = new Set(job.turns.flatMap((turn) => turn.files ?? []));
  const resolve = (claim: string): string | undefined =>
    bases.map((base) => path.resolve(base, claim)).find((file) => everChanged.has(file));
  const claimed = new Set(report.filesChanged.map(resolve));
  const names = (claim: Commit, made: Commit): boolean =>
    claim.sha.length >= 4 && made.sha.startsWith(claim.sha.toLowerCase());

  return {
    filesNotChanged: report.filesChanged.filter((claim) => !resolve(claim)),
    filesNotReported: measured.turn
      .filter((change) => !claimed.has(change.path))
      .map((change) => path.relative(job.cwd, change.path)),
    commitsNotMade: report.commits
      .filter((claim) => !job.commits.some((made) => names(claim, made)))
      .map(({ sha }) => sha),
    commitsNotReported: measured.commits
      .filter((made) => !report.commits.some((claim) => names(claim, made)))
      .map(({ sha }) => sha),
  };
}
