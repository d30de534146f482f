import { AstBuilder, compile, GherkinClassicTokenMatcher, Parser } from '@cucumber/gherkin';
import { type Background, type GherkinDocument, IdGenerator, type PickleStep, type Scenario } from '@cucumber/messages';
import { messageOf } from '../../../errors.js';
import { LIMITS } from '../../input/limits.js';
import { quote } from '../../input/problem.js';
import { slug, unread, type Draft, type Reading } from './draft.js';
import { labelSettings } from './labels.js';
import { isScenarioTitle, stepLetter } from './vocabulary.js';

const unindent = (text: string) => text.replace(/^[ \t]+/gm, '').trim();

function stepText(keyword: string, { text, argument }: PickleStep): string {
  const rows = argument?.dataTable?.rows.map(({ cells }) => `| ${cells.map(({ value }) => value).join(' | ')} |`) ?? [];
  const docString = argument?.docString ? ['"""', argument.docString.content, '"""'] : [];
  return [`${keyword}${text}`, ...rows, ...docString].join('\n');
}

/** A feature is one ticket. Each scenario, and each example of an outline, is a criterion with its background. */
export function readGherkin(text: string, stem: string): Reading {
  if (text.length > LIMITS.ticketCharacters) {
    const cause = `The feature is longer than ${LIMITS.ticketCharacters.toLocaleString('en')} characters.`;
    return unread(cause, 'Split it.');
  }
  const newId = IdGenerator.incrementing();
  let document: GherkinDocument;
  try {
    document = new Parser(new AstBuilder(newId), new GherkinClassicTokenMatcher()).parse(text);
  } catch (error) {
    const [, line = '1', reason = ''] = /\((\d+):\d+\): (.*)/.exec(messageOf(error)) ?? [];
    const cause = `This is not valid Gherkin: ${reason.replace(/^expected: .*?, got/, 'it has no place for')}`;
    const remedy = 'Check the keyword and its colon. A file in German starts with "# language: de".';
    return unread(cause, remedy, Number(line));
  }
  const { feature } = document;
  if (!feature) return unread('The file has no feature.', 'Start it with "Feature:".');

  const rules = feature.children.flatMap(({ rule }) => rule ?? []);
  const children = [...feature.children, ...rules.flatMap((rule) => rule.children)];
  const scenarios = children.flatMap(({ scenario }) => scenario ?? []);
  const parts: (Scenario | Background)[] = [...children.flatMap(({ background }) => background ?? []), ...scenarios];
  const keywords = new Map(parts.flatMap(({ steps }) => steps.map(({ id, keyword }) => [id, keyword] as const)));
  const pickles = compile(document, stem, newId);
  const explained = [...rules, ...parts.filter(({ description }) => description.trim() !== '')];

  const draft: Draft = {
    id: slug(stem),
    title: feature.name || stem,
    description: [feature.description, ...explained.map((part) => `${part.keyword}: ${part.name}\n${part.description}`)]
      .map(unindent)
      .filter(Boolean)
      .join('\n\n'),
    criteria: pickles
      .map(({ name, steps }) => [name, ...steps.map((step) => stepText(keywords.get(step.astNodeIds[0]!) ?? '', step))])
      .map((lines) => lines.filter(Boolean).join('\n'))
      .filter(Boolean),
    line: feature.location.line,
    settings: labelSettings([...feature.tags, ...pickles.flatMap(({ tags }) => tags)].map(({ name }) => name)),
    notes: [],
    problems: [],
  };
  const report = (line: number, cause: string, remedy: string) => draft.problems.push({ line, cause, remedy });
  // The parser accepts these scenarios, though they would test nothing.
  for (const { name, steps, description, examples, location } of scenarios) {
    if (steps.length === 0 && description.trim() !== '') {
      const remedy = 'Start each step with Given, When or Then, with a capital.';
      report(location.line, `The scenario ${quote(name)} has text but no steps.`, remedy);
    } else if (examples.length > 0 && examples.every(({ tableBody }) => tableBody.length === 0)) {
      report(location.line, `The outline ${quote(name)} has no examples.`, 'Add a row below the header of its table.');
    }
  }
  // A mistyped keyword right below a title is description to the parser, and its scenario or step would be lost.
  for (const part of [feature, ...rules, ...scenarios.filter(({ steps }) => steps.length > 0)]) {
    const lost = part.description
      .split('\n')
      .map((line) => line.trim())
      .find(
        (line) =>
          isScenarioTitle(line) ||
          /^(scenario|szenario) /i.test(line) ||
          stepLetter(line) === 'T' ||
          ('steps' in part && /[GW]/.test(stepLetter(line))),
      );
    if (lost === undefined) continue;
    const line =
      text.split('\n').findIndex((written, index) => index >= part.location.line && written.trim() === lost) + 1;
    const remedy = 'Write "Scenario:" with its colon, and Given, When and Then with a capital.';
    report(line, `${quote(lost)} was read as description.`, remedy);
  }
  const settingsOf = (tags: readonly { name: string }[]) =>
    JSON.stringify({ ...labelSettings(tags.map(({ name }) => name).sort()), tags: [] });
  if (new Set(pickles.map(({ tags }) => settingsOf(tags))).size > 1) {
    const remedy = 'A feature is one ticket. Put a tag such as @role:clerk on the feature, or split the file.';
    report(draft.line, 'The tags of its scenarios give different settings.', remedy);
  }
  if (scenarios.length === 0 && draft.problems.length === 0)
    report(draft.line, 'The feature has no scenarios.', 'Add one that starts with "Scenario:".');
  return { drafts: [draft] };
}
