import { spawnSync } from 'node:child_process';
import { readdirSync, readFileSync } from 'node:fs';
import path from 'node:path';
import { orUndefined } from '../../or-undefined.js';

/** A pid with its start time, so that a later process with the same pid is never taken for it. */
export interface ProcessId {
  pid: number;
  started: string;
}

export interface ProcessInfo extends ProcessId {
  parent: number;
  group: number;
  name: string;
}

let bootId: string | undefined;

function fromProc(pid: number): ProcessInfo[] {
  bootId ??= readFileSync('/proc/sys/kernel/random/boot_id', 'utf8').slice(0, 8);
  const stat = orUndefined(() => readFileSync(`/proc/${pid}/stat`, 'utf8'));
  if (!stat) return [];
  const name = stat.slice(stat.indexOf('(') + 1, stat.lastIndexOf(')'));
  const fields = stat.slice(stat.lastIndexOf(')') + 2).split(' ');
  if (fields[0] === 'Z') return [];
  return [{ pid, name, parent: Number(fields[1]), group: Number(fields[2]), started: `${bootId}-${fields[19]}` }];
}

/** Asks `ps`, for systems without /proc. */
export function fromPs(pid?: number): ProcessInfo[] {
  const args = [...(pid ? ['-p', String(pid)] : ['-A']), '-o', 'pid=,ppid=,pgid=,state=,lstart=,comm='];
  const { stdout } = spawnSync('ps', args, { encoding: 'utf8', env: { ...process.env, LC_ALL: 'C', TZ: 'UTC' } });
  const rows = stdout.matchAll(/^ *(\d+) +(\d+) +(\d+) +[^Z ]\S* +(.{24}) +(.*)$/gm);
  return [...rows].map(([, id, parent, group, started = '', name = '']) => ({
    pid: Number(id),
    parent: Number(parent),
    group: Number(group),
    started,
    name: path.basename(name),
  }));
}

export function processInfo(pid: number): ProcessInfo | undefined {
  return (process.platform === 'linux' ? fromProc(pid) : fromPs(pid))[0];
}

export function allProcesses(): ProcessInfo[] {
  if (process.platform !== 'linux') return fromPs();
  return readdirSync('/proc').flatMap((name) => (/^\d+$/.test(name) ? fromProc(Number(name)) : []));
}

/** A process's arguments. Without /proc there are none. */
export function argumentsOf(pid: number): string[] {
  return orUndefined(() => readFileSync(`/proc/${pid}/cmdline`, 'utf8').split('\0')) ?? [];
}

export function isAlive({ pid, started }: ProcessId): boolean {
  return processInfo(pid)?.started === started;
}

/** Those of `roots` that still live, their descendants, and the members of any group that one of these leads. */
export function familyOf(roots: ProcessId[]): ProcessInfo[] {
  const all = allProcesses();
  const family = new Set(
    all.filter((one) => roots.some((root) => root.pid === one.pid && root.started === one.started)),
  );
  for (const member of family)
    for (const other of all) if (other.parent === member.pid || other.group === member.pid) family.add(other);
  return [...family];
}

/** Signals a pid, or a group as a negative one, that may have ended already. */
export function signal(pid: number, name: NodeJS.Signals): void {
  orUndefined(() => process.kill(pid, name));
}

/** Kills the families of `roots`, and waits until they are gone. */
export async function endFamily(roots: ProcessId[]): Promise<void> {
  const deadline = Date.now() + 5000;
  let family = roots.filter(isAlive);
  while (family.length > 0 && Date.now() < deadline) {
    family = familyOf(family);
    for (const { pid } of family) signal(pid, 'SIGKILL');
    await new Promise((resolve) => setTimeout(resolve, 10));
    family = family.filter(isAlive);
  }
}
