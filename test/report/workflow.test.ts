import path from 'node:path';
import { execa } from 'execa';
import { expect, test } from 'vitest';
import { binOf, whyMissing } from '../../fixtures/apps/installed.js';
import { needs } from '../support/apps.js';
import { REPO } from '../support/scratch.js';

test('actionlint accepts the example workflow', async (context) => {
  if (process.env.CI === 'true') expect(whyMissing('actionlint'), 'CI may not skip this test').toBeUndefined();
  needs('actionlint', context);
  const actionlint = path.join(binOf('actionlint'), 'actionlint');
  const result = await execa(actionlint, ['docs/examples/github-workflow.yml'], { cwd: REPO, reject: false });
  expect(result).toMatchObject({ exitCode: 0, stdout: '' });
});
