import { EnvironmentError } from '../errors.js';
import type { Config } from '../project/config-schema.js';
import type { Ticket } from '../project/ticket.js';
import type { CriterionResult, TicketResult } from '../record/schema.js';
import { askAgent } from './agent-attempt.js';
import { criteriaOf, resultOf } from './result.js';
import type { Rig } from './rig.js';
import { Trial } from './trial.js';

export function probeTicket(config: Config, role: string | undefined): Ticket {
  const signedIn = role === undefined ? undefined : config.roles[role]?.signedIn;
  const criterion = !signedIn
    ? "The page shows the app's own content, not an error."
    : signedIn.text === undefined
      ? `The element that the selector \`${signedIn.selector}\` finds is visible.`
      : `The page shows "${signedIn.text}".`;
  return {
    id: role ? `probe-${role}` : 'probe',
    title: role ? `The login of ${role} works` : 'The app answers',
    description: 'This is the probe that comes before the tickets. Make one check on the open page, and finish.',
    criteria: [criterion],
    file: '.qa/config.yaml',
    line: 1,
    role,
    url: signedIn?.url,
    tags: [],
    changes: [],
    owns: [],
    testsLogin: false,
    uploads: [],
    browser: {},
  };
}

/** Probes each role at most once, however many tickets wait for it. */
export class Probes {
  private readonly started = new Map<string | undefined, Promise<void>>();

  constructor(
    private readonly rig: Rig,
    private readonly onResult: (result: TicketResult) => void,
  ) {}

  /** Resolves once the role's probe has passed, and throws an EnvironmentError if it has not. */
  passed(role: string | undefined, how: 'agent' | 'quick' = role ? this.rig.settings.probe : 'quick'): Promise<void> {
    const probing = this.started.get(role) ?? this.probe(role, how);
    this.started.set(role, probing);
    return probing;
  }

  private async probe(role: string | undefined, how: 'agent' | 'quick'): Promise<void> {
    const { rig } = this;
    const trial = new Trial(rig, probeTicket(rig.project.config, role));
    try {
      // Either way the product's own signedIn check comes first.
      await rig.signIn(role);
      const criteria =
        how === 'quick' ? confirmed(trial) : criteriaOf(trial, undefined, [(await askAgent(trial, 'agent')).opinions]);
      await Promise.all(trial.closing);
      const result = resultOf(trial, undefined, criteria, 'none');
      this.onResult(result);
      rig.emit({ type: 'done', id: result.id, result, probe: true });
      if (result.verdict === 'pass') return;
      const [{ reason, opinions } = { reason: '', opinions: [] }] = criteria;
      const why = result.verdict === 'fail' ? `${reason} ${opinions[0]?.note ?? ''}` : reason;
      throw new EnvironmentError(
        `The probe ${role ? `of the role "${role}"` : 'of the app'} did not pass (${result.verdict}). ${why}`.trim(),
        `Its report is ${result.report}. \`qa doctor\` checks the browser, Codex and the app.`,
      );
    } catch (error) {
      rig.halt(error);
      await Promise.all(trial.closing);
      rig.emit({ type: 'done', id: trial.ticket.id, probe: true });
      throw error;
    }
  }
}

function confirmed({ rig, ticket }: Trial): CriterionResult[] {
  const { config } = rig.project;
  const text = ticket.role ? (ticket.criteria[0] ?? '') : `${config.baseUrl} answers.`;
  const reason = 'The product checked this itself, with no model.';
  return [
    {
      text: rig.redactor.redact(text),
      verdict: 'pass',
      proof: 'checked',
      reason,
      flaky: false,
      surprises: [],
      opinions: [],
      decisions: [],
      rechecks: [],
    },
  ];
}
