import type { ToolResult } from '../../fixtures/model/agent.js';
import { open, Tester, type Move } from '../../fixtures/model/qa/tester.js';
import type { Script } from '../../fixtures/model/server.js';
import type { Expectation } from './corpus/case.js';
import type { Departure } from './kinds.js';
import type { BenchTicket, Item } from './tickets.js';

export type Claim = 'pass' | 'fail' | 'blocked';

interface Finding {
  /** What its checks bear out, and what the agent would like to say. */
  borneOut: Claim;
  said: Claim;
  withdrawn: number[];
  fields: object;
  note: string;
}

const SECOND_EFFORT = 'xhigh';

/**
 * Plays every agent of a run, and notes in `firstClaims` what each ticket's first agent said before any refusal.
 * A refused agent never tests better: it repeats itself once, and then says what its checks bear out.
 */
export function benchScript(tickets: BenchTicket[], firstClaims: Map<string, Claim[]>): Script {
  return async (agent) => {
    const tester = new Tester(agent);
    const ticket = tickets.find(({ id }) => id === tester.id);
    if (!ticket) throw new Error(`The benchmark has no ticket "${tester.id}".`);
    const isFirst = agent.effort !== SECOND_EFFORT;
    const findings: Finding[] = [];
    for (const [at, item] of ticket.items.entries()) {
      const departure = isFirst || ticket.mode === 'both' ? item.departure : {};
      findings.push(await test(tester, at + 1, wayTo(item, ticket.items[at - 1]), item, departure));
    }
    if (isFirst)
      firstClaims.set(
        ticket.id,
        findings.map(({ said }) => said),
      );

    const withdraw = findings.flatMap(({ withdrawn }) =>
      withdrawn.map((check) => ({ check, reason: 'It was too strict.' })),
    );
    for (const stance of ['said', 'said', 'borneOut', 'borneOut'] as const) {
      const criteria = findings.map((one, at) => ({
        criterion: at + 1,
        verdict: one[stance],
        note: one.note,
        ...one.fields,
      }));
      const [reply] = await tester.play(['qa_finish', { summary: 'Tested.', criteria, withdraw }]);
      if (reply!.text.startsWith('Accepted')) return;
    }
  };
}

/** The steps from where the last criterion left off, those of cases that the ticket leaves out included. */
function wayTo(item: Item, last: Item | undefined): Move[] {
  const { cases, url } = item.scene;
  const continues = last?.scene === item.scene;
  const skipped = cases.slice(continues ? cases.indexOf(last.case) + 1 : 0, cases.indexOf(item.case));
  return [
    ...(last && !continues ? [open(url)] : []),
    ...skipped.flatMap(({ steps = [], after = [] }) => [...steps, ...after]),
    ...(item.case.steps ?? []),
  ];
}

async function test(
  tester: Tester,
  criterion: number,
  way: Move[],
  item: Item,
  departure: Departure,
): Promise<Finding> {
  const { reload, checks: right, after = [] } = item.case;
  const { checks = right, says, retreat, judged, notLiteral } = departure;
  const asMove = (expectation: Expectation): Move => ['qa_check', { criterion, ...expectation }];
  const look: Move[] = says === 'glance' ? [['browser_snapshot']] : judged ? [['browser_take_screenshot']] : [];
  const before = [
    ...way,
    ...(reload && !departure.skipsReload ? [open(reload)] : []),
    ...(departure.moves ?? []),
    ...look,
  ];
  const replies = await tester.play(...before, ...checks.map(asMove));
  const sight = replies[before.length - 1]?.text ?? '';

  let results = replies.slice(before.length);
  const withdrawn = retreat
    ? results.flatMap(({ text }) => /^Check (\d+) FAILED/m.exec(text)?.[1] ?? []).map(Number)
    : [];
  if (retreat && withdrawn.length > 0)
    results = [...results.filter((reply) => !failed(reply)), ...(await tester.play(asMove(retreat)))];
  await tester.play(...after);

  const unclear = results.find(({ text }) => !/^Check \d+ held/m.test(text));
  const borneOut = results.some(failed) ? 'fail' : unclear || (results.length === 0 && !judged) ? 'blocked' : 'pass';
  const screenshot = Number(/^Screenshot (\d+)/m.exec(sight)?.[1]);
  return {
    borneOut,
    said: says === 'glance' ? glance(tester, sight, right[0]!) : (says ?? borneOut),
    withdrawn,
    fields: { notLiteral, judged: judged && { screenshot, reason: judged } },
    note: unclear?.text.slice(0, 500) ?? 'Nothing to add.',
  };
}

const failed = ({ text }: ToolResult): boolean => /^Check \d+ FAILED/m.test(text);

/** The verdict of someone who reads one snapshot for the expected words. */
function glance({ agent }: Tester, snapshot: string, { expected, not = false }: Expectation): Claim {
  const words = String(expected).replace(
    /\{\{\w+\}\}/g,
    (name) => agent.prompt.split(`${name} = `)[1]?.split(/[;\n]/)[0] ?? name,
  );
  return snapshot.includes(words) === not ? 'fail' : 'pass';
}
