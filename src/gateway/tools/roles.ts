import { isDeepStrictEqual } from 'node:util';
import * as z from 'zod';
import { showPage, takeStep } from '../act.js';
import { defineTool, type Tool } from '../tool.js';
import { goTo } from './navigation.js';

export const switchRoleTool: Tool = defineTool({
  name: 'qa_switch_role',
  description: "Act from now on as another of the ticket's roles, in its own browser, at `url` or where you left it.",
  input: z.object({ role: z.string(), url: z.string().optional() }),
  async handle(context, { role, url }) {
    const { session, guarded } = context;
    const roles = session.host.users?.roles ?? [];
    if (!roles.includes(role)) throw new Error(`Refused: this ticket's roles are ${roles.join(', ')}.`);
    const step = { action: 'role', role } as const;
    const hadTurn =
      role === roles[0] || context.recorder.entries.some((one) => 'step' in one && isDeepStrictEqual(one.step, step));
    if (url !== undefined || !hadTurn) return goTo(context, url ?? guarded.site.baseUrl, step);
    await takeStep(context, step);
    return showPage(context);
  },
});
