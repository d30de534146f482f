import { resolveEmulation } from '../browser/emulation.js';
import { replayableEntries, type Evidence } from '../gateway/evidence.js';
import { describeStep } from '../proof/describe.js';
import { isAbsence } from '../proof/kinds/catalog.js';
import type { Opinion } from '../record/schema.js';
import { attempt, type Played, type Scene } from './attempt.js';
import { driveCodex } from './codex-driver.js';
import { writeJournal, type Journal } from './journal-file.js';
import { agentOpinions, blockedOpinions } from './opinions.js';
import { ticketPrompt, type PromptParts } from './prompts.js';
import type { Fault, Trial } from './trial.js';

/** What one agent made of a ticket. */
export interface Testimony {
  task: string;
  opinions: Opinion[];
  journal: Journal;
}

type Ending = { evidence: Evidence } | { fault: Fault };

/** Has an agent test the ticket in a fresh thread and context. The second agent is told nothing of the first. */
export async function askAgent(
  trial: Trial,
  by: 'agent' | 'second',
  recorded?: PromptParts['recorded'],
): Promise<Testimony> {
  const { rig, ticket } = trial;
  trial.enter(by === 'agent' ? 'agent' : 'second agent');
  const emulation = resolveEmulation(emulationOf(trial));
  const result = await attempt(trial, { kind: by, name: () => trial.nextTask(), emulation }, (scene) =>
    work(trial, scene, by, recorded),
  );
  const { record } = result;
  const source = { task: record.task, by };
  const ending = 'fault' in result ? result : result.value;
  if ('fault' in ending) {
    record.fault ??= ending.fault;
    return {
      task: record.task,
      opinions: blockedOpinions(trial, source, ending.fault),
      journal: { emulation, entries: [] },
    };
  }

  const { evidence } = ending;
  const journal = { emulation, entries: rig.redactor.redactDeep(replayableEntries(evidence)) };
  record.journal = writeJournal(trial, record.task, journal);
  if (record.writes.length > 0 && !record.undone && !ticket.teardown) {
    trial.warn('It changed data, the agent does not say that it undid that, and the ticket has no teardown.');
  }
  return {
    task: record.task,
    opinions: agentOpinions(trial, source, evidence, evidence.conclusion?.claims ?? []),
    journal,
  };
}

/** A ticket's device replaces the config's viewport, which would otherwise outrank the device's own. */
export function emulationOf({ rig, ticket }: Trial): Journal['emulation'] {
  return { ...rig.project.config.browser, ...(ticket.browser.device && { viewport: undefined }), ...ticket.browser };
}

async function work(
  trial: Trial,
  scene: Scene,
  by: 'agent' | 'second',
  recorded: PromptParts['recorded'],
): Promise<Played<Ending>> {
  const { rig, ticket } = trial;
  const { root, config } = rig.project;
  const { guarded, stage, record, variables } = scene;
  const { role } = ticket;
  // Loaded here, so that a run of recordings never pays for Playwright MCP.
  const { Gateway } = await import('../gateway/gateway.js');
  const gateway = await Gateway.open({
    guarded,
    stage,
    redactor: rig.redactor,
    onCall: (tool) => rig.emit({ type: 'action', id: ticket.id, action: tool }),
    assignment: {
      criteria: ticket.criteria,
      variables,
      uploads: ticket.uploads,
      root,
      allowEvaluate: config.guard.evaluate,
      credential: ticket.testsLogin && role ? (which) => rig.logins.credential(role, which) : undefined,
      maxToolCalls: config.agent.maxToolCalls,
      timeouts: rig.timeouts,
    },
  });
  const { evidence } = gateway;
  try {
    const { text: page } = await gateway.call('browser_navigate', { url: ticket.url ?? config.baseUrl });
    const prompt = rig.redactor.redact(ticketPrompt(root, ticket, { variables, page, recorded }));
    const drive = (by === 'agent' && rig.settings.driver) || driveCodex;
    const effort = by === 'agent' ? config.agent.effort : config.agent.secondEffort;
    const ended = drive({ trial, gateway, prompt, effort, record, signal: scene.signal });
    trial.closing.push(
      ended.then(
        () => {},
        () => {},
      ),
    );
    // Once the verdicts are in, verifying them need not wait for the agent's closing words.
    const fault = await Promise.race([
      ended,
      new Promise<undefined>((resolve) => gateway.onConclusion(() => resolve(undefined))),
    ]);

    const { conclusion } = evidence;
    if (!conclusion) {
      const silence = { cause: 'no-verdict', message: 'The agent ended without a verdict.' } as const;
      if (!scene.signal.aborted && !gateway.exhausted.aborted)
        evidence.screenshots.push(...[await stage.screenshot()].filter((file) => file !== undefined));
      const voidedBy = fault?.cause === 'codex' ? fault : undefined;
      return { value: { fault: fault ?? silence }, passed: false, doubtful: true, voidedBy };
    }
    record.summary = rig.redactor.redact(conclusion.summary);
    record.undone = conclusion.undone;
    const passed = conclusion.claims.every((claim) => claim.verdict === 'pass' && !claim.ungrounded);
    const soft =
      conclusion.claims.some((claim) => claim.judged) || evidence.checks.some(({ check }) => isAbsence(check));
    return { value: { evidence }, passed, doubtful: !passed || soft };
  } finally {
    record.steps = evidence.entries.flatMap((entry) =>
      'step' in entry ? rig.redactor.redact(describeStep(entry.step)) : [],
    );
    record.screenshots = evidence.screenshots.map((file) => trial.relative(file));
    await gateway.close();
  }
}
