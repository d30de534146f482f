import { quote } from '../../input/problem.js';
import { noteOn, type Note } from './draft.js';
import { type Entry, joinScenarios, lastLineOf, leadsIn, toOutline, wholeText } from './outline.js';
import { holdsCriteria, type Section } from './sections.js';
import { hasCriteriaColumn, tableCriteria } from './table.js';
import {
  isAboutProcess,
  isPlaceholder,
  isPointer,
  isRemark,
  sectionKind,
  statesADemand,
  stepLetter,
} from './vocabulary.js';

export interface Found {
  criteria: string[];
  /** The ranges of lines that went into criteria, and so are no part of the description. */
  used: [from: number, to: number][];
  notes: Note[];
}

const withoutEmphasis = (label: string) => label.replace(/^(\*{1,2}|__)([^*]+?)(:?)\1(:?)$/, '$2');
const within = (context: string[], text: string) =>
  [...context.map((label) => withoutEmphasis(label).replace(/[:.]$/, '')), text].join(': ');

/** A lead-in that says only that criteria follow. */
const EMPTY_LEAD_IN =
  /^((all of )?the following|these) (criteria )?(must|should) (all )?(hold|be (true|met))|^(this|the) ((ticket|story|issue) )?is (done|complete|accepted) (when|if):$|^folgendes (muss|soll) gelten|^es gilt:$/i;

