import { everyNode, nodesOf } from '../../session/snapshot.js';
import { hasWords } from '../../text/words.js';
import { type AnyCheck, type Kind, Malformed, quoted, Unsure } from '../kind.js';
import { locatorOf } from '../../locators/locate.js';

const CONTROLS =
  /^(button|link|textbox|searchbox|combobox|listbox|checkbox|radio|switch|slider|spinbutton|tab|option|menuitem\w*)$/;
const MOST_LISTED = 25;

function namesWanted({ expected = [] }: AnyCheck): string[] {
  const names = [expected].flat().filter((name) => name.trim());
  if (names.length === 0) throw new Malformed('expected must list the names that the control may have.');
  return names;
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
    const controls = nodes.filter(({ role }) => CONTROLS.test(role));
    const nameOf = ({ name, placeholder, text }: (typeof nodes)[number]): string => name ?? placeholder ?? text ?? '';
    const match = controls.find((one) =>
      namesWanted(check).some((name) => hasWords(nameOf(one), name, { anyCase: true })),
    );
    if (match) return { matches: true, found: `${match.role} ${quoted(session, nameOf(match), 80)}` };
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
      found: `only ${[...listed, ...rest.filter(Boolean)].join(', ') || 'no control'}`,
      advice: nameless > 0 ? 'Before you call the feature missing, look at the controls that have no name.' : undefined,
    };
  },
};
