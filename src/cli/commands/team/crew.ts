import { checkCodex, findCodex } from '../../../codex/binary.js';
import { loadProject, nearestRoot } from '../../../project/load.js';
import type { Crew } from '../../../team/crew.js';
import { jobSettings, type JobOptions } from '../agent/job-options.js';
import { inert } from '../agent/output.js';

export interface CrewOptions extends JobOptions {
  fresh?: boolean;
  effort: string;
}

export async function crewOf(options: CrewOptions, signal: AbortSignal): Promise<Crew> {
  const settings = jobSettings(options);
  await checkCodex(findCodex());
  // A team needs no project. Where there is one, its config names the variables that hold logins.
  const project = await loadProject(settings.cwd).catch(() => undefined);
  return {
    settings,
    templates: nearestRoot(settings.cwd) ?? settings.cwd,
    withhold: JSON.stringify(project?.config ?? {}).match(/(?<="env:)\w+/g) ?? [],
    signal,
    say: (line) => process.stderr.write(`${inert(line)}\n`),
  };
}
