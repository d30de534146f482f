import { readdirSync, readFileSync } from 'node:fs';

const SAMPLE_MS = 200;

function readProc(file: string): string {
  try {
    return readFileSync(`/proc/${file}`, 'utf8');
  } catch {
    return ''; // The process has ended.
  }
}

function descendantsOf(root: number): number[] {
  const children = new Map<number, number[]>();
  for (const pid of readdirSync('/proc').map(Number).filter(Boolean)) {
    const parent = Number(/\) \S (\d+)/.exec(readProc(`${pid}/stat`))?.[1]);
    children.set(parent, [...(children.get(parent) ?? []), pid]);
  }
  const below = (pid: number): number[] => (children.get(pid) ?? []).flatMap((child) => [child, ...below(child)]);
  return below(root);
}

function megabytesOf(pid: number): number {
  return Number(/^Pss:\s+(\d+)/m.exec(readProc(`${pid}/smaps_rollup`))?.[1] ?? 0) / 1024;
}

export interface Cost {
  seconds: number;
  /** The peak PSS of every process that the work started. Zero unless it was asked for, as sampling takes time. */
  megabytes: number;
}

export async function costOf(work: () => Promise<unknown>, { memory = false } = {}): Promise<Cost> {
  const bystanders = new Set(memory ? descendantsOf(process.pid) : []);
  let megabytes = 0;
  const sample = (): void => {
    const started = descendantsOf(process.pid).filter((pid) => !bystanders.has(pid));
    megabytes = Math.max(
      megabytes,
      started.map(megabytesOf).reduce((sum, each) => sum + each, 0),
    );
  };
  const timer = memory ? setInterval(sample, SAMPLE_MS) : undefined;
  const start = performance.now();
  try {
    await work();
  } finally {
    clearInterval(timer);
  }
  return { seconds: (performance.now() - start) / 1000, megabytes };
}
