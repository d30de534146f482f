import type { Run } from '../../record/schema.js';
import { fill } from './dom.js';
import { listenForKeys } from './keys.js';
import { LivePage } from './live.js';
import { announcer } from './parts.js';
import { runFacts } from './run-summary.js';
import { RunView } from './run-view.js';
import { topBar } from './top-bar.js';

const run = JSON.parse(document.querySelector('#run')?.textContent ?? 'null') as Run | null;

if (run) {
  const view = new RunView({ run, live: false });
  fill(document.body, topBar(false, runFacts(run)), view.element, announcer);
  listenForKeys(false, () => view);
  window.addEventListener('hashchange', () => view.followAddress());
} else {
  void new LivePage().start();
}
