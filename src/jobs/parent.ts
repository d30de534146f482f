import { type ProcessInfo, processInfo } from './process/processes.js';

/** Agents that may start a job: the name of their process, and the variables in which they name their session. */
const AGENTS = new Map([
  ['claude', ['CLAUDE_CODE_SESSION_ID', 'CLAUDE_SESSION_ID']],
  ['codex', ['QA_JOB_ID', 'CODEX_THREAD_ID']],
  ['cursor-agent', []],
  ['gemini', []],
  ['opencode', []],
]);

function ancestorsOf(pid: number): ProcessInfo[] {
  const info = pid > 1 ? processInfo(pid) : undefined;
  return info ? [info, ...ancestorsOf(info.parent)] : [];
}

/** The session of the agent that started this process. Variables are inherited, so the nearest agent decides. */
export function findParent(
  env: NodeJS.ProcessEnv = process.env,
  ancestors: Pick<ProcessInfo, 'name' | 'pid'>[] = ancestorsOf(process.ppid),
): string | undefined {
  const nearest = ancestors.find(({ name }) => AGENTS.has(name));
  const variables = nearest ? AGENTS.get(nearest.name)! : [...AGENTS.values()].flat();
  return variables.map((name) => env[name]).find(Boolean) ?? (nearest && `${nearest.name}:${nearest.pid}`);
}
