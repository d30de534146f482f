import type { Frame, Page } from 'playwright';

/** A lazy frame that has not loaded has no URL, and would never answer. */
export const loadedFrames = (page: Page): Frame[] => page.frames().filter((frame) => frame.url());
