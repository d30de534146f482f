import type { Call } from '../../fixtures/model/agent.js';
import type { Move, Plan } from '../../fixtures/model/qa/tester.js';
import type { Script } from '../../fixtures/model/server.js';

/** What the recipe tells the agent of one ticket. */
export interface StockTask {
  plan: Plan;
  url: string;
  variables: Record<string, string>;
  /** Where its screenshots go. */
  dir: string;
}

const MEASURE = `(element) => ({ box: element.getBoundingClientRect(), color: getComputedStyle(element).color })`;
/** With a stock server an action's reply only links to a file, so the agent asks for the page in the same script. */
const LOOK: Call = ['browser_snapshot'];

/** The cheapest way to see what a check is about. Most are read off the snapshot, at no cost. */
function callsForCheck({ kind, target, other }: Record<string, unknown>): Call[] {
  if (kind === 'request') return [['browser_network_requests', { static: false }]];
  if (kind === 'console') return [['browser_console_messages', { level: 'error' }]];
  if (kind !== 'style' && kind !== 'aligned') return [];
  return [target, other].filter(Boolean).map((one) => ['browser_evaluate', { target: one, function: MEASURE }]);
}

/**
 * Takes the same steps as the product's scripted tester, with stock Playwright MCP. It batches as that does, stopping
 * only when it needs a ref after an action, and saves one screenshot for each criterion.
 */
export function stockScript(tasks: Map<string, StockTask>): Script {
  return async (agent) => {
    const id = /^Ticket (\S+):/m.exec(agent.prompt)?.[1] ?? '';
    const { plan, url, variables, dir } = tasks.get(id)!;
    const fill = (text: string): string => text.replace(/\{\{(\w+)\}\}/g, (_, name: string) => variables[name] ?? '');
    const wanted: string[] = [];
    let [seen, page] = ['', ''];
    let batch: Call[] = [];
    let hasActed = false;
    let hasLooked = true;

    const look = (): void => {
      if (!hasLooked) batch.push(LOOK);
      hasLooked = true;
    };
    async function send(): Promise<void> {
      look();
      for (const [index, reply] of (await agent.batch(batch)).entries()) {
        if (reply.isError) throw new Error(`${id}: ${batch[index]?.[0]} failed: ${reply.text}`);
        seen += reply.text;
        if (batch[index] === LOOK) page = reply.text;
      }
      [batch, hasActed] = [[], false];
    }
    function resolve(value: unknown): unknown {
      if (!(value instanceof RegExp)) return typeof value === 'string' ? fill(value) : value;
      return /\[ref=(\w+)\]/.exec(page.split('\n').find((line) => value.test(line)) ?? '')?.[1] ?? value.source;
    }

    const moves: Move[] = [['browser_navigate', { url }], ...plan.moves];
    for (const [index, [tool, given = {}]] of moves.entries()) {
      if (hasActed && Object.values(given).some((value) => value instanceof RegExp)) await send();
      const args = Object.fromEntries(Object.entries(given).map(([name, value]) => [name, resolve(value)]));
      if (tool === 'qa_check') {
        look();
        batch.push(...callsForCheck(args));
        if (args.kind === 'text' && !args.not) wanted.push(String(args.expected));
        if (moves[index + 1]?.[1]?.criterion !== args.criterion)
          batch.push(['browser_take_screenshot', { type: 'jpeg', filename: `${dir}/${index}.jpeg` }]);
      } else {
        batch.push([tool, tool === 'browser_navigate' ? { url: new URL(String(args.url), url).href } : args]);
        [hasActed, hasLooked] = [true, false];
      }
    }
    await send();
    const missing = (): string[] => wanted.filter((text) => !seen.includes(text));
    // On a busy machine its last look may come before the page's answer.
    if (missing().length > 0) {
      [batch, hasLooked] = [missing().map((text) => ['browser_wait_for', { text }]), false];
      await send();
    }
    if (missing().length > 0) throw new Error(`${id}: the stock agent never saw ${missing().join(', ')}.`);
    await agent.say({ ticket: id, verdict: plan.blocked ? 'blocked' : 'pass' });
  };
}
