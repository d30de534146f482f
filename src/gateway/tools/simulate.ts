import { simulationSchema } from '../../proof/simulation/schema.js';
import { simulationOf } from '../../proof/simulation/simulation.js';
import { mapTexts } from '../../proof/text/variables.js';
import { act, takeStep } from '../act.js';
import type { ToolContext } from '../tool-context.js';
import { defineTool, type Tool } from '../tool.js';

export const simulateTool: Tool = defineTool({
  name: 'qa_simulate',
  description:
    'Until the next qa_case or a call with {}: move the browser\'s clock (now "+7d" or an ISO time), go offline, or make a fetch (request "GET /api/orders*") fail, with a status, or wait `delay` seconds. A write that it fails is never sent.',
  input: simulationSchema,
  handle: (context, input) =>
    act(context, { action: 'simulate', ...mapTexts(input, (text) => context.session.fill(text)) }),
});

/** Ends a simulation by a step of its own, so that it also ends in a replay, whichever cases that leaves out. */
export async function endSimulation(context: ToolContext): Promise<string> {
  if (!simulationOf(context.session).isOn) return '';
  if (context.session.dialog) throw new Error('Answer the open dialog first, with browser_handle_dialog.');
  await takeStep(context, { action: 'simulate' });
  return 'The simulation has ended.\n';
}

/** A check of another criterion begins another case, even where none is opened. It was aimed at the simulated page. */
export async function endSimulationBefore(context: ToolContext, criterion: number): Promise<void> {
  if (!simulationOf(context.session).isOn) return;
  const { entries } = context.evidence;
  const simulations = entries.map((entry) =>
    'step' in entry && entry.step.action === 'simulate' ? entry.step : undefined,
  );
  const ended = simulations.findLastIndex((step) => step && (step.now ?? step.offline ?? step.request) === undefined);
  const begun = simulations.findIndex((step, at) => step && at > ended);
  const owner = entries.slice(begun).find((entry) => 'check' in entry)?.check.criterion ?? criterion;
  if (owner === criterion) return;
  await endSimulation(context);
  throw new Error(
    `The simulation belonged to criterion ${owner} and has ended, so this check was not made. Simulate again if criterion ${criterion} needs it.`,
  );
}
