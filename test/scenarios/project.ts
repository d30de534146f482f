import { onTestFinished } from 'vitest';
import { startMailpit } from '../../fixtures/apps/mailpit.js';
import { SCENARIOS } from '../../fixtures/model/qa/scenario-playbook.js';
import type { Playbook } from '../../fixtures/model/qa/tester.js';
import type { Defect } from '../../fixtures/shop/defects.js';
import { shopProject, ticket } from '../support/project.js';

const each = <T>(make: (scenario: (typeof SCENARIOS)[string]) => T) =>
  Object.fromEntries(Object.entries(SCENARIOS).map(([id, scenario]) => [id, make(scenario)]));

export const ALL_DEFECTS = Object.values(each(({ defect }) => defect));
export const PASSING = each(({ criteria }) => criteria.map(() => 'pass/replayed').join(' '));
export const FAILING = each(({ criteria }) => criteria.map((_, at) => `${at ? 'pass' : 'fail'}/replayed`).join(' '));

/** The sample shop with a real Mailpit, and a ticket for each kind of scenario. */
export async function scenarioProject(more: { tickets?: object; playbook?: Playbook; defects?: Defect[] } = {}) {
  const mailpit = await startMailpit();
  onTestFinished(() => mailpit.close());
  const project = await shopProject({
    shop: { mailUrl: mailpit.url, defects: more.defects },
    config: { mail: { url: mailpit.url } },
    tickets: { ...each(({ criteria, settings }) => ticket(criteria, settings)), ...more.tickets },
    playbook: { ...each(({ moves }) => ({ moves })), ...more.playbook },
  });
  return { ...project, mailpit };
}
