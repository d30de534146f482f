import { defineConfig } from 'vitest/config';

/** For `npm run test:gallery`, which is too long for `npm test`. */
export default defineConfig({
  test: { include: ['test/gallery/*.widgets.ts'], testTimeout: 300_000, hookTimeout: 180_000 },
});
