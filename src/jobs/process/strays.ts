import { appendFileSync } from 'node:fs';
import { orUndefined } from '../../or-undefined.js';
import type { Job } from '../job.js';
import { allProcesses, argumentsOf, endFamily, type ProcessId } from './processes.js';
import { readIfThere, turnFile } from '../store/store.js';

/** Lists a turn's processes, for whoever has to end them if the supervisor cannot. */
export function noteTurnProcesses(job: Job, processes: ProcessId[]): void {
  const lines = processes.map(({ pid, started }) => `${pid} ${started}\n`);
  // A full disk must not keep the processes from being ended. The event log reports it.
  orUndefined(() => appendFileSync(turnFile(job.shortId, job.turns.length, 'pids'), lines.join('')));
}

/** Ends whatever is left of the processes of the job's latest turn. */
export async function endTurnProcesses(job: Job): Promise<void> {
  const listed = readIfThere(turnFile(job.shortId, job.turns.length, 'pids')) ?? '';
  const lines = [...listed.matchAll(/^(\d+) (.+)$/gm)];
  await endFamily(lines.map(([, pid, started = '']) => ({ pid: Number(pid), started })));
  if (job.settings.profile === 'coding') await endFamily(sandboxesOf(job));
}

/** A sandbox that was still being set up when Codex was killed lives on, and no event has told of it. */
function sandboxesOf({ shortId }: Job): ProcessId[] {
  return allProcesses().filter(({ pid }) => {
    const args = argumentsOf(pid);
    const at = args.indexOf('--permission-profile');
    return at !== -1 && args[at + 1]?.includes(`/jobs/${shortId}"`);
  });
}
