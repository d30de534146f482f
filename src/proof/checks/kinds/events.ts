import { createReadStream } from 'node:fs';
import { readFile, stat } from 'node:fs/promises';
import { buffer } from 'node:stream/consumers';
import type { BrowserEvent } from '../../../browser/guarded.js';
import type { PageSession } from '../../session/page-session.js';
import { nearestLine } from '../../text/words.js';
import { fitsRequest, matchesGlob, shortUrl } from '../../text/urls.js';
import { comparisonOf } from '../comparison.js';
import { doubtAboutAnswer } from '../doubts/answers.js';
import { fileText, FIRST_BYTES, READERS, whyUnlikeName } from '../file-text.js';
import { assertNotNegated } from '../negation.js';
import { matchIn, wordsExpected } from '../matching.js';
import {
  ANY_PAGE,
  type AnyCheck,
  expectedOf,
  type Observation,
  type Kind,
  Malformed,
  quoted,
  Unsure,
  withoutEmpty,
} from '../kind.js';

const LARGEST_DOWNLOAD = 50e6;

type Sent = Extract<BrowserEvent, { type: 'response' | 'requestFailed' | 'refusal' | 'simulated' }>;

/** `sinceLoad`: those of its sort since the page loaded. */
function nothing(what: string, check: AnyCheck, sinceLoad: unknown[]): Observation {
  const reach = check.during === 'load' ? 'since the page loaded' : 'since the last action';
  const advice = 'There was one before your last action. If that is the one, check with during:"load".';
  return { matches: false, found: `no ${what} ${reach}`, advice: sinceLoad.length > 0 ? advice : undefined };
}

function statusTest(check: AnyCheck): (status: number) => boolean {
  const comparison = comparisonOf(expectedOf(check).replace(/^(\d)xx$/i, '$100..$199') || '100..399');
  return (status) => comparison.test(status);
}

function requestsIn(session: PageSession, check: AnyCheck, events: BrowserEvent[]): Sent[] {
  const { name = '' } = check;
  const namesPath = !/^\s*([A-Z]{3,7})?\s*$/.test(name);
  return events
    .filter((one): one is Sent => 'method' in one && one.type !== 'write' && URL.canParse(one.url))
    .filter(({ method, url }) => fitsRequest(name, method, url, session.host.site))
    .filter(({ url }) => namesPath || !url.endsWith('/favicon.ico'));
}

export const request: Kind = {
  guide: 'name "POST /api/orders/*", expected status 201, "2xx" or ">=400"; with not and no expected: never sent',
  target: 'none',
  needs: [],
  takes: ['name'],
  numeric: true,
  readsEvents: true,
  identifiesPage: true,
  interpret: (draft) => withoutEmpty({ ...draft, name: draft.name ?? draft.target }),
  subject: (check) => (check.name ? `request ${check.name}` : 'requests'),
  expectation(check) {
    if (!check.name && check.expected === undefined) throw new Malformed('Give name, such as "POST /api/orders".');
    statusTest(check);
    if (check.expected !== undefined) return `status ${expectedOf(check)}`;
    return check.not ? 'sent' : 'a status below 400';
  },
  async look(session, check) {
    const isExpected = statusTest(check);
    const sent = requestsIn(session, check, session.events(check.during ?? 'action'));
    const fits = (one: Sent): boolean => {
      if (check.not && check.expected === undefined) return true;
      // A request that got no answer is among the failed ones.
      return one.type === 'response'
        ? isExpected(one.status)
        : one.type === 'requestFailed' && !!check.not && isExpected(599);
    };
    // The last answer is the one that the page acts on, unless it only followed a redirect.
    const isRedirect = (one: Sent): boolean => one.type === 'response' && one.status >= 300 && one.status < 400;
    const decisive =
      check.not || !check.name
        ? sent
        : sent.filter((one) => one === sent.at(-1) || (isRedirect(one) && check.expected !== undefined));
    const one = decisive.find(fits) ?? sent.at(-1);
    if (!one) return nothing('such request', check, requestsIn(session, check, session.events('load')));
    if (one.type === 'simulated') {
      // It shows that the page asked, and nothing of what the app would have answered.
      if (!fits(one)) throw new Malformed('The failure of this request was simulated. Check what the page shows.');
      return { matches: true, final: true, found: `${one.method} ${one.url}: failed by a simulation` };
    }
    const result = one.type === 'response' ? one.status : one.type === 'refusal' ? 'refused by the guard' : one.error;
    return {
      matches: fits(one),
      final: check.not && fits(one),
      found: `${one.method} ${shortUrl(one.url, session.host.site.baseUrl)}: ${result}`,
      vacuous: !check.not && !/[^*/\s]/.test(check.name ?? '') && isExpected(200) ? ANY_PAGE : undefined,
      doubt: !check.not && fits(one) ? await doubtAboutAnswer(one) : undefined,
    };
  },
};

