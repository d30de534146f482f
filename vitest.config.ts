import { defineConfig } from 'vitest/config';
import { BaseSequencer, type TestSpecification } from 'vitest/node';

const SLOW = /test\/(package|run\/|safety\/|queue\/worker|proof\/export|jobs\/lifecycle)/;

/** The slowest files start first, so that none of them is left to run alone at the end. */
class SlowestFirst extends BaseSequencer {
  override async sort(files: TestSpecification[]): Promise<TestSpecification[]> {
    const isSlow = ({ moduleId }: TestSpecification): number => Number(SLOW.test(moduleId));
    return (await super.sort(files)).toSorted((a, b) => isSlow(b) - isSlow(a));
  }
}

export default defineConfig({
  test: {
    include: ['test/**/*.test.ts'],
    testTimeout: 300_000,
    hookTimeout: 180_000,
    // Twice as many as CI has cores, as many tests wait out a timeout.
    maxWorkers: 4,
    isolate: false,
    setupFiles: ['test/support/fresh-modules.ts'],
    unstubEnvs: true,
    sequence: { sequencer: SlowestFirst },
  },
});
