const anyOf = (...names: string[]) => new RegExp(`^(${names.join('|')})$`, 'i');

const ACCEPTANCE = 'acceptance[ -]?(?:criteri(?:a|on|as)|tests?)|(?:akzeptanz|abnahme|annahme)[ -]?kriteri(?:en|um)';

const CRITERIA = anyOf(
  ACCEPTANCE,
  "acceptance|a[ck]'?s?|a/c|(success |test |pass )?criteria|criterion|conditions of satisfaction|done when",
  'expected( (results?|behaviou?rs?|outcomes?))?|scenarios|test scenarios',
  '(erfolgs|test|prüf)?kriteri(en|um)|abnahme|erwartete[s]? (ergebnis(se)?|verhalten|resultate?)|erwartet|erwartung(en)?',
  'soll([ -]?(ergebnis|verhalten|zustand))?|szenarien|fertig,? wenn',
);

const FALLBACK = anyOf(
  'definition of done|dod|(functional )?requirements|checks|checklist|test cases|verification|verify|what to (test|check)',
  'anforderungen|checkliste|testfälle|prüfungen',
);

const ASIDE = anyOf(
  '((additional|technical|tech|dev|developer|implementation|design|qa|test|testing|release|other) )?(notes?|hints?|remarks?)',
  'out[ -]of[ -]scope|not in scope|non[ -]?goals|(open )?questions|pre-?conditions?|prerequisites?|test data|background',
  '(test )?steps( to (reproduce|test))?|(how )?to reproduce|(actual|current|observed)( (results?|behaviou?r))?',
  'notiz(en)?|(technische )?hinweise?|anmerkung(en)?|bemerkung(en)?|nicht (im umfang|im scope|enthalten|teil .*)|abgrenzung',
  '(offene )?fragen|vor(aussetzung|bedingung)(en)?|testdaten|hintergrund|(test)?schritte.*|(tatsächliches|aktuelles) .*',
);

const OTHER = anyOf(
  'description|summary|context|additional (context|info(rmation)?)|(user )?story|goals?|scope|motivation|problem|solution',
  '(design |related |useful )?links?|references?|related( .*)?|see also|resources|designs?|mock-?ups?|screenshots?|attachments?|logs?',
  '(sub-?|dev )?tasks|to-?dos?|dependencies|risks|assumptions|environment|comments?|implementation( details)?|technical details',
  'priority|estimate|story points|assignee|reporter|stakeholders|labels|status|sprint|epic|workaround',
  'beschreibung|zusammenfassung|kontext|ziele?|aufgaben|abhängigkeiten|risiken|umgebung|anh(ang|änge)|kommentare?|priorität',
);

/** A heading without its decoration: emphasis, emoji, numbering, a closing colon. */
export function bare(text: string): string {
  return text
    .slice(0, 300)
    .normalize('NFC')
    .replace(/<\/?\w+>|[*_`]|^:\w+:/g, '')
    .replace(/^\P{L}+|[^\p{L}\p{N})]+$/gu, '')
    .replace(/\s+/g, ' ');
}

/**
 * What a heading announces. `fallback` counts as criteria only where a ticket has no others; an `aside` never holds
 * criteria; `other` is usually another part of the ticket, but could also name a part of the app.
 */
export function sectionKind(heading: string): 'criteria' | 'fallback' | 'aside' | 'other' | undefined {
  const name = bare(heading).replace(/ ?\((a[ck]s?|dod|optional|\d+)\)$/i, '');
  if (CRITERIA.test(name)) return 'criteria';
  if (FALLBACK.test(name) || /^definition of (done|ready)\b/i.test(name)) return 'fallback';
  if (ASIDE.test(name)) return 'aside';
  return OTHER.test(name) ? 'other' : undefined;
}

/** A list about how the team works, such as "code reviewed", which no browser can test. */
export function isAboutProcess(heading: string): boolean {
  return /\b(definition of (done|ready)|do[dr]|checkliste?)\b/i.test(heading);
}

const QUALIFIED = new RegExp(`^((?:\\S+ ){0,2})(?:${ACCEPTANCE})(?![\\p{L}])(.*)$`, 'iu');

/** For "Acceptance criteria (mobile)", the qualifier "mobile"; empty if it adds nothing. */
export function criteriaQualifier(heading: string): string | undefined {
  const [whole, before = '', after = ''] = QUALIFIED.exec(bare(heading)) ?? [];
  if (whole === undefined || /\b(not?|non|old|former|removed|keine|alte)\b/i.test(before)) return undefined;
  const filler = /^(additional|more|further|other|the|our|continued|weitere|zusätzliche|die|are|sind|\P{L}*)$/iu;
  return [before, after]
    .map((part) => part.replace(/^[\s(:/–—-]+|[\s)]+$/g, ''))
    .filter((part) => !filler.test(part) && sectionKind(part) !== 'criteria')
    .join(' ');
}

export function isScenarioTitle(text: string): boolean {
  return /^[*_]*(scenario( outline| template)?|szenario|szenariogrundriss)( #?\d+)?[*_]*( ?:| [-–—] |[*_]*$)/i.test(
    text,
  );
}

/** G, W, T or A (and, but) for a line of a scenario, E for its examples; otherwise a dash. */
export function stepLetter(text: string): string {
  const word = /^[*_]*(\p{L}+)[*_:,]*(\s|$)/u.exec(text)?.[1]?.toLowerCase() ?? '';
  if (['given', 'angenommen', 'gegeben', 'vorausgesetzt'].includes(word)) return 'G';
  if (['when', 'wenn'].includes(word)) return 'W';
  if (['then', 'dann'].includes(word)) return 'T';
  if (/^[*_]*(examples|beispiele)[*_]*:/i.test(text)) return 'E';
  return ['and', 'but', 'und', 'aber'].includes(word) ? 'A' : '-';
}

/** A line whose label says that it is no criterion, such as "Note: …" or "Actual result: …". */
export function isRemark(text: string): boolean {
  const label = /^([^:]{2,40}):/.exec(text)?.[1];
  return label !== undefined && (sectionKind(label) === 'aside' || /^(nb|ps|tip)$/i.test(bare(label)));
}

/** Prose that points elsewhere, and asks for nothing. */
export function isPointer(text: string): boolean {
  const word = /^[\s*_(]*(see|siehe|cc|fyi|thanks|thank you|danke|closes|fixes|refs?)\b/i;
  return word.test(text) || /^(!\[.*\)|<?https?:\/\/\S+|<img .*>|@\S+)$/.test(text);
}

/** What a template leaves behind where nobody wrote anything. */
export function isPlaceholder(text: string): boolean {
  return /^[\s*_.…?–—-]*((no response|tbd|tba|todo|n\/a|none|keine)[\s*_.]*)?$/i.test(text);
}

export function statesADemand(text: string): boolean {
  return /\b(must|should|shall|never|may not|cannot|ha(s|ve) to|needs? to|muss|müssen|soll(en|te)?|darf|dürfen)\b/i.test(
    text,
  );
}
