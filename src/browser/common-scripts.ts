import { callOf } from './chromium/target-session.js';
import { answerNativePrompts, countTimers, PAGE_BINDING } from './page-script.js';
import { countLocalWork } from './readiness/local-work.js';
import { SHORT_TIMER_MS } from './readiness/settle.js';

/** What steps and checks need in every page, whether its context is guarded or an exported spec's. */
export const COMMON_SCRIPTS: readonly string[] = [
  callOf(countTimers, SHORT_TIMER_MS),
  callOf(countLocalWork),
  callOf(answerNativePrompts, PAGE_BINDING),
];
