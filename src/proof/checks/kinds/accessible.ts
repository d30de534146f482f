import type { AxeResults, RunOptions } from 'axe-core';
import type { Locator } from 'playwright';
import { isOwnUrl } from '../../../browser/guard/trust.js';
import { locatorOf } from '../../locators/locate.js';
import type { PageSession } from '../../session/page-session.js';
import { calm, readiness } from '../../session/readiness.js';
import { clip, tidy } from '../../text/words.js';
import {
  type AnyCheck,
  avoidingExpected,
  type Kind,
  Malformed,
  type Observation,
  quoted,
  readOne,
  Unsure,
} from '../kind.js';
import { matchIn, wordsExpected } from '../matching.js';

const OPTIONS: RunOptions = {
  runOnly: ['wcag2a', 'wcag2aa', 'wcag21a', 'wcag21aa', 'wcag22aa'],
  resultTypes: ['violations'],
  // It would fetch style sheets and media, which the page did not ask for.
  preload: false,
};
const MOST_ELEMENTS = 3;

/** Gives every frame of the app an axe-core of ours, whatever the page itself calls `axe`. */
async function inject({ page, host }: PageSession): Promise<void> {
  const { source } = (await import('axe-core')).default;
  const script = `window.__qaAxe ??= (() => { const own = window.axe; let define, module; ${source};
    const ours = window.axe; if (own) window.axe = own; return ours; })(), undefined`;
  const frames = page.frames().filter((frame) => frame.url().startsWith('about:') || isOwnUrl(host.site, frame.url()));
  await Promise.all(frames.map((frame) => frame.evaluate(script)));
}

async function violationsIn(session: PageSession, part: Locator): Promise<{ lines: string[]; passed: number }> {
  await inject(session);
  const { violations, passed } = await part.evaluate(
    async (element, options) => {
      const { __qaAxe } = window as unknown as { __qaAxe: { run(on: Element, how: unknown): Promise<AxeResults> } };
      const results = await __qaAxe.run(element, options);
      const found = results.violations.map(({ id, help, nodes }) => ({ id, help, at: nodes.map(({ html }) => html) }));
      return { violations: found, passed: results.passes.length };
    },
    { ...OPTIONS },
  );
  const lines = violations.map(({ id, help, at }) => {
    // axe-core cuts long values short, and half a secret would not be recognised.
    const bare = (html: string): string => html.replace(/ (value|href|src|action|data-[\w-]+)="[^"]*\.\.\."/g, '');
    const elements = at
      .slice(0, MOST_ELEMENTS)
      .map((html) => clip(session.options.redactor.redact(tidy(bare(html))), 120));
    const more = at.length > MOST_ELEMENTS ? ` and ${at.length - MOST_ELEMENTS} more` : '';
    return `${help} (${id}): ${elements.join(', ')}${more}`;
  });
  return { lines, passed };
}

async function lookAtName(session: PageSession, check: AnyCheck): Promise<Observation> {
  const seen = await readOne(session, check);
  const element = locatorOf(session.page, check.target!).filter({ visible: true }).first();
  if (!seen.visible) return { matches: false, found: 'it is hidden', seen };
  const [node] = (await element.ariaSnapshotJSON({ depth: 0 })) as ({ name?: string } | string)[];
  const name = (typeof node === 'object' && node.name) || '';
  const matches = name !== '' && matchIn(name, check) !== undefined;
  return { matches, found: name ? quoted(session, name) : 'no name', seen };
}

export const accessible: Kind = {
  guide: 'no WCAG A/AA violation in the page or target; with expected: the accessible name of target',
  target: 'optional',
  needs: [],
  interpret(draft) {
    if (/^(|0|true|none|no violations?)$/i.test(String(draft.expected ?? ''))) return { ...draft, expected: undefined };
    if (!draft.target) throw new Malformed('expected is an accessible name, so give the target that is to have it.');
    return draft;
  },
  locator: avoidingExpected,
  packagesFor: (check) => (check.expected === undefined ? ['axe-core'] : []),
  subject: (check) => (check.expected === undefined ? 'accessibility' : 'accessible name'),
  expectation: (check) => (check.expected === undefined ? 'free of WCAG A and AA violations' : wordsExpected(check)),
  async look(session, check) {
    if (check.expected !== undefined) return lookAtName(session, check);
    // What has not loaded has no violations, and what is fading in has the wrong contrast.
    await calm(session, Date.now() + session.options.checkMs);
    const { loading, unloaded } = await readiness(session, 1000);
    if (loading) throw new Unsure(`The page is still loading: ${loading}.`);
    const seen = check.target && (await readOne(session, check));
    if (seen && !seen.visible) throw new Unsure('The element is hidden, so nothing in it can be examined.');
    const part = check.target
      ? locatorOf(session.page, check.target).filter({ visible: true })
      : session.page.locator(':root');
    const { lines, passed } = await violationsIn(session, part.first());
    if (lines.length > 0) return { matches: false, found: lines.join('; '), seen };
    const vacuous = unloaded ?? (passed === 0 ? 'no rule of axe-core applies to anything there' : undefined);
    return { matches: true, final: true, found: `no violation of the ${passed} rules that apply`, seen, vacuous };
  },
};
