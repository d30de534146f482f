import { readFile } from 'node:fs/promises';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { TOTP, URI } from 'otpauth';
import { digest } from '../../digest.js';
import { EnvironmentError } from '../../errors.js';
import { orUndefined } from '../../or-undefined.js';
import { replaceFile } from '../../replace-file.js';
import { authFolder, withLock } from '../state/auth-folder.js';
import type { LoginContext } from '../login-context.js';

const USUAL_PERIOD_MS = 30_000;
/** Two periods of a minute, the longest in use. */
const LONGEST_WAIT_MS = 125_000;

/** A code that no run in this project has used yet: servers refuse one that they have seen. */
export async function unusedCode(loginContext: LoginContext, source: string): Promise<string> {
  const { project, secrets, redactor, signal } = loginContext;
  const file = path.join(await authFolder(project.root), `otp-${digest(source, 16)}.used`);
  return withLock(file, signal, async () => {
    const used = await readFile(file, 'utf8').catch(() => '');
    const began = Date.now();
    for (let round = 0; Date.now() - began < LONGEST_WAIT_MS; round++) {
      const value = await secrets.current(source);
      redactor.add(value);
      // Staging sites often take one fixed code. Waiting would not change it.
      if (source.startsWith('env:') && isCode(value)) return value;
      const code = isCode(value) ? value : generate(value, source);
      redactor.add(code);
      if (digest(code, 16) !== used) {
        replaceFile(file, digest(code, 16), { mode: 0o600 });
        return code;
      }
      if (round === 0) loginContext.onNotice('The current one-time code has been used. Waiting for the next.');
      // Each read counts towards 1Password's rate limit, so they thin out until the usual period turns.
      const untilNext = USUAL_PERIOD_MS - (Date.now() % USUAL_PERIOD_MS) + 100;
      await sleep(Math.min(1000 * 2 ** round, untilNext), undefined, { signal });
    }
    throw new EnvironmentError(`${source} keeps giving the same code.`, 'End the reference with ?attribute=otp.');
  });
}

const isCode = (value: string): boolean => /^\d{4,10}$/.test(value);

function generate(seed: string, source: string): string {
  const code = orUndefined(() =>
    (seed.startsWith('otpauth://') ? URI.parse(seed) : new TOTP({ secret: seed })).generate(),
  );
  if (code) return code;
  throw new EnvironmentError(
    `${source} holds neither a one-time code nor a seed for one.`,
    'Name a 1Password field with ?attribute=otp, or a variable with an otpauth:// URL or a base32 seed.',
  );
}
