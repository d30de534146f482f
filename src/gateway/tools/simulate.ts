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
