import type { SavedState } from '../../browser/guarded.js';
import { EnvironmentError } from '../../errors.js';
import { readCredential, roleNamed } from './credentials.js';
import { LoginPage } from './login-page.js';
import { withContext, type LoginContext } from '../login-context.js';
import { checkSignedIn, showsMarker } from '../check/signed-in.js';
import type { Login } from '../state/state-file.js';
import { checkFailure, questionFor, tryState, type StateCheck } from '../check/saved-state.js';

/** A login that failed after the app had seen a credential. Another try could lock the account. */
export class LoginRejected extends EnvironmentError {
  constructor(
    cause: EnvironmentError,
    /** The app was failing at the time, so the credentials may not be at fault. */
    readonly duringOutage: boolean,
  ) {
    super(cause.message, cause.remedy);
  }
}

export interface FreshLogin extends Login {
  /** The state before the check used it. */
  unused: SavedState;
}

/** Signs in with the role's credentials, and confirms the state in a context like a job's. */
export async function signIn(loginContext: LoginContext, name: string): Promise<FreshLogin> {
  const role = roleNamed(loginContext, name);
  // Before the page opens: a form may expire while 1Password waits for a finger.
  for (const which of ['password', 'username'] as const)
    if (role[which]) await readCredential(loginContext, name, which);

  return withContext(loginContext, { policy: 'capture' }, async (guarded) => {
    const login = new LoginPage(loginContext, name, guarded);
    let looked = '';
    let tried: StateCheck | undefined;
    const confirm = async (): Promise<FreshLogin | undefined> => {
      // It cannot be read in the middle of a navigation.
      const unused = await guarded.saveState().catch(() => undefined);
      const key = JSON.stringify(unused);
      if (!unused || key === looked) return undefined;
      await guarded.learnSecrets();
      tried = await tryState(loginContext, name, unused);
      looked = key;
      return tried.status === 'alive' ? { state: tried.state, unused, loginOrigins: login.loginOrigins } : undefined;
    };

    try {
      await login.open();
      const confirmed = await login.drive(confirm);
      if (confirmed) return confirmed;
      if (!login.typist.spent && !tried)
        throw login.noForm(
          `Check login.url in .qa/config.yaml. An unusual form needs login.steps or login.script, or a person: qa auth capture ${name} --headed`,
        );
      if (login.wasRefused) throw new EnvironmentError(`The login of "${name}" was refused.`, checkCredentials(name));

      const brief = tried?.byAbsence && tried.refused.length === 0;
      // Some apps start their session only on a visit that passes through the identity provider, which no job may make.
      const unguarded = (await showsMarker(login.page, role.signedIn))
        ? undefined
        : await checkSignedIn(guarded, login.page, { ...questionFor(loginContext, name), brief });
      if (unguarded && unguarded.status !== 'alive') {
        const lead = `The login of "${name}" could not be confirmed`;
        const remedy = unguarded.byAbsence
          ? `Check roles.${name}.signedIn in .qa/config.yaml.`
          : checkCredentials(name);
        throw checkFailure(loginContext, name, unguarded, lead, remedy);
      }
      const late = await confirm();
      if (late) return late;
      const lead = `"${name}" signed in, but the login is gone in a new browser with the same cookies and storage`;
      const remedy = 'If the app needs further origins, such as its API, list them under origins in .qa/config.yaml.';
      throw tried ? checkFailure(loginContext, name, tried, lead, remedy) : new EnvironmentError(`${lead}.`, remedy);
    } catch (error) {
      loginContext.signal.throwIfAborted();
      // With no word against the credentials, a crash leaves them free for the one retry that it gets.
      if (!guarded.context.browser()?.isConnected() && !login.wasRefused)
        throw new EnvironmentError(`The browser crashed during the login of "${name}".`, 'Try again.');
      const explained = await login.explain(error);
      const outage = Boolean(login.trouble) || tried?.status === 'unreachable';
      throw login.typist.spent ? new LoginRejected(explained, outage) : explained;
    }
  });
}

const checkCredentials = (name: string): string =>
  `Check the credentials of roles.${name} in .qa/config.yaml. They were sent once and are not tried again, to avoid a lockout.`;
