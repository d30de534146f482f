import { createHash } from 'node:crypto';
import { mkdirSync, mkdtempSync, rmSync } from 'node:fs';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import pLimit from 'p-limit';
import { messageOf } from '../../src/errors.js';
import { isAlive, type ProcessInfo, signal } from '../../src/jobs/process/processes.js';
import { Family } from './family.js';
import { type Kill, ROOT, type Round, type Scenario, type Victim } from './round.js';

// A moment is a step, which is the time from one request to the model until the next, and a share of that step. So a
// seed means nearly the same on a slow machine, and the short step in which a result is saved gets its part of the kills.

const LOOK_MS = 40;
const MOST_MISSES = 20;

/** For each victim, how long it lived in each step of an undisturbed round. */
type Timeline = Map<Victim, Map<number, number>>;

export interface Finding {
  number: number;
  scenario: string;
  victim: string;
  moment: string;
  outcome: string;
  /** The promise that was broken. The round's folder is then kept. */
  problem?: string;
}

export interface Campaign {
  scenarios: Scenario[];
  seed: number;
  /** The numbers of the kills to make. The seed and its number decide all about a kill. */
  numbers: number[];
  lanes: number;
  onFinding?: (finding: Finding) => void;
}

/** Kills each victim of each scenario in turn. A victim that ends before its moment does not count, and gets another. */
export async function runCampaign({ scenarios, seed, numbers, lanes, onFinding }: Campaign): Promise<Finding[]> {
  const limit = pLimit(lanes);
  const timelines = await limit.map(scenarios, timelineOf);
  const targets = scenarios.flatMap((scenario, index) =>
    scenario.victims.map((victim) => ({ scenario, victim, steps: [...timelines[index]!.get(victim)!] })),
  );

  return limit.map(numbers, async (number) => {
    const { scenario, victim, steps } = targets[number % targets.length]!;
    for (let misses = 0; misses < MOST_MISSES; misses++) {
      const dice = createHash('sha256').update(`${seed} ${number} ${misses}`).digest();
      const [step, ms] = steps[dice.readUInt32BE(0) % steps.length]!;
      const share = dice.readUInt32BE(4) / 2 ** 32;
      const { killed, ...result } = await play(scenario, ambush(victim, step, share * ms, dice.readUInt32BE(8)));
      if (!killed && !result.problem) continue;
      const moment = `step ${step} at ${Math.round(share * 100)}%`;
      const finding = { number, scenario: scenario.name, victim: victim.name, moment, ...result };
      onFinding?.(finding);
      return finding;
    }
    throw new Error(`The ${victim.name} ended before its moment ${MOST_MISSES} times in a row.`);
  });
}

/** Is shown the round every few milliseconds, and gives the kill if it makes one. */
type Observer = (round: Round, processes: ProcessInfo[], family: Family) => Kill | undefined;

async function timelineOf(scenario: Scenario): Promise<Timeline> {
  const timeline: Timeline = new Map(scenario.victims.map((victim) => [victim, new Map()]));
  let last: number | undefined;
  const { problem } = await play(scenario, ({ command, model }, processes) => {
    const [step, now] = [model.requests.length, performance.now()];
    for (const [victim, steps] of timeline)
      if (victim.among(processes, command.pid!).length > 0)
        steps.set(step, (steps.get(step) ?? 0) + now - (last ?? now));
    last = now;
    return undefined;
  });
  if (problem) throw new Error(`The ${scenario.name} went wrong with no kill: ${problem}`);
  for (const [{ name }, steps] of timeline)
    if (steps.size === 0) throw new Error(`No ${name} was found among the processes of the ${scenario.name}.`);
  return timeline;
}

function ambush(victim: Victim, step: number, afterMs: number, pick: number): Observer {
  let since: number | undefined;
  return ({ command, model }, processes, family) => {
    const requests = model.requests.length;
    if (requests < step || victim.among(processes, command.pid!).length === 0) return undefined;
    since ??= performance.now();
    if (requests === step && performance.now() - since < afterMs) return undefined;
    const candidates = victim.among(family.living(), command.pid!);
    const chosen = candidates[pick % candidates.length];
    if (!chosen || !isAlive(chosen)) return undefined;
    if (victim.kill) victim.kill(chosen.pid);
    else signal(chosen.pid, 'SIGKILL');
    return { victim: victim.name, requests };
  };
}

async function play(
  scenario: Scenario,
  observe: Observer,
): Promise<{ killed: boolean; outcome: string; problem?: string }> {
  mkdirSync(path.join(ROOT, '.tmp'), { recursive: true });
  const dir = mkdtempSync(path.join(ROOT, '.tmp', 'faults-'));
  const family = new Family();
  const round = await scenario.start(dir, family);
  const abandon = (): void => void family.end();
  process.once('exit', abandon);
  let kill: Kill | undefined;
  let ended = false;
  void round.command.then(() => (ended = true));
  const requireNoneLeft = async (): Promise<void> => {
    const survivors = await family.survivors(dir);
    if (survivors.length > 0) throw new Error(`Processes were left: ${survivors.join(', ')}`);
  };
  try {
    for (let processes: ProcessInfo[] = [], looked = 0; !ended; await sleep(3)) {
      if (Date.now() - looked > LOOK_MS) [processes, looked] = [family.living(), Date.now()];
      kill ??= observe(round, processes, family);
    }
    // Before any other command runs, as that might tidy up.
    await requireNoneLeft();
    const outcome = await round.judge(kill);
    await requireNoneLeft();
    await round.close();
    rmSync(dir, { recursive: true, force: true });
    return { killed: kill !== undefined, outcome };
  } catch (error) {
    await family.end();
    await round.close().catch(() => {});
    return { killed: kill !== undefined, outcome: 'BROKEN', problem: `${messageOf(error)}\nIts files are in ${dir}` };
  } finally {
    process.off('exit', abandon);
  }
}
