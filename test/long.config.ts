import { defineConfig } from 'vitest/config';

/** For `npm run test:long`: whole runs for which `npm test` has no time. */
export default defineConfig({
  test: { include: ['test/**/*.long.ts'], testTimeout: 600_000, hookTimeout: 180_000, maxWorkers: 2 },
});
