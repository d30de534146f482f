import { existsSync } from 'node:fs';
import path from 'node:path';
import { sourceReader } from '../auth/secrets/read-source.js';
import { trackersSchema } from '../project/config/trackers.js';
import { loadProject } from '../project/load.js';
import type { Access } from '../project/tickets/sources/service.js';

const SECRET_SECONDS = 60;

/** GitHub's own variables are enough, so a job that only publishes needs no config. */
export async function trackerAccess(root: string): Promise<Access> {
  const config = existsSync(path.join(root, '.qa/config.yaml')) ? (await loadProject(root)).config : undefined;
  return {
    trackers: config?.trackers ?? trackersSchema.parse({}),
    insecureHosts: config?.insecureHosts ?? [],
    read: sourceReader(config?.timeouts.secret ?? SECRET_SECONDS),
    notice: (text) => console.error(text),
  };
}
