import { decoded, isAt, shortUrl } from '../../text/urls.js';
import { BROKEN_VALUE } from '../../text/words.js';
import { doubtAboutPage } from '../doubts/found.js';
import { assertNotNegated } from '../negation.js';
import { emptyExpectation, matchIn, wordsExpected } from '../matching.js';
import { ANY_PAGE, expectedOf, type Kind, quoted, Unsure } from '../kind.js';

/** A login page often names the page that it kept the user from. */
function withoutReturnAddress(address: string): string {
  return address.replace(/([?&][^?=&#]*=)(\/|%2F|https?(:|%3A))[^&#]*/gi, '$1');
}

export const url: Kind = {
  guide: '"/path?a=b" (whole path; * is a wildcard) or words in it',
  target: 'none',
  needs: ['expected'],
  subject: () => 'URL',
  expectation: wordsExpected,
  look(session, check) {
    const { baseUrl } = session.host.site;
    const [address, expected] = [session.page.url(), expectedOf(check).trim()];
    const meant = check.not || check.exact || /[?=]/.test(expected) ? address : withoutReturnAddress(address);
    const matches = isAt(meant, expected, baseUrl, check.exact);
    const [broken] = BROKEN_VALUE.exec(decoded(new URL(address).pathname)) ?? [];
    if (matches && broken && !check.not && /\*|.\/$/.test(expected) && !expected.includes(broken))
      throw new Unsure(`${quoted(session, shortUrl(address, baseUrl))} has "${broken}" where a value should be.`);
    const anywhere = isAt(new URL('/-/-', baseUrl).href, expected, baseUrl, check.exact);
    return Promise.resolve({
      matches,
      found: quoted(session, shortUrl(address, baseUrl)),
      vacuous: anywhere && !check.not ? `${ANY_PAGE} (for the home page, use exact:true)` : undefined,
      advice:
        !matches && address.includes(expected) ? 'A path must match whole. Use * for a part that may vary.' : undefined,
    });
  },
  doubt: doubtAboutPage,
};

export const title: Kind = {
  guide: 'as text',
  target: 'none',
  needs: ['expected'],
  wordy: true,
  identifiesPage: true,
  subject: () => 'page title',
  expectation: wordsExpected,
  async look(session, check) {
    const found = await session.page.title();
    assertNotNegated(session, check, [found]);
    return {
      matches: matchIn(found, check) !== undefined,
      found: quoted(session, found),
      vacuous: emptyExpectation(check),
    };
  },
};
