import { setTimeout as sleep } from 'node:timers/promises';
import type { Page } from 'playwright';
import { refusedWrites } from '../auth/check/signed-in.js';
import { LOG_OUT } from '../auth/form/wording.js';
import type { Guarded } from '../browser/guarded.js';

const MOST_PAGES = 5;
/** A link is a GET, which the guard lets through, so one that sounds like an action is not followed. */
const ACTION =
  /delete|remove|destroy|purge|clear|reset|cancel|archive|approve|toggle|enable|disable|mark|subscribe|revoke|switch|sync|start|stop|run|send|edit|new|create|add|export|download|lösch|entfern/i;

/** Waits for a heavy page to finish starting, and for what it sends a moment later, such as its saved layout. */
export async function linger(guarded: Guarded, page: Page): Promise<void> {
  for (let round = 0; round < 4 && !(await guarded.settle(page)); round++);
  await sleep(1000);
}

/** Opens a few pages of the app's own navigation, so that the guard sees what they send. */
export async function browse(guarded: Guarded, page: Page): Promise<void> {
  const links = await page
    .locator('nav a[href], [role=navigation] a[href]')
    .filter({ visible: true })
    .evaluateAll((anchors: HTMLAnchorElement[]) =>
      anchors
        .filter(
          (anchor) =>
            !anchor.matches('[download], [data-method], [data-turbo-method], [data-confirm], [rel~=nofollow]'),
        )
        .map((anchor) => ({ href: anchor.href, words: `${anchor.innerText} ${anchor.pathname} ${anchor.hash}` })),
    );
  const plain = links.filter(({ href, words }) => {
    const url = URL.parse(href);
    return (
      url && guarded.site.origins.includes(url.origin) && !url.search && !ACTION.test(words) && !LOG_OUT.test(words)
    );
  });
  const others = [...new Set(plain.map(({ href }) => href))].filter((href) => href.replace(/#$/, '') !== page.url());
  for (const href of others.slice(0, MOST_PAGES)) {
    await page.goto(href, { waitUntil: 'domcontentloaded' }).catch(() => {});
    await guarded.settle(page);
  }
}

/** The rules for the writes that the guard refused, and that a verdict could depend on. */
export function refusedRules({ log }: Guarded): string[] {
  return [...new Set(refusedWrites(log).map(({ rule }) => rule))];
}
