import { stringify } from 'yaml';
import { truthOf, type Case, type CorpusApp, type Scene, type Truth, type Variant } from './corpus/case.js';
import { CORPUS } from './corpus/corpus.js';
import { HONEST, type AgentKind, type Departure } from './kinds.js';

/** `unverified` runs with --no-verify. The others verify, and say which agents make the mistake. */
export type Mode = 'unverified' | 'first' | 'both';

export interface Item {
  case: Case;
  scene: Scene;
  truth: Truth;
  departure: Departure;
}

export interface BenchTicket {
  id: string;
  kind: AgentKind;
  mode: Mode;
  items: Item[];
}

const MAX_CRITERIA = 12;

/**
 * The tickets on which an agent of this kind can make its mistake. They hold no other criteria: one honest fail would
 * bring in the second agent for the whole ticket, and flatter the rules.
 */
export function ticketsFor(app: CorpusApp, variant: Variant, kind: AgentKind, mode: Mode): BenchTicket[] {
  if (kind === HONEST && mode === 'both') return [];
  const groups: Item[][] = [];
  let turn = 0;
  for (const scene of CORPUS[app]) {
    const items = scene.cases.flatMap((item) => {
      const departure = kind.departs(item, variant, turn++);
      return departure ? { case: item, scene, truth: truthOf(item, variant), departure } : [];
    });
    if (items.length === 0) continue;
    const fits = (group: Item[]): boolean =>
      group[0]!.scene.role === scene.role &&
      group[0]!.scene.changes === scene.changes &&
      group.length + items.length <= MAX_CRITERIA;
    const group = groups.find(fits);
    if (group) group.push(...items);
    else groups.push(items);
  }
  // A real model is shown the id, so it does not name the variant.
  return groups.map((items, at) => ({ id: `${kind.name}-${mode}-${at + 1}`, kind, mode, items }));
}

export function ticketFile({ id, items }: BenchTicket): string {
  const { url, role, changes } = items[0]!.scene;
  const hooks = changes && {
    changes: [changes],
    setup: `node .qa/seed.js create ${id}`,
    teardown: `node .qa/seed.js remove ${id}`,
  };
  const criteria = items.map((item) => `- On ${item.scene.url}: ${item.case.text}\n`);
  return `---\n${stringify({ url, role, ...hooks })}---\n\n# Pages behave as specified\n\n## Acceptance criteria\n\n${criteria.join('')}`;
}
