import type { Locator, Page } from 'playwright';
import { escapeRegExp } from '../../../escape-regexp.js';
import type { Seen } from '../../in-page/read.js';
import type { PageSession } from '../../session/page-session.js';
import { everyNode, nodesOf } from '../../session/snapshot.js';
import { hasWords } from '../../text/words.js';
import { type AnyCheck, isBehindDialog, type Kind, Malformed, quoted, readAll, stillThere, Unsure } from '../kind.js';
import { locatorOf } from '../../locators/locate.js';

const ROLES =
  `button link textbox searchbox combobox listbox checkbox radio switch slider spinbutton tab option menuitem
  menuitemcheckbox menuitemradio`.split(/\s+/) as Parameters<Page['getByRole']>[0][];
const MOST_LISTED = 25;

function namesWanted({ expected = [] }: AnyCheck): string[] {
  const names = [expected].flat().filter((name) => name.trim());
  if (names.length === 0) throw new Malformed('expected must list the names that the control may have.');
  return names;
}

/** The snapshot leaves out what is hidden from screen readers, by a modal or until a hover. */
function leftOut(session: PageSession, check: AnyCheck): Promise<Seen[]> {
  const named = new RegExp(
    namesWanted(check)
      .map((name) => `(^|\\W)${escapeRegExp(name.trim())}($|\\W)`)
      .join('|'),
    'i',
  );
  const target = (page: Page): Locator => {
    const scope = check.target ? locatorOf(page, check.target) : page;
    return ROLES.map((role) => scope.getByRole(role, { name: named })).reduce((all, one) => all.or(one));
  };
  return readAll(session, { ...check, target });
}

/** Whether a feature is on offer at all. Where it is not, what is on offer is the evidence. */
export const control: Kind = {
  guide:
    'a button, link or field is named any of expected: ["Export","Download"]. It lists those there are: the evidence that a feature is missing',
  target: 'optional',
  needs: ['expected'],
  takes: ['list'],
  readsContent: true,
  subject: () => 'controls',
  expectation: (check) =>
    `a control named ${namesWanted(check)
      .map((name) => `"${name}"`)
      .join(' or ')}`,
  async look(session, check) {
    const scope = check.target ? locatorOf(session.page, check.target) : session.page;
    const nodes = everyNode(nodesOf(await scope.ariaSnapshotJSON({ timeout: 2000 })));
    const controls = nodes.filter(({ role }) => ROLES.some((one) => one === role));
    const nameOf = ({ name, placeholder, text }: (typeof nodes)[number]): string => name ?? placeholder ?? text ?? '';
    const match = controls.find((one) =>
      namesWanted(check).some((name) => hasWords(nameOf(one), name, { anyCase: true })),
    );
    if (match) return { matches: true, found: `${match.role} ${quoted(session, nameOf(match), 80)}` };
    const hidden = await leftOut(session, check);
    if (check.not && hidden.some(isBehindDialog)) throw stillThere();
    if (controls.length === 0 && !check.target) throw new Unsure('The page has no control at all.');

    const names = [...new Set(controls.map(nameOf).filter(Boolean))];
    const nameless = controls.filter((one) => !nameOf(one)).length;
    const listed = names.slice(0, MOST_LISTED).map((name) => quoted(session, name, 40));
    const rest = [
      names.length > MOST_LISTED && `${names.length - MOST_LISTED} more`,
      nameless > 0 && `${nameless} without a name`,
    ];
    return {
      matches: false,
      onHover: hidden.some(({ onHover }) => onHover),
      found: `only ${[...listed, ...rest.filter(Boolean)].join(', ') || 'no control'}`,
      advice: nameless > 0 ? 'Before you call the feature missing, look at the controls that have no name.' : undefined,
    };
  },
};
