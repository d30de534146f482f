import { serve } from '../support/browser.js';
import { useAgent } from './agent.js';

export const PAGE = '<meta charset=utf-8><h1>Library</h1><a href=/help>Help</a><ul><li>One book<li>Two books</ul>';

/** Has an agent send one case about a small page, to which `html` is added. */
export function useOneCase() {
  const { agentAt, again, redactor } = useAgent();
  async function tryCase(html: string, steps: unknown[], checkMs = 300, unchanged = false) {
    const agent = await agentAt((await serve({ '/': PAGE + html, '/next': `${PAGE}<p>Dune` })).url, { checkMs });
    const sent = { criterion: 1, title: 'Try', unchanged, steps: [['navigate', '/'], ...steps] };
    return { ...agent, reply: await agent.call('qa_case', sent) };
  }
  return { tryCase, agentAt, again, redactor };
}
