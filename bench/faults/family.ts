import { readlinkSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { allProcesses, endFamily, familyOf, type ProcessInfo, processInfo } from '../../src/jobs/process/processes.js';

const PATIENCE_MS = 60_000;

/** The commands that a test started and all their descendants, also once those have lost their parents. */
export class Family {
  private members: ProcessInfo[] = [];

  adopt(pid: number | undefined): void {
    const info = pid === undefined ? undefined : processInfo(pid);
    if (info) this.members.push(info);
  }

  /** Looks again, and gives those that live. A child is only found while its parent does, so call it often. */
  living(): ProcessInfo[] {
    return (this.members = familyOf(this.members));
  }

  /** Waits for all to end by themselves, and names those that do not. `dir` betrays one that was never seen. */
  async survivors(dir: string): Promise<string[]> {
    for (const deadline = Date.now() + PATIENCE_MS; ; await sleep(40)) {
      const known = this.living();
      const left = known.length > 0 ? known : allProcesses().filter(({ pid }) => folderOf(pid).startsWith(`${dir}/`));
      if (left.length === 0 || Date.now() > deadline) return left.map(({ name, pid }) => `${name} (${pid})`);
    }
  }

  end(): Promise<void> {
    return endFamily(this.members);
  }
}

function folderOf(pid: number): string {
  try {
    return `${readlinkSync(`/proc/${pid}/cwd`)}/`;
  } catch {
    return '';
  }
}

export function codexAmong(processes: ProcessInfo[]): ProcessInfo[] {
  return topmost(processes, ({ name }) => name === 'codex');
}

/** The browser's main process, and not one of its helpers. */
export function chromiumAmong(processes: ProcessInfo[]): ProcessInfo[] {
  return topmost(processes, ({ name }) => /chrom|headless/i.test(name) && !name.includes('crashpad'));
}

function topmost(processes: ProcessInfo[], fits: (one: ProcessInfo) => boolean): ProcessInfo[] {
  const byPid = new Map(processes.map((one) => [one.pid, one]));
  const isBelow = (one: ProcessInfo): boolean => {
    const parent = byPid.get(one.parent);
    return parent !== undefined && (fits(parent) || isBelow(parent));
  };
  return processes.filter((one) => fits(one) && !isBelow(one));
}
