import { defineConfig } from 'vitest/config';
import { BaseSequencer, type TestSpecification } from 'vitest/node';

const WHOLE_RUNS = /test\/(package|run\/|safety\/|queue\/worker)/;

/** The slowest files start first, so that none of them is left to run alone at the end. */
class SlowestFirst extends BaseSequencer {
  override async sort(files: TestSpecification[]): Promise<TestSpecification[]> {
    const isSlow = ({ moduleId }: TestSpecification): number => Number(WHOLE_RUNS.test(moduleId));
    return (await super.sort(files)).toSorted((a, b) => isSlow(b) - isSlow(a));
  }
}

export default defineConfig({
  test: {
    include: ['test/**/*.test.ts'],
    testTimeout: 300_000,
    hookTimeout: 180_000,
    // One more than CI has cores, as many tests wait out a timeout.
    maxWorkers: 3,
    sequence: { sequencer: SlowestFirst },
  },
});
