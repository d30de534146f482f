import { expect, test } from 'vitest';
import { runCampaign } from '../../bench/faults/campaign.js';
import { JOB_SCENARIOS } from '../../bench/faults/jobs.js';

test('jobs survive seeded kills of the waiter, the supervisor, Codex and Chromium', { timeout: 600_000 }, async () => {
  const findings = await runCampaign({ scenarios: JOB_SCENARIOS, seed: 1, numbers: [3, 4, 5, 6, 7], lanes: 2 });

  expect(findings.filter(({ problem }) => problem)).toEqual([]);
  expect(findings.map(({ victim }) => victim)).toEqual(['supervisor', 'Chromium', 'waiter', 'supervisor', 'Codex']);
});