/** Items that mean something only together: a sequence, or a choice. */
const isOneStatement = (lead: string) =>
  leadsIn(lead) &&
  /\b((this|that|following|in|in the) order(?=:| [*_(])|one of|any of|either|reihenfolge|entweder|eine[rs]? (der|von))\b/i.test(
    lead,
  );

/** An item such as "Checkout" or "Cart page", which groups others and states nothing itself. */
const NAME = /^[\p{L}\d-]*( (\p{Lu}\p{L}*|page|view|form|dialog|tab|list|section|screen|users?))?$/u;

const isScenario = (entry: Entry) =>
  entry.scenario === true || (stepLetter(entry.text) === 'G' && /\s(then|dann)\b/i.test(wholeText(entry)));

function itemCriteria(entry: Entry, context: string[]): string[] {
  if (entry.children.length === 0) return isPlaceholder(entry.text) ? [] : [within(context, entry.text)];
  const areSteps = stepLetter(entry.text) !== '-' && entry.children.every(({ text }) => /[WTA]/.test(stepLetter(text)));
  if (areSteps || isOneStatement(entry.text)) return [within(context, wholeText(entry))];
  const children = joinScenarios(entry.children);
  const isName = withoutEmphasis(entry.text) !== entry.text || NAME.test(entry.text);
  const onlyLeads = leadsIn(entry.text) || isName || children.every(({ scenario }) => scenario);
  const nested = children.flatMap((child) => itemCriteria(child, entry.text ? [...context, entry.text] : context));
  return onlyLeads && nested.length > 0 ? nested : [...itemCriteria({ ...entry, children: [] }, context), ...nested];
}

function take(found: Found, entry: Entry, context: string[]): void {
  if (entry.kind === 'table') {
    const { criteria, rest } = tableCriteria(entry.rows ?? []);
    found.criteria.push(...criteria.map((text) => within(context, text)));
    if (rest.length === 0) found.used.push([entry.from, entry.to]);
    else found.notes.push({ line: entry.to, text: `${quote(rest[0]!)} expects nothing, so it is no criterion.` });
    return;
  }
  found.criteria.push(...itemCriteria(entry, context));
  found.used.push([entry.from, lastLineOf(entry)]);
}

/** Text that introduces a list takes it as its children, so that it follows the rules for a nested list. */
function adoptLists(entries: Entry[]): Entry[] {
  const adopted: Entry[] = [];
  for (const entry of entries) {
    const lead = adopted.at(-1);
    const adopts = lead?.kind === 'text' && leadsIn(lead.text) && !EMPTY_LEAD_IN.test(lead.text);
    if (adopts && (entry.kind === 'item' || entry.scenario)) lead.children.push(entry);
    else adopted.push(entry);
  }
  return adopted;
}

function readSection(section: Section, isLeaf: boolean, isResult: boolean, found: Found): void {
  const { heading, context } = section;
  const entries = adoptLists(joinScenarios(toOutline(section.blocks)));
  const before = found.criteria.length;
  const isListed = (entry: Entry) =>
    entry.kind === 'item' || entry.kind === 'table' || isScenario(entry) || entry.children.length > 0;
  const firstListed = entries.findIndex(isListed);
  for (const [index, entry] of entries.entries()) {
    const note = (text: string) => found.notes.push(noteOn(entry, text));
    if (entry.kind === 'code' || (entry.kind === 'text' && leadsIn(entry.text) && EMPTY_LEAD_IN.test(entry.text)))
      continue;
    if (isListed(entry)) take(found, entry, context);
    else if (isPlaceholder(entry.text) || isRemark(entry.text)) continue;
    else if (isResult) take(found, entry, context);
    else if (!statesADemand(entry.text) && (isPointer(entry.text) || index < firstListed || leadsIn(entry.text))) {
      note('stands among the criteria, and was read as description. Make it a list item to have it tested.');
    } else {
      take(found, entry, context);
      if (firstListed >= 0) note('is no list item, and was read as a criterion. Start it with "Note:" if it is none.');
    }
  }
  if (!heading) return;
  if (entries.length === 0 && isLeaf && (section.nested || section.holds === 'single')) {
    found.criteria.push(within(context.slice(0, -1), withoutEmphasis(context.at(-1)!)));
  }
  if (found.criteria.length === before) return;
  for (let at: Section | undefined = section; at?.heading && holdsCriteria(at); at = at.parent) {
    found.used.push([at.heading.from, at.heading.to]);
  }
}

/** Where no heading announces criteria, what can hardly be anything else. */
function isSelfEvident(entry: Entry): boolean {
  if (entry.kind === 'table') return hasCriteriaColumn(entry.rows ?? []);
  return isScenario(entry) || /[[☐☑☒]|A[CK]/.test(entry.marker ?? '');
}

interface Surroundings {
  /** Another field has criteria, so only a heading adds more. */
  elsewhere: boolean;
  /** There is a field for criteria, and it is empty. */
  emptyField: boolean;
  /** The text is a step's expected result, in which every sentence counts. */
  isResult: boolean;
}

const isProcess = (section?: Section): boolean =>
  section?.heading !== undefined &&
  section.holds !== 'criteria' &&
  (isAboutProcess(section.heading.text) || isProcess(section.parent));

export function findCriteria(sections: Section[], { elsewhere, emptyField, isResult }: Surroundings): Found {
  // Where the place for criteria was left empty, the template's definition of done does not stand in for them.
  const hasPlace = emptyField || sections.some(({ holds }) => holds === 'criteria');
  const isLeftOut = (section: Section) => hasPlace && section.holds !== 'single' && isProcess(section);
  const found: Found = { criteria: [], used: [], notes: [] };
  const read = (...kinds: Section['holds'][]) => {
    for (const [index, section] of sections.entries()) {
      const isLeaf = (sections[index + 1]?.context.length ?? 0) <= section.context.length;
      if (!kinds.includes(section.holds) || isLeftOut(section)) continue;
      readSection(section, isLeaf, isResult, found);
      if (section.holds === 'fallback' && section.heading && isAboutProcess(section.heading.text)) {
        found.notes.push(noteOn(section.heading, 'was read as criteria, as the ticket has no others.'));
      }
    }
  };
  read('criteria', 'single');
  const announced = elsewhere || found.criteria.length > 0;
  if (!announced) read('fallback');
  const headed = elsewhere || found.criteria.length > 0;

  const start = sections.findIndex(holdsCriteria);
  for (const [index, { holds, heading, blocks }] of sections.entries()) {
    // Such as "Edge cases", whose author may well expect them to be tested.
    const follows = holds === 'unknown' && start >= 0 && index > start && blocks.some(({ kind }) => kind === 'item');
    const isPassedOver = (holds === 'fallback' || follows) && (announced || isLeftOut(sections[index]!));
    if (isPassedOver && heading && blocks.length > 0) {
      found.notes.push(noteOn(heading, 'was read as description, not as criteria.'));
      continue;
    }
    const name = heading?.text ?? '';
    const describes = /descri|beschreib|story|steps|schritte/i.test(name) && sectionKind(name) !== undefined;
    if (holds !== 'unknown' && !describes) continue;
    const evident = joinScenarios(toOutline(blocks)).filter(
      (entry) => isSelfEvident(entry) && (holds !== 'aside' || entry.kind === 'table'),
    );
    if (!headed) for (const entry of evident) take(found, entry, holds === 'unknown' && heading ? [name] : []);
    else if (evident[0]) found.notes.push(noteOn(evident[0], 'is outside the criteria, and was read as description.'));
  }

  const [only] = sections;
  if (!elsewhere && found.criteria.length === 0 && only && sections.length === 1) {
    const entries = toOutline(only.blocks);
    const items = entries.filter(({ kind }) => kind === 'item');
    // Numbered or introduced, a list is as likely to be steps to reproduce.
    const doubtful =
      items.length < entries.length &&
      entries.some(({ text, kind, marker }) => (kind === 'text' ? leadsIn(text) : /\d/.test(marker ?? '')));
    if (items[0] && !doubtful) {
      for (const item of items) take(found, item, []);
      found.notes.push({
        line: items[0].from,
        text: "No heading announces criteria, so the ticket's list was read as them.",
      });
    }
  }
  return found;
}
