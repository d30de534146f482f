// Trying a saved state as a job would meet it: in a new, guarded context.
import type { SavedState } from '../../browser/guarded.js';
import { AppUnreachable, EnvironmentError } from '../../errors.js';
import { roleNamed } from '../sign-in/credentials.js';
import { withContext, type LoginContext } from '../login-context.js';
import { checkSignedIn, describeMarker, showsMarker, type LoginStatus, type SignedInQuery } from './signed-in.js';

export interface StateCheck extends LoginStatus {
  /** The state after the page had used it. */
  state: SavedState;
}

export function questionFor(loginContext: LoginContext, name: string): SignedInQuery {
  return { signedIn: roleNamed(loginContext, name).signedIn, timeouts: loginContext.project.config.timeouts };
}

export function tryState(loginContext: LoginContext, name: string, state: SavedState): Promise<StateCheck> {
  return withContext(loginContext, { state }, async (guarded) => {
    const finding = await checkSignedIn(guarded, await guarded.context.newPage(), questionFor(loginContext, name));
    return { ...finding, state: finding.status === 'alive' ? await guarded.saveState() : state };
  });
}

/**
 * Runs `signIn` while a signed-out browser tries the role's check, and refuses a check that holds there too.
 * Side by side, the signed-out page gets all the time that the signed-in one needed, and costs none.
 */
export function withSoundCheck<T>(loginContext: LoginContext, name: string, signIn: () => Promise<T>): Promise<T> {
  const question = questionFor(loginContext, name);
  return withContext(loginContext, {}, async (guarded) => {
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
  loginContext: LoginContext,
  name: string,
  finding: LoginStatus,
  lead: string,
  otherwise: string,
): EnvironmentError {
  const page = roleNamed(loginContext, name).signedIn.url;
  const rules = [...new Set(finding.refused.map(({ rule }) => `    - ${rule}`))];
  if (rules.length > 0)
    return new EnvironmentError(
      `The signedIn page of "${name}", ${page}, ${finding.seen}, after the guard refused a request that it makes.`,
      `If that request only reads, add to .qa/config.yaml:\nguard:\n  allow:\n${rules.join('\n')}`,
    );
  if (finding.status === 'unreachable')
    return new AppUnreachable(
      `The app cannot be reached: ${page} ${loginContext.redactor.redact(finding.seen)}.`,
      'Check that it is running, and baseUrl in .qa/config.yaml.',
    );
  return new EnvironmentError(`${lead}: ${page} ${loginContext.redactor.redact(finding.seen)}.`, otherwise);
}
