import { bare, criteriaQualifier, sectionKind } from './vocabulary.js';

const COLUMNS = {
  key: /^((issue|work item|ticket|test|test case) ?key|key|(vorgangs)?schlüssel)$/,
  id: /^((issue|work item|ticket|test|test ?case|case|story|tc|testfall|vorgangs)? ?(id|identifier)|ticket|(ticket|test|test ?case|testfall) ?(no|nr|number|nummer))$/,
  title: /^(summary|title|(test ?case|test|ticket|story) (name|title|summary)|zusammenfassung|titel|betreff|subject)$/,
  name: /^(name|test ?case|test|(test )?scenario|testfall|szenario|story)$/,
  description: /^((test |test case )?description|body|details|beschreibung)$/,
  action: /^((test )?steps?( (actions?|description|details|to reproduce))?|actions?|aktion(en)?|(test)?schritte?)$/,
  data: /^((test |step )?data|input|(test)?daten|eingabe)$/,
  expected:
    /^((steps? )?expected( (results?|behaviou?rs?|outcomes?|output))?|erwartete?s?( (ergebnis(se)?|verhalten|resultat))?|erwartung|soll( ?(ergebnis|verhalten))?)$/,
  number: /^(|no|nr|num|number|step (no|nr|number)|schritt nr)$/,
  tags: /^(tags?|labels?|stichw(ort|örter))$/,
  role: /^(qa )?(role|rolle)$/,
  url: /^(qa |start )?url$/,
  // A bare "Changes" column may well be a change log, and must not make a ticket writable.
  changes: /^(qa|allowed) changes$/,
  owns: /^(qa )?owns$/,
  viewport: /^(qa )?viewport$/,
  device: /^qa device$/,
  locale: /^(qa )?locale$/,
  timezone: /^(qa )?time ?zone$/,
  expect: /^qa expect$/,
  bookkeeping:
    /^(status|state|done|pass ?fail|actual( .*)?|priority|assignee|assigned to|reporter|author|tester|owner|created|updated|date|priorität|bearbeiter|datum|ist( ?ergebnis)?|tatsächliches .*|.*passwor[dt].*)$/,
};

export type Column = keyof typeof COLUMNS | 'criteria' | 'unknown';

/** What a table's or spreadsheet's column holds, by its header. */
export function columnOf(header: string): Column {
  const inner = /^(?:custom field|benutzerdefiniertes feld) \((.*)\)$/i.exec(header.trim())?.[1] ?? header;
  const name = bare(inner.replace(/[_/-]/g, ' ').replace('(s)', 's')).toLowerCase();
  const [column] = Object.entries(COLUMNS).find(([, pattern]) => pattern.test(name)) ?? [];
  if (column) return column as Column;
  const holdsCriteria =
    sectionKind(name.replace(/ ?\d+$/, '')) === 'criteria' ||
    (criteriaQualifier(name) !== undefined && !/\b(status|met|count|owner|reviewed|erfüllt)\b/.test(name));
  return holdsCriteria ? 'criteria' : 'unknown';
}

export interface Step {
  action: string;
  expected: string[];
}

/**
 * One criterion for each expected result, led by the actions since the last one. `rest` holds the closing actions,
 * which expect nothing.
 */
export function stepCriteria(steps: Step[]): { criteria: string[]; rest: string[] } {
  const criteria: string[] = [];
  let actions: string[] = [];
  for (const { action, expected } of steps) {
    if (action) actions.push(action);
    if (expected.length === 0) continue;
    for (const result of expected) criteria.push(actions.length > 0 ? `${actions.join(' → ')} → ${result}` : result);
    actions = [];
  }
  return { criteria, rest: actions };
}
