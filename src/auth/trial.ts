// Trying a saved state as a job would meet it: in a new, guarded context.
import type { SavedState } from '../browser/guarded.js';
import { EnvironmentError } from '../errors.js';
import { roleNamed } from './credentials.js';
import { withContext, type Setting } from './setting.js';
import { checkSignedIn, describeMarker, showsMarker, type Finding, type Question } from './signed-in.js';

export interface Trial extends Finding {
  /** The state after the page had used it. */
  state: SavedState;
}

export function questionFor(setting: Setting, name: string): Question {
  return { signedIn: roleNamed(setting, name).signedIn, timeouts: setting.project.config.timeouts };
}

export function tryState(setting: Setting, name: string, state: SavedState): Promise<Trial> {
  return withContext(setting, { state }, async (guarded) => {
    const finding = await checkSignedIn(guarded, await guarded.context.newPage(), questionFor(setting, name));
    return { ...finding, state: finding.status === 'alive' ? await guarded.saveState() : state };
  });
}

/**
 * Runs `signIn` while a signed-out browser tries the role's check, and refuses a check that holds there too.
 * Side by side, the signed-out page gets all the time that the signed-in one needed, and costs none.
 */
export function withSoundCheck<T>(setting: Setting, name: string, signIn: () => Promise<T>): Promise<T> {
  const question = questionFor(setting, name);
  return withContext(setting, {}, async (guarded) => {
    const page = await guarded.context.newPage();
    const signedOut = checkSignedIn(guarded, page, question).catch(() => undefined);
    const [result] = await Promise.allSettled([signIn()]);
    const holds = await showsMarker(page, question.signedIn);
    await page.close();
    if (holds || (await signedOut)?.status === 'alive')
      throw new EnvironmentError(
        `The signedIn check of "${name}" cannot fail: ${question.signedIn.url} shows ${describeMarker(question.signedIn)} to a visitor who is signed out.`,
        `Set roles.${name}.signedIn to something that only a signed-in user sees, such as the account's name.`,
      );
    if (result.status === 'rejected') throw result.reason;
    return result.value;
  });
}

/** Says what a check saw, and what would help. `otherwise` is the remedy for a login that is simply not there. */
export function checkFailure(
  setting: Setting,
  name: string,
  finding: Finding,
  lead: string,
  otherwise: string,
): EnvironmentError {
  const page = roleNamed(setting, name).signedIn.url;
  const rules = [...new Set(finding.refused.map(({ rule }) => `    - ${rule}`))];
  if (rules.length > 0)
    return new EnvironmentError(
      `The signedIn page of "${name}", ${page}, ${finding.seen}, after the guard refused a request that it makes.`,
      `If that request only reads, add to .qa/config.yaml:\nguard:\n  allow:\n${rules.join('\n')}`,
    );
  if (finding.status === 'unreachable')
    return new EnvironmentError(
      `The app cannot be reached: ${page} ${setting.redactor.redact(finding.seen)}.`,
      'Check that it is running, and baseUrl in .qa/config.yaml.',
    );
  return new EnvironmentError(`${lead}: ${page} ${setting.redactor.redact(finding.seen)}.`, otherwise);
}
