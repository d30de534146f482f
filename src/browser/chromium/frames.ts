import type { Frame, Page } from 'playwright';

/** A lazy frame that has not loaded has no URL, and would never answer. */
export const loadedFrames = (page: Page): Frame[] => page.frames().filter((frame) => frame.url());

/** The page's main frame, and then those that belong to the app. */
export function ownFrames(page: Page, origins: readonly string[]): Frame[] {
  const isOwn = (url: string): boolean =>
    url === 'about:srcdoc' || origins.some((origin) => url.startsWith(`${origin}/`));
  return page.frames().filter((frame) => frame === page.mainFrame() || isOwn(frame.url()));
}
