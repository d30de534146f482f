// The process that `qa agent run` and `send` leave behind for one turn.
import { EnvironmentError } from '../../errors.js';
import { superviseDetached } from '../../jobs/detached.js';

await superviseDetached(process.argv[2]!, () => {
  throw new EnvironmentError('This build cannot give a job a browser.');
});
// Whatever a crashed browser left open must not keep the process alive.
process.exit();
