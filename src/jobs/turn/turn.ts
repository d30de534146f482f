import { writeFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { execArguments } from '../../codex/arguments.js';
import { type CodexEvent, isProgress, toEvent } from '../../codex/events.js';
import { takeSnapshots } from '../git/changes.js';
import { BackOff, GO_ON } from './back-off.js';
import { claimTurn } from './claim.js';
import { type CodexProcess, type Exit, startCodex } from '../process/codex-process.js';
import { concludeTurn, type TurnResult } from './conclude.js';
import { appendEvent, type Redact } from '../logs/event-log.js';
import { type BrowserAccess, invocationOf } from './invocation.js';
import type { Job } from '../job.js';
import { releaseLease } from '../store/lease.js';
import { closingOf, type TurnOutcome, outcomeOfError, outcomeOfExit, STOPPED } from './outcome.js';
import { REPORT } from '../report.js';
import { turnFile } from '../store/store.js';
import { saveJob } from '../store/save.js';
import { endTurnProcesses, noteTurnProcesses } from '../process/strays.js';
import { Tally } from './tally.js';
import { type TurnLimits, startWatchdog, stopRequested } from './watchdog.js';

/** A browser that lives for one turn, and knows the secrets of its login. */
export interface ServedBrowser extends BrowserAccess {
  redact: Redact;
  close(): Promise<void>;
}

export interface TurnOptions {
  /** Ends the turn as `stopped`. */
  signal?: AbortSignal;
  idleTimeoutMs?: number;
  timeoutMs?: number;
  browser?: BrowserAccess;
  /** In place of `browser` and `redact`. It is closed before the turn counts as ended. */
  serveBrowser?: () => Promise<ServedBrowser>;
  /** Variables to keep from Codex, beyond those that look secret. */
  withhold?: string[];
  /** Applied to all that the turn stores and returns. */
  redact?: Redact;
  /** A strict JSON Schema for the last message in place of the standard report, or `null` for free text. */
  outputSchema?: object | null;
  onEvent?: (event: CodexEvent) => void;
}

/**
 * Runs a job's next turn in this process, resuming its thread if it has one, and updates `job`. However the turn
 * ends, that is a result. It throws only if the turn cannot be claimed, as when another is running.
 */
export async function runTurn(job: Job, prompt: string, options: TurnOptions = {}): Promise<TurnResult> {
  const claimed = await claimTurn(job.shortId);
  const result = await superviseTurn(claimed, prompt, options);
  for (const key of Object.keys(job)) Reflect.deleteProperty(job, key);
  Object.assign(job, claimed);
  return result;
}

/** Runs a turn whose lease this process holds, and releases it. */
export async function superviseTurn(job: Job, prompt: string, options: TurnOptions): Promise<TurnResult> {
  const tally = new Tally();
  let served: ServedBrowser | undefined;
  const redact: Redact = (text) => {
    const token = (served ?? options.browser)?.token;
    const cleaned = token ? text.replaceAll(token, '[token]') : text;
    return (served?.redact ?? options.redact)?.(cleaned) ?? cleaned;
  };
  const play = async (): Promise<TurnOutcome> => {
    served = await options.serveBrowser?.();
    return drive(job, prompt, { ...options, browser: served ?? options.browser, redact }, tally);
  };
  try {
    const outcome = await play().catch(outcomeOfError);
    const endedAt = Date.now();
    // A browser that will not close does not change how the turn went.
    await served?.close().catch(() => {});
    return await concludeTurn(job, tally, { ...outcome, reason: redact(outcome.reason) }, endedAt);
  } finally {
    releaseLease(job.shortId);
  }
}

async function drive(
  job: Job,
  prompt: string,
  options: TurnOptions & { redact: Redact },
  tally: Tally,
): Promise<TurnOutcome> {
  const file = (kind: Parameters<typeof turnFile>[2]): string => turnFile(job.shortId, job.turns.length, kind);
  const turn = job.turns.at(-1)!;
  const coding = job.settings.profile === 'coding';
  const limits: TurnLimits = {
    idleTimeoutMs: options.idleTimeoutMs ?? job.settings.idleTimeoutMs,
    timeoutMs: options.timeoutMs ?? job.settings.timeoutMs,
    signal: options.signal,
    stopFile: file('stop'),
  };

  turn.wantsReport = coding && options.outputSchema === undefined;
  const schema = turn.wantsReport ? REPORT.outputSchema : options.outputSchema;
  if (schema) writeFileSync(file('schema'), JSON.stringify(schema));
  writeFileSync(file('prompt'), options.redact(prompt), { mode: 0o600 });
  const { binary, settings, env } = await invocationOf(job, options);
  if (coding) turn.before = await takeSnapshots(job);
  if (stopRequested(limits)) return STOPPED;
  job.state = 'running';
  saveJob(job);

  writeFileSync(file('jsonl'), '', { flag: 'a', mode: 0o600 });
  let interruption: TurnOutcome | undefined;
  const interrupted = new AbortController();
  const interrupt = (outcome: TurnOutcome): void => {
    // What Codex has already closed stands, and what it says on being interrupted does not count.
    interruption ??= closingOf(tally) ?? outcome;
    interrupted.abort();
    codex.end(!coding);
  };

  function onLine(line: string): void {
    const json = appendEvent(file('jsonl'), line, options.redact);
    if (json === undefined) return;
    const event = toEvent(json);
    tally.add(event);
    if (isProgress(event)) watchdog.progress();
    if (event.type === 'thread.started') keepThread(job, event.thread_id);
    // An MCP server that an override turned on runs by the start of the turn, and like a command has its own group.
    if (coding && (event.type === 'turn.started' || ('item' in event && event.item.type === 'command_execution')))
      codex.noteFamily();
    options.onEvent?.(event);
  }

  const launch = (input: string): CodexProcess =>
    startCodex({
      binary,
      args: execArguments(settings, { threadId: job.codexThreadID, schemaFile: schema ? file('schema') : undefined }),
      cwd: settings.cwd,
      env,
      input,
      runsCommands: coding,
      onProcesses: (processes) => noteTurnProcesses(job, processes),
      onLine(line) {
        try {
          onLine(line);
        } catch (error) {
          interrupt(outcomeOfError(error));
        }
      },
    });

  /** Keeps the turn open while it waits for the provider, so that it can still be stopped or time out. */
  async function pause(ms: number): Promise<void> {
    const message = `Trying again in ${Math.round(ms / 1000)} s (${tally.failure})`;
    tally.failure = undefined;
    onLine(JSON.stringify({ type: 'error', message }));
    await sleep(ms, undefined, { signal: interrupted.signal }).catch(() => {});
  }

  let codex = launch(prompt);
  const watchdog = startWatchdog(limits, tally, interrupt);
  const backOff = new BackOff();
  let exit: Exit;
  try {
    for (;;) {
      exit = await codex.exited;
      const ms = interruption ? undefined : backOff.next(tally);
      if (ms === undefined) break;
      await pause(ms);
      if (interruption) break;
      codex = launch(tally.worked ? GO_ON : prompt);
    }
  } finally {
    watchdog.stop();
  }

  if (exit.signal) await endTurnProcesses(job);
  const outcome = interruption ?? closingOf(tally) ?? outcomeOfExit(tally, exit);
  if (outcome.ending !== 'completed' && !outcome.fault) writeFileSync(file('stderr'), options.redact(exit.stderr));
  return outcome;
}

/** Asked to resume a thread that it does not know, Codex may start a new one without a word. */
function keepThread(job: Job, threadId: string): void {
  if (job.codexThreadID && job.codexThreadID !== threadId)
    throw new Error(`Codex started a new thread instead of resuming ${job.codexThreadID}`);
  job.codexThreadID = threadId;
  saveJob(job);
}