export const consoleError: Kind = {
  guide: 'no errors since the page loaded',
  target: 'none',
  needs: [],
  readsEvents: true,
  interpret: (draft) =>
    /^(|0|none|no( console)? errors?|empty|\[\])$/i.test(String(draft.expected ?? ''))
      ? { ...draft, not: true, expected: undefined }
      : draft,
  subject: () => 'console',
  expectation: (check) => (check.expected === undefined ? 'any error' : `an error with ${wordsExpected(check)}`),
  look(session, check) {
    const errors = session
      .events(check.during ?? 'load')
      .flatMap((one) => (one.type === 'consoleError' ? one.text : []))
      .filter((text) => check.expected === undefined || matchIn(text, check) !== undefined);
    const more = errors.length > 1 ? ` and ${errors.length - 1} more` : '';
    const found = errors.length > 0 ? quoted(session, errors[0]!) + more : 'none';
    return Promise.resolve({ matches: errors.length > 0, final: errors.length > 0, found });
  },
};

export const download: Kind = {
  guide: 'name "*.csv"; expected: text in the file (XLSX and PDF too)',
  target: 'none',
  needs: [],
  takes: ['name'],
  readsEvents: true,
  interpret(draft) {
    // "report.csv" is the file's name, not something in it.
    const isName = !draft.name && /^[^,;\n@]+\.[a-z]{2,4}$/i.test(String(draft.expected));
    return isName ? { ...draft, name: String(draft.expected), expected: undefined } : withoutEmpty(draft);
  },
  packagesFor: ({ name = '', expected }) =>
    Object.entries(READERS).flatMap(([sort, reader]) => (expected && name.toLowerCase().endsWith(sort) ? reader : [])),
  subject: () => 'download',
  expectation: (check) =>
    `a file${check.name ? ` named "${check.name}"` : ''}${check.expected === undefined ? '' : ` with ${wordsExpected(check)}`}`,
  async look(session, check) {
    const since = (reach: AnyCheck['during'] = 'action') =>
      session.events(reach).filter((one) => one.type === 'download');
    const files = since(check.during);
    const file = files.findLast(({ name }) => matchesGlob(name, check.name ?? '*'));
    if (!file && files.length > 0) return { matches: false, found: quoted(session, files.at(-1)!.name) };
    if (!file && check.not && check.expected !== undefined)
      throw new Unsure('No file was downloaded, so none could be read.');
    if (!file) return nothing('download', check, since('load'));
    const name = quoted(session, file.name);
    const failure = await file.download.failure();
    if (failure) return { matches: false, found: `${name}, which failed: ${failure}` };
    const path = await file.download.path();
    const { size } = await stat(path);
    if (check.expected === undefined) {
      const start = await buffer(createReadStream(path, { end: FIRST_BYTES }));
      const damage = check.not ? undefined : whyUnlikeName(file.name, start.toString('latin1'));
      return { matches: !damage, final: true, found: `${name}, ${size} bytes${damage ? `: ${damage}` : ''}` };
    }
    if (size > LARGEST_DOWNLOAD) throw new Malformed(`${name} is over 50 MB, so only its name can be checked.`);
    const read = await fileText(file.name, await readFile(path)).catch((error: unknown) => {
      throw error instanceof Malformed
        ? new Malformed(`${name} ${error.message}, so only its name can be checked.`)
        : error;
    });
    if ('damage' in read) {
      const found = `${name}, which does not open: ${quoted(session, read.damage, 100)}`;
      if (check.not) throw new Unsure(found);
      return { matches: false, final: true, found };
    }
    const content = read.text;
    // In a table, the comma between two numbers ends a cell.
    const cells = /\.csv$/i.test(file.name) && !/;|\t/.test(content.split('\n')[0]!);
    const apart = (text: string): string => text.replace(/"[^"]*"|,/g, (piece) => (piece === ',' ? ' , ' : piece));
    const inForm = (text: string, expected: string): string | undefined => matchIn(text, { ...check, expected });
    let line = matchIn(content, check);
    if (/\.xls[xm]$/i.test(file.name)) line ??= inForm(content, expectedOf(check).replaceAll(',', ' '));
    if (cells) line ??= inForm(apart(content), apart(expectedOf(check)))?.replaceAll(' , ', ',');
    assertNotNegated(session, check, [content]);
    const shown = line ?? nearestLine(content, expectedOf(check)) ?? content;
    return { matches: line !== undefined, final: true, found: `${name} with ${quoted(session, shown)}` };
  },
};

export const dialog: Kind = {
  guide: 'text of a native alert or confirm',
  target: 'none',
  needs: [],
  readsEvents: true,
  interpret: withoutEmpty,
  subject: () => 'native dialog',
  expectation: (check) => (check.expected === undefined ? 'shown' : wordsExpected(check)),
  look(session, check) {
    const since = (reach: 'now' | 'action' | 'load'): PageSession['dialogs'] =>
      session.dialogs.filter(({ time }) => time >= session.since(reach).time);
    const all = since(check.during ?? 'action');
    const match = all.find(({ text }) => check.expected === undefined || matchIn(text, check) !== undefined);
    assertNotNegated(
      session,
      check,
      all.map(({ text }) => text),
    );
    const one = match ?? all.at(-1);
    if (!one) return Promise.resolve(nothing('native dialog', check, since('load')));
    const found = `${one.type} ${quoted(session, one.text)}`;
    return Promise.resolve({
      matches: match !== undefined,
      final: match !== undefined || session.dialog !== undefined,
      found,
    });
  },
};
