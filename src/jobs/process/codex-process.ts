import { createInterface } from 'node:readline';
import { execa } from 'execa';
import { endFamily, familyOf, type ProcessId, processInfo, signal } from './processes.js';

/**
 * Becomes Codex, and leaves a subshell in its process group that blocks on a pipe from the supervisor. However the
 * supervisor dies, the pipe closes and the subshell kills the group, so no orphan goes on spending tokens.
 * A sandbox dies with Codex only once it is set up, so a Codex that runs commands is first frozen for a moment.
 */
function lifeline(runsCommands: boolean): string {
  const freeze = runsCommands ? 'kill -s STOP $$; sleep 2;' : '';
  return `(trap '' INT TERM; read -r _ <&3; ${freeze} kill -s KILL 0) >/dev/null 2>&1 & exec "$@" 3<&-`;
}

const GRACE_MS = 3000;
const STDERR_KEPT = 16_000;

export interface Launch {
  binary: string;
  args: string[];
  cwd: string;
  env: NodeJS.ProcessEnv;
  input: string;
  runsCommands: boolean;
  /** Told of each of its processes once. */
  onProcesses: (processes: ProcessId[]) => void;
  onLine: (line: string) => void;
}

export interface Exit {
  code: number | undefined;
  signal: string | undefined;
  stderr: string;
}

export interface CodexProcess {
  /** Resolves when Codex and all that it started are gone. */
  exited: Promise<Exit>;
  /** Notes the processes that Codex has now. Commands get their own session, and are hard to find once it is dead. */
  noteFamily(): void;
  /** Asks Codex to tidy up and go, or with `now` just kills it. */
  end(now: boolean): void;
}

export function startCodex({ binary, args, cwd, env, input, runsCommands, onProcesses, onLine }: Launch): CodexProcess {
  const child = execa('/bin/sh', ['-c', lifeline(runsCommands), 'codex', binary, ...args], {
    cwd,
    env,
    extendEnv: false,
    input,
    stdio: ['pipe', 'pipe', 'pipe', 'pipe'],
    detached: true,
    buffer: false,
    reject: false,
  });
  const known = new Map<number, ProcessId>();
  let running = child.pid !== undefined;
  let force: NodeJS.Timeout | undefined;
  let stderr = '';

  function note(processes: ProcessId[]): void {
    const fresh = processes.filter(({ pid, started }) => known.get(pid)?.started !== started);
    for (const { pid, started } of fresh) known.set(pid, { pid, started });
    onProcesses(fresh);
  }
  const noteFamily = (): void => note(familyOf([...known.values()]));
  const signalGroup = (name: NodeJS.Signals): void => {
    if (running) signal(-child.pid!, name);
  };

  const self = running ? processInfo(child.pid!) : undefined;
  if (self) note([self]);
  createInterface({ input: child.stdout }).on('line', onLine);
  child.stderr.setEncoding('utf8').on('data', (text: string) => (stderr = (stderr + text).slice(-STDERR_KEPT)));

  let swept = Promise.resolve();
  child.once('exit', () => {
    // The subshell keeps the group alive until now, so its number cannot have gone to another.
    signalGroup('SIGKILL');
    running = false;
    clearTimeout(force);
    swept = endFamily([...known.values()]);
    // A process that escaped with Codex's pipes must not hold the turn open.
    force = setTimeout(() => child.stdio.forEach((stream) => stream?.destroy()), GRACE_MS);
  });

  return {
    noteFamily,
    end(now) {
      if (!running || force) return;
      noteFamily();
      signalGroup(now ? 'SIGKILL' : 'SIGINT');
      force = setTimeout(() => signalGroup('SIGKILL'), GRACE_MS);
    },
    exited: child.then(async (result) => {
      clearTimeout(force);
      await swept;
      const spawnError = child.pid === undefined ? result.originalMessage : undefined;
      return { code: result.exitCode, signal: result.signal, stderr: spawnError ?? stderr };
    }),
  };
}
