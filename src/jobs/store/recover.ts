import { existsSync, statSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { toEvent } from '../../codex/events.js';
import { DISK_FULL } from '../../codex/faults.js';
import { codeOf } from '../../errors.js';
import { concludeTurn } from '../turn/conclude.js';
import { isActive, type Job } from '../job.js';
import { leaseHolder, releaseLease, takeLease } from './lease.js';
import { readTurnEvents } from '../logs/event-log.js';
import { closingOf, type TurnOutcome, STOPPED } from '../turn/outcome.js';
import { readSaved, turnFile } from './store.js';
import { endTurnProcesses } from '../process/strays.js';
import { Tally } from '../turn/tally.js';

const DIED: TurnOutcome = { ending: 'crashed', reason: 'supervisor died' };

/** Concludes the turn of a supervisor that died, from its events: a turn that Codex had finished keeps its result. */
export async function recoverJob(id: string): Promise<Job> {
  try {
    while (!takeLease(id, { brief: true })) {
      const holder = leaseHolder(id);
      if (holder && !holder.brief) return readSaved(id);
      await sleep(20);
    }
  } catch (error) {
    // With no room even for the lease, nobody else can take it either.
    if (codeOf(error) !== 'ENOSPC') throw error;
  }
  try {
    const job = readSaved(id);
    if (isActive(job)) await concludeOrphan(job);
    return job;
  } finally {
    releaseLease(id);
  }
}

async function concludeOrphan(job: Job): Promise<void> {
  await endTurnProcesses(job);
  const file = (kind: 'jsonl' | 'stop' | 'full'): string => turnFile(job.shortId, job.turns.length, kind);
  const tally = new Tally();
  for (const event of readTurnEvents(job.shortId, job.turns.length).events) tally.add(toEvent(event));
  job.codexThreadID ??= tally.threadId;

  const lastSign = statSync(file('jsonl'), { throwIfNoEntry: false })?.mtimeMs ?? Date.parse(job.updatedAt);
  const full: TurnOutcome = { ending: 'failed', reason: 'the disk is full', fault: DISK_FULL };
  const cause = existsSync(file('stop')) ? STOPPED : existsSync(file('full')) ? full : DIED;
  await concludeTurn(job, tally, closingOf(tally) ?? cause, lastSign);
}
