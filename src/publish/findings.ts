import type { CriterionResult } from '../record/schema.js';
import { decisiveCheck, gist, leadingOpinion } from '../report/evidence.js';
import { doubtsOf, isOpen } from '../report/triage.js';

type Detail = [label: string, text: string];

/** What a comment says under a criterion, as labels of ours with text that may come from a page. */
export function detailsOf(criterion: CriterionResult): Detail[] {
  const { quarantine } = criterion;
  return quarantine === undefined ? outcomeOf(criterion) : [...outcomeOf(criterion), ['Quarantined', quarantine]];
}

function outcomeOf(criterion: CriterionResult): Detail[] {
  if (criterion.verdict === 'pass') return isOpen(criterion) ? [['Worth a look', doubtsOf(criterion).join(', ')]] : [];
  const opinion = leadingOpinion(criterion);
  const check = opinion && decisiveCheck(opinion);
  const stands = criterion.verdict === 'fail' && criterion.decisions.at(-1)?.action !== 'overturn';
  if (!stands || check?.outcome !== 'failed') return [['Why', gist(criterion)]];
  return [
    ['Expected', check.expected],
    ['Found', check.found],
  ];
}

/** An address that is safe between the parentheses of a Markdown link. */
export function linkTarget(address: string | undefined): string | undefined {
  if (!address || !/^https?:\/\//i.test(address) || !URL.canParse(address)) return undefined;
  return new URL(address).href.replace(/[()`<>\\\s]/g, (character) => `%${character.charCodeAt(0).toString(16)}`);
}
