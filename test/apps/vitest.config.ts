import { defineConfig } from 'vitest/config';

/** For `npm run test:apps`: whole runs on real apps. */
export default defineConfig({
  test: { include: ['test/apps/*.apps.ts'], testTimeout: 900_000, maxWorkers: 1 },
});
