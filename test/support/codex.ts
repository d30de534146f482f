import path from 'node:path';
import { onTestFinished, vi } from 'vitest';
import { writeCodexHome } from '../../fixtures/model/codex-home.js';
import { type Script, startModel } from '../../fixtures/model/server.js';
import { scratch } from './scratch.js';

/**
 * A scripted model, a Codex home that uses it, and an empty job store, for one test. `env` selects them, and is also
 * set in this process. What the script throws fails the test.
 */
export async function scriptedCodex(script: Script, options: { delayMs?: number; toml?: string } = {}) {
  const dir = scratch();
  const model = await startModel(script, options);
  const env = {
    CODEX_HOME: writeCodexHome(path.join(dir, 'codex'), model, options.toml),
    QA_HOME: path.join(dir, 'store'),
    // A first-level bash whose stdin is a socket reads ~/.bashrc, and a job's commands would print what that does.
    SHLVL: '2',
  };
  for (const [name, value] of Object.entries(env)) vi.stubEnv(name, value);
  onTestFinished(async () => {
    vi.unstubAllEnvs();
    await model.close();
  });
  return { model, env, dir };
}
