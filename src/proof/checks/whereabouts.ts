import { loadedFrames } from '../../browser/chromium/frames.js';
import type { Seen } from '../in-page/read.js';
import { partly } from '../locators/locate.js';
import type { PageSession } from '../session/page-session.js';
import { hasWords, tidy } from '../text/words.js';
import { kindOf } from './catalog.js';
import { type AnyCheck, expectedOf, type Observation, quoted } from './kind.js';
import { shortUrl } from '../text/urls.js';

const MOST_CANDIDATES = 10;

/** The smallest element that shows the words, which a look at the whole page's text does not tell. */
async function holderOf({ page }: PageSession, words: string): Promise<Seen | undefined> {
  for (const frame of loadedFrames(page)) {
    const candidates = await frame
      .getByText(partly(tidy(words)))
      .filter({ visible: true })
      .evaluateAll((all, most) => __qa.read(all.slice(0, most), { text: true }), MOST_CANDIDATES);
    const holder = candidates.find(({ visible, texts }) => visible && texts.some((text) => hasWords(text, words)));
    if (holder) return holder;
  }
  return undefined;
}

/** Where a check that held found what it did, such as: td in table "Orders", on /orders. */
export async function whereabouts(
  session: PageSession,
  check: AnyCheck,
  finding: Observation,
): Promise<string | undefined> {
  const kind = kindOf(check);
  if (kind.readsEvents || !(finding.seen ?? kind.readsContent)) return undefined;
  const seeksHolder = kind.findsWords && finding.matches && !finding.seen && !finding.past;
  const seen = seeksHolder
    ? await session.ask(holderOf(session, expectedOf(check))).catch(() => undefined)
    : finding.seen;
  const address = `on ${shortUrl(session.page.url(), session.host.site.baseUrl)}`;
  if (!seen || seen.shell) return address;
  const { sort, within, box, inFrame } = seen;
  const place = within
    ? `in ${within.sort}${within.name ? ` ${quoted(session, within.name, 60)}` : ''}`
    : `at ${Math.round(box.x)},${Math.round(box.y)}`;
  return `${sort} ${place}${inFrame ? ' in a frame' : ''}, ${address}`;
}
