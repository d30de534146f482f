import { expect, onTestFinished, test, vi } from 'vitest';
import { askCodex } from '../../src/codex/binary.js';

test("a short command gets Codex's own variables, and none that may hold the app's secrets", async () => {
  onTestFinished(() => void vi.unstubAllEnvs());
  for (const name of ['CODEX_HOME', 'OP_SERVICE_ACCOUNT_TOKEN', 'GATE_WORD']) vi.stubEnv(name, 'marked');
  const { stdout } = await askCodex('/usr/bin/env', []);
  expect(stdout.match(/^\w+(?==marked$)/gm)).toEqual(['CODEX_HOME']);
});
