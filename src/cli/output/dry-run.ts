import type { Plan } from '../../project/load.js';
import { usersOf } from '../../project/tickets/roles.js';
import { whyUnready } from '../../project/tickets/unready.js';
import { printable } from '../../report/words.js';
import { instructions, ticketPrompt } from '../../agents/prompts.js';
import { recordedShare } from '../../run/ticket/recordings.js';
import type { RunSettings } from '../../run/run-context.js';

/** Prints what a run would do and ask, and starts nothing. */
export async function showPlan(
  { project, tickets }: Plan,
  settings: RunSettings,
  concurrency: number,
  json: boolean,
): Promise<void> {
  const { root, config } = project;
  const planned = [];
  const ready = tickets.filter((one) => !whyUnready(one));
  for (const ticket of ready) {
    const recorded = settings.recordings !== 'ignore' && (await recordedShare(root, ticket)) === 'all';
    const { id, title, role, roles, changes, owns } = ticket;
    const variables = { today: '<date>', unique: '<suffix>' };
    const prompt = ticketPrompt(root, ticket, { variables, page: `<the snapshot of ${ticket.url ?? config.baseUrl}>` });
    planned.push({ id, title, role, roles, changes, owns, by: recorded ? 'recording' : 'agent', prompt });
  }
  const rolesOf = (list: { role?: string }[]): string[] => [...new Set(list.flatMap(({ role }) => role ?? []))];
  const plan = {
    baseUrl: config.baseUrl,
    model: config.agent.model,
    effort: config.agent.effort,
    concurrency,
    capture: [...new Set(ready.flatMap((ticket) => usersOf(ticket, config).flatMap(({ login }) => login ?? [])))],
    probe: settings.probe === 'agent' ? rolesOf(planned.filter(({ by }) => by === 'agent')) : [],
    instructions: instructions(root),
    tickets: planned,
  };
  if (json) return console.log(JSON.stringify(plan));

  const width = Math.max(...planned.map(({ id }) => id.length));
  const lines = [
    `App:      ${plan.baseUrl}`,
    `Capture:  ${plan.capture.join(', ') || 'nothing'}`,
    `Probe:    ${plan.probe.join(', ') || 'no agent'}`,
    `Agents:   ${plan.model}, effort ${plan.effort}, ${concurrency} at a time${settings.verify ? '' : ', not re-verified'}`,
    '',
    ...planned.map(
      ({ id, title, role, roles, changes, by }) =>
        `${id.padEnd(width)}  ${title} (${[by, roles?.join(' + ') ?? role, changes.length > 0 ? 'changes data' : 'read-only'].filter(Boolean).join(', ')})`,
    ),
    '',
    '──── Instructions, the same for every job ────',
    plan.instructions,
    ...planned.flatMap(({ id, prompt }) => [`──── Prompt for ${id} ────`, prompt]),
  ];
  console.log(printable(lines.join('\n')));
}
