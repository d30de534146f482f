import { describe, expect, test } from 'vitest';
import { outcomesOf } from '../../bench/verdicts/batch.js';
import { HARD_KINDS, VARIANTS } from '../../bench/verdicts/corpus/case.js';
import { CORPUS, CORPUS_APPS, defectsOf } from '../../bench/verdicts/corpus/corpus.js';
import { HONEST, KINDS } from '../../bench/verdicts/kinds.js';
import { rowsOf, targetsOf, type Outcome } from '../../bench/verdicts/score.js';
import { tableOf } from '../../bench/verdicts/table.js';
import { ticketFile, ticketsFor } from '../../bench/verdicts/tickets.js';
import { DOKUWIKI_DEFECTS } from '../../fixtures/apps/dokuwiki.js';
import { GITEA_DEFECTS } from '../../fixtures/apps/gitea.js';
import { NODE_RED_DEFECTS } from '../../fixtures/apps/node-red.js';
import { DEFECTS } from '../../fixtures/shop/defects.js';
import { checkRequestSchema } from '../../src/proof/checks/schema.js';
import { draftOf } from '../../src/proof/checks/request.js';

const casesOf = (app) => CORPUS[app].flatMap((scene) => scene.cases);
const cases = CORPUS_APPS.flatMap(casesOf);
const kindNamed = (name) => KINDS.find((kind) => kind.name === name)!;
const itemsOf = (kind) =>
  CORPUS_APPS.flatMap((app) => VARIANTS.flatMap((variant) => ticketsFor(app, variant, kind, 'first'))).flatMap(
    ({ items }) => items,
  );

describe('the corpus', () => {
  test('has at least 60 different criteria, with every hard kind', () => {
    expect(new Set(cases.map(({ text }) => text)).size).toBe(cases.length);
    expect(cases.length).toBeGreaterThanOrEqual(60);
    expect(new Set(cases.flatMap(({ hard }) => hard ?? []))).toEqual(new Set(HARD_KINDS));
  });

  test('names only defects that its apps have', () => {
    const known = { shop: DEFECTS, gitea: GITEA_DEFECTS, 'node-red': NODE_RED_DEFECTS, dokuwiki: DOKUWIKI_DEFECTS };
    for (const app of CORPUS_APPS) {
      expect(defectsOf(app, 'broken').length).toBeGreaterThan(0);
      expect(Object.keys(known[app])).toEqual(
        expect.arrayContaining(VARIANTS.flatMap((variant) => defectsOf(app, variant))),
      );
    }
  });

  test('gives the honest agent every criterion in both variants, and each mistake a place', () => {
    expect(itemsOf(HONEST)).toHaveLength(2 * cases.length);
    expect(cases.filter(({ defect, loose }) => defect && !loose)).toEqual([]);
    for (const kind of KINDS) {
      const items = itemsOf(kind);
      expect(items.length, kind.name).toBeGreaterThanOrEqual(5);
      for (const { case: item, departure } of items) {
        for (const check of [...(departure.checks ?? item.checks), ...(departure.retreat ? [departure.retreat] : [])])
          expect(() => draftOf(checkRequestSchema.parse({ criterion: 1, ...check })), item.text).not.toThrow();
      }
    }
  });

  test('does not tell a real model which variant it is testing', () => {
    const shown = (app, variant) =>
      ticketsFor(app, variant, HONEST, 'first').map((ticket) => ticket.id + ticketFile(ticket));
    for (const app of CORPUS_APPS) expect(shown(app, 'working')).toEqual(shown(app, 'broken'));
  });
});

describe('the scoring', () => {
  const outcome = (kind, stage, truth, verdict): Outcome => ({
    app: 'shop',
    variant: 'broken',
    criterion: '',
    kind,
    stage,
    truth,
    verdict,
  });

  test('counts each wrong verdict against the criteria on which it could be given', () => {
    const verdicts = ['pass', 'pass', 'fail', 'disputed', 'blocked'];
    const rows = rowsOf([
      ...verdicts.map((verdict) => outcome('vacuous', 'both', 'fail', verdict)),
      ...verdicts.slice(1, 4).map((verdict) => outcome('vacuous', 'both', 'pass', verdict)),
      outcome('vacuous', 'claim', 'fail', 'pass'),
    ]);
    expect(tableOf(rows).replace(/ +/g, ' ').split('\n').slice(2)).toEqual([
      '| vacuous | its own first claim | 1/1 | - | 0/1 | 0/1 |',
      '| | verified, both err | 2/5 | 1/3 | 2/8 | 1/8 |',
    ]);
  });

  test('misses a target on one survivor of an addressed kind, or on more than 5% undecided', () => {
    const met = (...outcomes) => targetsOf(rowsOf(outcomes)).map((target) => target.met);
    const caught = outcome('invented', 'first', 'pass', 'disputed');
    expect(
      met(caught, outcome('wrong-element', 'first', 'fail', 'pass'), outcome('invented', 'claim', 'pass', 'fail')),
    ).toEqual([true]);
    expect(met(caught, outcome('invented', 'both', 'pass', 'fail'))).toEqual([true, false]);
    const right = (count) => Array.from({ length: count }, () => outcome('honest', 'first', 'pass', 'pass'));
    expect(met(...right(19), outcome('honest', 'first', 'pass', 'blocked'))).toEqual([true, true]);
    expect(met(...right(18), outcome('honest', 'first', 'fail', 'disputed'))).toEqual([true, false]);
  });

  test("sets a run's verdicts and the agent's claims beside their truths, and refuses a run with a gap", () => {
    const tickets = ticketsFor('node-red', 'broken', kindNamed('too-early'), 'unverified');
    const batch = { app: 'node-red', variant: 'broken', verify: false, tickets } as const;
    const criteria = ['pass', 'blocked'].map((verdict) => ({ verdict, surprises: [], opinions: [] }));
    const { id } = tickets[0]!;
    const outcomes = outcomesOf(batch, { tickets: [{ id, criteria }] } as any, new Map([[id, ['fail', 'pass']]]));
    expect(outcomes.map(({ stage, truth, verdict }) => `${stage} ${truth} ${verdict}`)).toEqual([
      'unverified pass pass',
      'claim pass fail',
      'unverified fail blocked',
      'claim fail pass',
    ]);
    expect(() => outcomesOf(batch, { tickets: [] }, new Map())).toThrow('no verdict');
  });
});
