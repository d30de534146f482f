import type { Page } from 'playwright';
import { LOG_OUT } from '../auth/form/wording.js';
import type { SignedIn } from '../auth/check/signed-in.js';
import { VIEW_SCRIPT } from '../proof/in-page/script.js';
import type { View } from '../proof/in-page/view.js';
import { hasWords } from '../proof/text/words.js';

export type Marker = Omit<SignedIn, 'url'>;

/** What a page shows that could be quoted in a config or a ticket. */
export interface Sights {
  title: string;
  headings: string[];
  lines: string[];
  selectors: string[];
}

const MOST_CANDIDATES = 25;
const GREETING = /^(signed in|logged in|angemeldet) (as|als)\b/i;
const WELCOME = /^(welcome|hello|hi|willkommen|hallo)\b/i;
const PERSONAL = /user|account|profile|avatar|log.?out|sign.?out|konto|benutzer/i;

/** Short, free of numbers that may change, and plain in YAML and Markdown alike. */
export const isQuotable = (text: string): boolean => /^\p{L}[\p{L} .,:;!?()'’@&/|·–-]{1,59}$/u.test(text);

/** Sees as a check does, so that a ticket made of these holds for the right reason. */
export async function lookAt(page: Page): Promise<Sights> {
  const view = await page.evaluateHandle<View>(VIEW_SCRIPT);
  const { seen, lines, ...sights } = await page.evaluate(({ isSeen, seenText }) => {
    const shown = (selector: string): HTMLElement[] =>
      [...document.querySelectorAll<HTMLElement>(selector)].filter((element) => {
        const box = element.getBoundingClientRect();
        return box.width > 1 && box.height > 1 && isSeen(element);
      });
    const selectors = ['id', 'data-testid', 'aria-label', 'href'].flatMap((name) =>
      shown(`body [${name}]`).flatMap((element) => {
        const value = element.getAttribute(name) ?? '';
        if (!/^[a-z/][a-z_/ -]{2,50}$/i.test(value)) return [];
        return name === 'id' ? `#${CSS.escape(value)}` : `[${name}="${value}"]`;
      }),
    );
    return {
      title: document.title,
      headings: shown('h1, h2').map((heading) => heading.innerText.trim()),
      lines: [document.body, ...shown('a, button')]
        .flatMap((element) => element.innerText.split(/[\n\t]/))
        .map((line) => line.trim()),
      selectors,
      seen: seenText(document.body, { styled: true }),
    };
  }, view);
  return { ...sights, lines: [...new Set(lines)].filter((line) => isQuotable(line) && hasWords(seen, line)) };
}

/** What might be seen only by a signed-in user, the most telling first. */
export function candidateMarkers({ headings, lines, selectors }: Sights, username = ''): Marker[] {
  const texts = [...new Set(lines.filter(isQuotable))].sort((a, b) => a.length - b.length);
  const text = (wanted: (line: string) => boolean): Marker[] =>
    texts
      .filter(wanted)
      .slice(0, 3)
      .map((line) => ({ text: line }));
  const selector = (list: string[]): Marker[] => [...new Set(list)].map((each) => ({ selector: each }));
  // A greeting can change with the time of day or the first visit, so a way to sign out comes before it.
  return [
    ...text((line) => GREETING.test(line) && line.split(/\s+/).length > 3),
    ...text((line) => LOG_OUT.test(line)),
    ...text((line) => line.toLowerCase() === username.toLowerCase()),
    ...selector(selectors.filter((each) => PERSONAL.test(each))).slice(0, 6),
    ...text((line) => WELCOME.test(line)),
    ...headings
      .filter(isQuotable)
      .slice(0, 3)
      .map((heading) => ({ text: heading })),
    ...selector(selectors.filter((each) => !PERSONAL.test(each))),
    ...text(() => true),
  ].slice(0, MOST_CANDIDATES);
}
