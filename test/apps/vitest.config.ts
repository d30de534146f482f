import { defineConfig } from 'vitest/config';

/** For `npm run test:apps`: all three real apps, of which `npm test` runs only Gitea. */
export default defineConfig({
  test: { include: ['test/apps/*.{test,apps}.ts'], testTimeout: 900_000, maxWorkers: 1 },
});
