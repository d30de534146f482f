import { appendFileSync } from 'node:fs';
import type { Job } from './job.js';
import { endFamily, type ProcessId } from './processes.js';
import { readIfThere, turnFile } from './store.js';

/** Lists a turn's processes, for whoever has to end them if the supervisor cannot. */
export function noteTurnProcesses(job: Job, processes: ProcessId[]): void {
  try {
    const lines = processes.map(({ pid, started }) => `${pid} ${started}\n`);
    appendFileSync(turnFile(job.shortId, job.turns.length, 'pids'), lines.join(''));
  } catch {
    // A full disk must not keep the processes from being ended. The event log reports it.
  }
}

/** Ends whatever is left of the processes of the job's latest turn. */
export async function endTurnProcesses(job: Job): Promise<void> {
  const listed = readIfThere(turnFile(job.shortId, job.turns.length, 'pids')) ?? '';
  const lines = [...listed.matchAll(/^(\d+) (.+)$/gm)];
  await endFamily(lines.map(([, pid, started = '']) => ({ pid: Number(pid), started })));
}
