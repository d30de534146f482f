// The process that `qa agent run` and `send` leave behind for one turn.
import path from 'node:path';
import { superviseDetached } from '../../../jobs/turn/detached.js';
import { jobDir } from '../../../jobs/store/store.js';

await superviseDetached(process.argv[2]!, async ({ path: statePath, allowChanges }, id) => {
  const { serveStateBrowser } = await import('../../../run/coding-browser.js');
  return serveStateBrowser({ statePath, allowChanges, outputDir: path.join(jobDir(id), 'browser') });
});
// Whatever a crashed browser left open must not keep the process alive.
process.exit();
