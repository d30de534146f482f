import { existsSync, readFileSync, realpathSync, statSync } from 'node:fs';
import path from 'node:path';
import { globSync } from 'tinyglobby';
import { UsageError } from '../../errors.js';
import type { Run } from '../../record/schema.js';
import { findRunFile, readRunFile } from '../../record/store.js';

/** Enough for `<download>/<artifact>/<project>/.qa/runs/<run>`. */
const DEPTH = 7;

/** A run, and where it lies now. */
export interface ShardRun {
  folder: string;
  run: Run;
}

/** The runs that the arguments name. A folder that is not a run's stands for the shards anywhere below it. */
export function findParts(root: string, places: string[]): ShardRun[] {
  return places.flatMap((place) => {
    const isFolder = statSync(place, { throwIfNoEntry: false })?.isDirectory();
    if (!isFolder || existsSync(path.join(place, 'run.json'))) return partAt(findRunFile(root, place));
    const files = globSync('**/run.json', { cwd: place, dot: true, deep: DEPTH, followSymbolicLinks: false });
    const parts = files.sort().map((file) => partAt(path.join(place, file)));
    const shards = parts.filter(({ run }) => run.shard);
    if (parts.length === 0) {
      throw new UsageError(`There is no run in or below ${place}.`, "Give the folders that hold the shards' run.json.");
    }
    return shards.length > 0 ? shards : parts;
  });
}

function partAt(file: string): ShardRun {
  return { folder: path.relative('.', path.dirname(file)) || '.', run: readRunFile(file) };
}

/** A file of a part. What is missing, is no plain file or is a link to somewhere else gives nothing. */
export function readFrom({ folder }: ShardRun, file: string): Buffer | undefined {
  const place = path.join(folder, file);
  if (!existsSync(place)) return undefined;
  const real = realpathSync(place);
  return real.startsWith(realpathSync(folder) + path.sep) && statSync(real).isFile() ? readFileSync(real) : undefined;
}
