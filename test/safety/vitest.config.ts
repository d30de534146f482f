import { defineConfig } from 'vitest/config';

/** For `npm run test:crowd`, which takes too much time and memory for `npm test`. */
export default defineConfig({ test: { include: ['test/safety/crowd.ts'], testTimeout: 900_000 } });
