import { bare, criteriaQualifier, sectionKind } from './vocabulary.js';

const COLUMNS = {
  key: /^((issue|work item|ticket|test|test case) ?key|key|(vorgangs)?schlüssel)$/,
  id: /^((issue|work item|ticket|test|test ?case|case|story|tc|testfall|vorgangs)? ?(id|identifier)|v2\.id|ticket|(ticket|test|test ?case|testfall) ?(no|nr|number|nummer))$/,
  title:
    /^(summary|title|(test ?case|test|ticket|story) (name|title|summary)|zusammenfassung|titel|betreff|subject|title \d)$/,
  name: /^(name|test ?case|test|(test )?scenario|testfall|szenario|story)$/,
  description: /^((test |test case )?description|body|details|repro steps|beschreibung)$/,
  // TestRail's separated steps and Qase's, which may all be in one cell.
  stepAction: /^(steps( separated)? \(step\)|steps actions)$/,
  stepExpected: /^(steps( separated)? \(expected( result)?\)|steps results?)$/,
  packedSteps: /^manual test steps$/,
  script: /^test script( \(plain text\))?$/,
  gherkin: /^(test script \(bdd\)|gherkin( definition)?|cucumber scenario|bdd( scenarios?)?)$/,
  action:
    /^((test ?)?steps?( \d+)?( (actions?|description|details|to reproduce))?|actions?( \d+)?|aktion(en)?|(test)?schritte?)$/,
  data: /^((test ?|steps? )?data|steps( separated)? \(additional info\)|input|(test)?daten|eingabe)$/,
  expected:
    /^(((test )?steps? (\d+ )?)?expected( ?(results?|behaviou?rs?|outcomes?|output))?|erwartete?s?( (ergebnis(se)?|verhalten|resultat))?|erwartung|soll( ?(ergebnis|verhalten))?)$/,
  number: /^(|no|nr|num|number|(step|s) (no|nr|number)|schritt nr)$/,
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
    /^(status|state|done|pass ?fail|actual( .*)?|priority|assignee|assigned to|reporter|author|tester|owner|created|updated|date|priorität|bearbeiter|datum|ist( ?ergebnis)?|tatsächliches .*|.*passwor[dt].*|steps( separated)? \(.*\)|(expected |known )?(fail(ure)?s?|defects?|bugs?)( (reason|ids?|links?))?|known issues?|answer key|ground truth|(expected )?verdict|(test|step|execution) (status|result))$/,
};

export type Column = keyof typeof COLUMNS | 'criteria' | 'unknown';

/** What a table's or spreadsheet's column holds, by its header. */
export function columnOf(header: string): Column {
  const inner =
    /^(?:custom field|benutzerdefiniertes feld) \((.*)\)$/i.exec(header.trim())?.[1] ?? header.normalize('NFKC');
  // Zephyr Scale's "Test Script (Step-by-Step) - Step".
  const own = inner.replace(/^test script \((step.by.step|steps)\)\s*-\s*/i, '');
  const name = bare(own.replace(/[_/-]/g, ' ').replace('(s)', 's')).toLowerCase();
  const [column] = Object.entries(COLUMNS).find(([, pattern]) => pattern.test(name)) ?? [];
  if (column) return column as Column;
  const holdsCriteria =
    sectionKind(name.replace(/ ?\d+$/, '')) === 'criteria' ||
    (criteriaQualifier(name) !== undefined && !/\b(status|met|count|owner|reviewed|erfüllt)\b/.test(name));
  return holdsCriteria ? 'criteria' : 'unknown';
}

/** The columns of a sheet, where one header may depend on the others. */
export function columnsOf(headers: string[]): Column[] {
  const columns = headers.map((name) => (name ? columnOf(name) : 'unknown'));
  const hasSteps = columns.includes('action');
  const hasExpected = columns.some((column) => ['expected', 'stepExpected', 'criteria'].includes(column));
  return columns.map((column, index) => {
    const name = bare(headers[index]!);
    if (hasSteps && /^expected( results?)? \d+$/i.test(name)) return 'expected';
    if (!/^(results?|step result|ergebnis)$/i.test(name)) return column;
    return hasSteps && !hasExpected ? 'expected' : 'bookkeeping';
  });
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
