import type { Run } from '../../record/schema.js';
import { fill } from './dom.js';
import { listenForKeys } from './keys.js';
import { LivePage } from './live.js';
import { announcer } from './parts.js';
import type { History } from './protocol.js';
import { runFacts } from './run-summary.js';
import { RunView } from './run-view.js';
import { topBar } from './top-bar.js';

const data = (id: string): unknown => JSON.parse(document.querySelector(id)?.textContent ?? 'null') ?? undefined;
const run = data('#run') as Run | undefined;

if (run) {
  const view = new RunView({ run, live: false, history: data('#history') as History | undefined });
  fill(document.body, topBar(false, runFacts(run)), view.element, announcer);
  listenForKeys(false, () => view);
  view.followLink();
  window.addEventListener('hashchange', () => view.followLink());
} else {
  void new LivePage().start();
}
