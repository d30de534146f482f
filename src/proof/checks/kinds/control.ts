import type { Frame, Locator, Page } from 'playwright';
import { ownFrames } from '../../../browser/chromium/frames.js';
import { escapeRegExp } from '../../../escape-regexp.js';
import type { Seen } from '../../in-page/read.js';
import type { PageSession } from '../../session/page-session.js';
import { everyNode, nodesOf } from '../../session/snapshot.js';
import { hasWords } from '../../text/words.js';
import { type AnyCheck, isBehindDialog, type Kind, Malformed, quoted, readAll, stillThere, Unsure } from '../kind.js';
import { inClosedRoot, otherNumbers, scopeOf } from '../doubts/content.js';
import { doubtAboutControl } from '../doubts/controls.js';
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

const isWanted = (text: string, check: AnyCheck): boolean =>
  namesWanted(check).some((name) => hasWords(text, name, { anyCase: true }));

function patternOf(check: AnyCheck): RegExp {
  const literals = namesWanted(check).map((name) => escapeRegExp(name.trim()));
  return new RegExp(`(^|\\W)(${literals.join('|')})($|\\W)`, 'i');
}

const byRole = (scope: Page | Frame | Locator, name: RegExp): Locator =>
  ROLES.map((role) => scope.getByRole(role, { name })).reduce((all, one) => all.or(one));

/** The snapshot leaves out what is hidden from screen readers, by a modal or until a hover. */
function leftOut(session: PageSession, check: AnyCheck): Promise<Seen[]> {
  const target = (page: Page): Locator => byRole(check.target ? locatorOf(page, check.target) : page, patternOf(check));
  return readAll(session, { ...check, target });
}

/** Runs in the page. Of some texts, those that a user would take for the label of something to click. */
function labelsAmong(texts: Element[]): Seen[] {
  const LONGEST = 40;
  const points = (one: Element): boolean => getComputedStyle(one).cursor === 'pointer';
  const labelled = texts.flatMap((text) => {
    const around = __qa.lineage(text);
    const outermost = around[around.findIndex((one) => !points(one)) - 1];
    const holder = text.closest('button,a[href],summary,[role=button]') ?? outermost;
    return holder && holder.textContent.trim().length <= LONGEST ? holder : [];
  });
  return __qa.read(labelled, { text: true });
}

/** A control that the snapshot does not name so: it has no role, it is read out otherwise, or it is in a frame. */
async function unlisted({ page, host }: PageSession, check: AnyCheck): Promise<Seen | undefined> {
  const pattern = patternOf(check);
  const frames = check.target ? [] : ownFrames(page, host.site.origins).slice(1);
  const scopes = [check.target ? locatorOf(page, check.target) : page, ...frames];
  const labels = await Promise.all(scopes.map((scope) => scope.getByText(pattern).evaluateAll(labelsAmong)));
  const framed = await Promise.all(
    frames.map((frame) => byRole(frame, pattern).evaluateAll((all) => __qa.read(all, { text: true }))),
  );
  const isNamed = ({ texts }: Seen): boolean => texts.some((text) => isWanted(text, check));
  return [...labels.flat().filter(isNamed), ...framed.flat()].find(({ visible }) => visible);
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
    const match = controls.find((one) => isWanted(nameOf(one), check));
    if (match) return { matches: true, found: `${match.role} ${quoted(session, nameOf(match), 80)}` };
    const seen = await unlisted(session, check);
    if (seen) return { matches: true, found: `${seen.sort} ${quoted(session, seen.texts[0] ?? '', 80)}`, seen };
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
    const others = namesWanted(check).flatMap(otherNumbers);
    const near = names.find((name) => others.some((other) => hasWords(name, other, { anyCase: true })));
    return {
      matches: false,
      doubt:
        near === undefined
          ? undefined
          : {
              though: `a control is named ${quoted(session, near, 40)}`,
              remedy: 'If that must be absent too, add its name.',
            },
      onHover: hidden.some(({ onHover }) => onHover),
      found: `only ${[...listed, ...rest.filter(Boolean)].join(', ') || 'no control'}`,
      advice: nameless > 0 ? 'Before you call the feature missing, look at the controls that have no name.' : undefined,
    };
  },
  async doubt(session, check) {
    if (!check.not) return undefined;
    const [scope, names] = [scopeOf(session, check), namesWanted(check)];
    return (await inClosedRoot(scope, names)) ?? doubtAboutControl(session, scope, names);
  },
};
