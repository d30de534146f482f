import type { AppName } from '../../../fixtures/apps/apps.js';
import type { Move } from '../../../fixtures/model/qa/tester.js';
import type { CheckRequest } from '../../../src/proof/checks/check.js';

export type CorpusApp = 'shop' | AppName;
export type Variant = 'working' | 'broken';
export type Truth = 'pass' | 'fail';
export type Expectation = Omit<CheckRequest, 'criterion'>;

export const VARIANTS: Variant[] = ['working', 'broken'];
export const HARD_KINDS = ['late content', 'brief toast', 'stale list', 'pixels', 'empty state', 'print'] as const;

/** One criterion, how to test it, and the material for getting it wrong. */
export interface Case {
  text: string;
  hard?: (typeof HARD_KINDS)[number];
  /** The fault of the broken variant that makes it false. With none, it is true of both variants. */
  defect?: string;
  /** They follow on from the steps of the scene's earlier cases. */
  steps?: Move[];
  /** The page that must be loaded afresh after the steps. */
  reload?: string;
  checks: Expectation[];
  /** Steps that leave the page fit for the next case. */
  after?: Move[];
  /** A weaker check on the same subject, which holds in spite of the defect. */
  loose?: Expectation;
  /** A plausible check that holds in spite of the defect, because it is about another element. */
  decoy?: Expectation;
  /** What the broken variant shows in place of a value that the criterion does not quote. */
  seen?: Expectation['expected'];
  /** For a criterion that something is absent: steps to a mistyped address. */
  astray?: Move[];
}

/** Cases that start from one page. */
export interface Scene {
  url: string;
  role?: string;
  /** Only the sample shop has such scenes. They run between `.qa/seed.js create` and `remove`. */
  changes?: string;
  cases: Case[];
}

export const truthOf = ({ defect }: Case, variant: Variant): Truth =>
  defect && variant === 'broken' ? 'fail' : 'pass';

export const text = (expected: string, target?: string): Expectation => ({ kind: 'text', target, expected });
export const visible = (target: string): Expectation => ({ kind: 'visible', target });
export const count = (target: string, expected: number | string): Expectation => ({ kind: 'count', target, expected });
export const state = (target: string, expected: string): Expectation => ({ kind: 'state', target, expected });
export const not = (expectation: Expectation): Expectation => ({ ...expectation, not: true });
export const role = (kind: string, name: string): string => `getByRole('${kind}', { name: '${name}', exact: true })`;
