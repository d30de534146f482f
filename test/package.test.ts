import { test } from 'vitest';
import { expectInstallToWork } from './support/installed.js';

test('installed from npm pack, it runs a fan-out and a background job', { timeout: 600_000 }, async () => {
  await expectInstallToWork('npm pack');
});
