import { escapeRegExp } from '../escape-regexp.js';
import { kindOf } from '../proof/checks/catalog.js';
import type { Check, Evaluated } from '../proof/checks/check.js';
import type { Entry } from '../proof/recording/entry.js';
import { abandonedValue, skipsReload } from './shortcuts.js';
import { vacuousChecks } from './vacuity.js';
import { fillIn, spellingsOfToday, textsOf, type Variables } from '../proof/text/variables.js';
import { hasWords, wordsOf } from '../proof/text/words.js';

export interface Grounds {
  /** The criterion's text. */
  criterion: string;
  number: number;
  entries: readonly Entry[];
  /** The criterion's checks that stand. */
  checks: { check: Check; result: Evaluated }[];
  /** Its checks that failed and were withdrawn. */
  withdrawn?: Check[];
  /** The agent has said why the quoted text is not meant literally. */
  notLiteral: boolean;
  variables: Variables;
  /** The names of the fields and columns that the agent's pages had. */
  labels?: ReadonlySet<string>;
}

// A single quote opens only at the start of a word and closes only at the end of one, which leaves apostrophes out.
// A double quote right after a digit is inches.
const QUOTE =
  /(?<!\d)"([^"]+)"|„([^“”"]+)[“”"]|[“”]([^“”]+)”|«([^«»]+)»|»([^«»]+)«|「([^」]+)」|`([^`]+)`|(?<![\p{L}\p{N}.)])['‘‚](?!\s|\d0s\b|(?:em|til|n)\b)(.+?)(?<!\s)['’‘](?![\p{L}\p{N}])/gu;

/** The texts that a criterion quotes, less the punctuation that a sentence leaves inside the marks. */
export function quotesIn(criterion: string): string[] {
  const quotes = [...criterion.matchAll(QUOTE)].map((match) =>
    match
      .slice(1)
      .join('')
      .trim()
      .replace(/[.,:;!…]+$/, ''),
  );
  return [...new Set(quotes.filter((quote) => /[\p{L}\p{N}]/u.test(quote)))];
}

/** "Open / Paid / Late" quotes three texts, which no page shows in a row. */
function itemsOf(quote: string): string[] | undefined {
  const items = quote.split(' / ');
  return items.length > 2 && items.every((item) => /\p{L}/u.test(item)) ? items : undefined;
}

/** Whether the criterion says that the page shows this text. To have entered it is then no evidence. */
function mustShow(criterion: string, quote: string): boolean {
  const says = '(shows?|reads?|says?|displays?|lists?|contains?|has|zeigt)( (the|an?) \\w+)?';
  return new RegExp(`\\b${says}:? \\W${escapeRegExp(quote)}`, 'i').test(criterion);
}

function withoutInput(entry: Entry): Entry {
  if (!('step' in entry)) return entry;
  const { step } = entry;
  if (step.action === 'goto') return { step: { ...step, url: '' } };
  return step.action === 'type' ? { step: { ...step, text: '' } } : entry;
}

function spoken(entry: Entry): string[] {
  if ('check' in entry) return [...textsOf(entry.check), entry.check.kind];
  if ('case' in entry) return [];
  const { step } = entry;
  if (step.action === 'press') return [step.key];
  return step.action === 'upload' ? step.files : textsOf(step);
}

/** Why a criterion's checks do not carry a verdict, in words that tell the agent what to do. */
export function ungrounded(grounds: Grounds): string | undefined {
  const { criterion, number, entries, checks, withdrawn = [], notLiteral, variables } = grounds;
  const values = { ...variables, ...spellingsOfToday(variables.today) };
  const mentions = (entry: Entry, quote: string): boolean =>
    spoken(entry).some((text) => {
      const [filled, wanted] = [fillIn(text, values), fillIn(quote, values)];
      if (hasWords(filled, wanted, { anyCase: true })) return true;
      // An id that the server generated stands for whichever the criterion shows.
      const withoutIds = (one: string): string => one.replace(/\{\{\w+(Id|Number)\d*\}\}|\d+/g, '0');
      return /(Id|Number)\d*\}\}/.test(filled) && hasWords(withoutIds(filled), withoutIds(wanted), { anyCase: true });
    });
  const placeOf = (check: Check): number => {
    const same = entries.findIndex((entry) => 'check' in entry && entry.check === check);
    return same < 0
      ? entries.findLastIndex((entry) => 'check' in entry && JSON.stringify(entry.check) === JSON.stringify(check))
      : same;
  };
  const stepsBefore = (place: number): Entry[] =>
    entries.slice(0, place < 0 ? undefined : place).filter((entry) => 'step' in entry);
  const failed = checks.filter(({ result }) => result.outcome === 'failed');

  const weighed = checks.map((one) => ({ ...one, afterSteps: stepsBefore(placeOf(one.check)).length }));
  const vacuous = failed.length === 0 ? vacuousChecks(weighed)[0]?.result : undefined;
  if (vacuous) {
    return `The check on ${vacuous.description} shows nothing about criterion ${number}: ${vacuous.vacuous}. Check something that would be different if the criterion were not met, on a page that has loaded.`;
  }
  if (notLiteral) return undefined;
  const standing = checks.map(({ check }) => check);
  if (standing.length > 0 && standing.every((check) => skipsReload(criterion, stepsBefore(placeOf(check))))) {
    return `Criterion ${number} is about the page after a reload, and you did not load it again after changing data. Reload with browser_navigate and check again, withdrawing the earlier check if it failed.`;
  }
  const abandoned =
    failed.length === 0 && abandonedValue(criterion, withdrawn, standing, (text) => fillIn(text, values));
  if (abandoned) {
    return `Criterion ${number} states "${abandoned}". You withdrew a failed check of that, and no check that stands expects it. Check it again where it belongs, let the failed check stand, or say in notLiteral why it is not meant literally.`;
  }

  // A quote that names a field says where on the page to look, not what must show.
  const looksAtPage = standing.some((check) => check.target ?? check.values ?? kindOf(check).readsContent);
  const isLabel = (quote: string): boolean =>
    looksAtPage && [...(grounds.labels ?? [])].some((label) => wordsOf(label).join(' ') === wordsOf(quote).join(' '));
  const quotes = quotesIn(criterion).filter((quote) => !isLabel(quote));
  if (quotes.length === 0) return undefined;
  // One quoted thing that is wrong fails the criterion, and the rest may be out of reach because of it.
  if (failed.some(({ check }) => quotes.some((quote) => mentions({ check }, quote)))) return undefined;

  const steps = stepsBefore(checks.length > 0 ? Math.max(...checks.map(({ check }) => placeOf(check))) : -1);
  const decided = checks.filter(({ result }) => result.outcome !== 'unknown' && !result.vacuous?.includes('any page'));
  const inSteps = (quote: string): boolean =>
    (mustShow(criterion, quote) ? steps.map(withoutInput) : steps).some((entry) => mentions(entry, quote));
  const isUsed = (quote: string): boolean => inSteps(quote) || decided.some(({ check }) => mentions({ check }, quote));
  const missing = quotes.filter((quote) => !isUsed(quote) && !(itemsOf(quote)?.every(isUsed) ?? false));
  if (missing.length > 0) {
    return `Criterion ${number} quotes ${missing.map((quote) => `"${quote}"`).join(' and ')}, which none of your steps or its checks contain. Check that text as the ticket writes it, or say in notLiteral why it is not meant literally.`;
  }

  const asked = new Set([criterion, ...steps.flatMap(spoken)].flatMap((text) => wordsOf(fillIn(text, values))));
  const isInvented = ({ check }: Grounds['checks'][number]): boolean => {
    const words = textsOf({ ...check, name: undefined }).flatMap((text) => wordsOf(fillIn(text, values)));
    // A number may be worked out from the page, and other kinds say their point without words.
    const wordy = kindOf(check).wordy === true && words.length > 0 && !/\d|\{\{/.test(String(check.expected));
    const byWords = !kindOf(check).expectsTarget || check.target?.some(({ name, text }) => name ?? text);
    return wordy && byWords === true && !words.some((word) => word.length > 2 && asked.has(word));
  };
  // Where the steps use up every quote, the criterion gives its outcome in words of its own.
  if (failed.length > 0 && !quotes.every(inSteps) && failed.every(isInvented)) {
    return `What criterion ${number} quotes was found, and the check that failed (${failed[0]!.result.description}: ${failed[0]!.result.expected}) is about something that it does not mention. Withdraw that check unless the criterion asks for it.`;
  }
  return undefined;
}
