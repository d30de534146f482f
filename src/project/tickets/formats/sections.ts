import { quote } from '../../input/problem.js';
import { type Block, LABEL } from './blocks.js';
import { noteOn, type Note } from './draft.js';
import { criteriaQualifier, isScenarioTitle, sectionKind } from './vocabulary.js';

/** What stands between one heading and the next. */
export interface Section {
  heading?: Block;
  parent?: Section;
  blocks: Block[];
  /** `single`: a scenario or a numbered criterion, which counts wherever it stands. */
  holds: 'criteria' | 'single' | 'fallback' | 'aside' | 'other' | 'unknown';
  /** The headings between "Acceptance criteria" and here, without which a criterion may make no sense. */
  context: string[];
  /** A heading inside the criteria, which is a criterion itself if nothing is under it. */
  nested?: boolean;
}

export const holdsCriteria = ({ holds }: Section): boolean => ['criteria', 'single', 'fallback'].includes(holds);
const isSingle = (text: string) => isScenarioTitle(text) || /^[*_]*A[CK][ -]?#?\d+\b/.test(text);

function classify(heading: Block, parent: Section | undefined): Pick<Section, 'holds' | 'context' | 'nested'> {
  const kind = sectionKind(heading.text);
  if (parent?.holds === 'aside' && kind !== 'criteria') return { holds: 'aside', context: [] };
  const inside = parent && holdsCriteria(parent);
  const context = inside ? parent.context : [];
  if (kind === 'criteria') return { holds: 'criteria', context };
  if (isSingle(heading.text))
    return {
      holds: 'single',
      context: [...context, heading.text.replace(/^(\**)A[CK][ -]?#?\d+[\s:.)–-]+(?=[^\s*])/, '$1')],
    };
  const qualifier = criteriaQualifier(heading.text);
  if (qualifier !== undefined) return { holds: 'criteria', context: qualifier ? [...context, qualifier] : context };
  if (kind === 'fallback' && /definition of|\bdod\b/i.test(heading.text)) return { holds: 'fallback', context: [] };
  // Under "## Acceptance criteria", "### Comments" is a part of the app; a mere label is a part of the ticket.
  if (inside && (kind === undefined || (kind !== 'aside' && heading.level !== LABEL))) {
    return {
      holds: parent.holds === 'fallback' ? 'fallback' : 'criteria',
      context: [...context, heading.text],
      nested: true,
    };
  }
  return { holds: kind ?? 'unknown', context: [] };
}

/** Splits a ticket at its headings. A criteria field of a tracker starts inside the criteria. */
export function toSections(blocks: Block[], isCriteriaField: boolean): { sections: Section[]; notes: Note[] } {
  const first: Section = { blocks: [], holds: isCriteriaField ? 'criteria' : 'unknown', context: [] };
  const sections = [first];
  const notes: Note[] = [];
  let open: Section[] = [];
  for (const [index, block] of blocks.entries()) {
    const above = blocks[index - 1];
    const wrapped = block.level === LABEL && above?.kind === 'item' && block.indent > above.indent;
    const current = sections.at(-1)!;
    // Criteria nested under the item "Acceptance criteria:" end with its next sibling.
    if (current.heading?.marker && block.kind === 'item' && block.indent === 0 && current.blocks[0]?.indent) {
      sections.push({ blocks: [], holds: 'unknown', context: [] });
      open = open.filter((section) => section !== current);
    }
    if (block.kind !== 'heading' || wrapped) {
      sections.at(-1)!.blocks.push(wrapped ? { ...block, kind: 'text' } : block);
      continue;
    }
    // Labels have no levels. One that is unknown stays inside the criteria, since dropping some is the worse error.
    const staysInside = (section: Section) =>
      block.level === LABEL && section.holds === 'criteria' && !section.nested && sectionKind(block.text) === undefined;
    open = open.filter((section) => section.heading!.level! < block.level! || staysInside(section));
    const parent = open.at(-1) ?? (isCriteriaField ? first : undefined);
    const section: Section = { heading: block, parent, blocks: [], ...classify(block, parent) };
    if (section.nested && parent?.heading?.level === LABEL && parent.blocks.length > 0) {
      if (blocks[index + 1]?.kind === 'item') {
        notes.push({ line: block.from, text: `The list under ${quote(block.text)} was read as more criteria.` });
      } else {
        notes.push(noteOn(block, 'was taken for the end of the criteria.'));
        Object.assign(section, { holds: 'unknown', nested: false });
        open = open.filter((other) => other !== parent);
      }
    }
    const cutsCriteria = block.level === LABEL && current.holds === 'criteria' && section.holds === 'other';
    if ((cutsCriteria && blocks[index + 1]?.kind === 'item') || (section.holds === 'aside' && isSingle(block.text))) {
      notes.push({
        line: block.from,
        text: `What is under ${quote(block.text)} was read as description, not as criteria.`,
      });
    }
    sections.push(section);
    open.push(section);
  }
  return { sections, notes };
}
