import { readFile } from 'node:fs/promises';
import path from 'node:path';
import pLimit from 'p-limit';
import { EnvironmentError } from '../errors.js';
import type { Role } from '../project/config/schema.js';
import { authFolder, withLock } from './state/auth-folder.js';
import { roleNamed, signsInAlone } from './sign-in/credentials.js';
import type { LoginContext } from './login-context.js';
import { LoginRejected, signIn, type FreshLogin } from './sign-in/sign-in.js';
import { SavedLogin } from './state/saved-login.js';
import { loadLogin, NewerState, type Login } from './state/state-file.js';
import { tokenRotation } from './state/token-rotation.js';
import { checkFailure, tryState, withSoundCheck } from './check/saved-state.js';

/** The logins of one role in one run: the shared one, which is saved, and throwaway ones, which are not. */
export class RoleLogin {
  readonly role: Role;
  readonly file: string;
  /** Whether every visit may use a copy of one state. */
  shareable: boolean;
  private readonly saved: SavedLogin;
  private current?: Login;
  /** The file as this process last saw it. A difference means that another process has signed in. */
  private seen?: string;
  private rejection?: LoginRejected;
  private everSignedIn = false;
  private checkIsSound = false;
  private readonly renewals = pLimit(1);
  /** One at a time, so that a wrong password is sent once however many jobs wait. */
  private readonly signIns = pLimit(1);

  constructor(
    private readonly loginContext: LoginContext,
    readonly name: string,
  ) {
    const { root } = loginContext.project;
    this.role = roleNamed(loginContext, name);
    this.saved = new SavedLogin(loginContext.project, name);
    this.file = this.role.storageState ? path.resolve(root, this.role.storageState) : this.saved.file;
    this.shareable = this.role.login?.shared ?? true;
  }

  /** The shared login, captured first if this run has none, or if the one it has is `dead`. */
  shared(dead?: Login): Promise<Login> {
    return this.renewals(async () =>
      this.current && this.current !== dead ? this.current : this.renew(Boolean(dead)),
    );
  }

  async capture(): Promise<void> {
    await this.renewals(() => this.renew(false));
  }

  async captureBy(signInOtherwise: () => Promise<FreshLogin>): Promise<void> {
    await authFolder(this.loginContext.project.root);
    this.current = await this.soundly(signInOtherwise);
    await this.saved.save(this.current);
  }

  async throwaway(): Promise<Login> {
    if (signsInAlone(this.role)) return this.signIn();
    throw new EnvironmentError(
      `This needs a login of its own, and the role "${this.name}" has only a saved state.`,
      `Give roles.${this.name} a login and a password in .qa/config.yaml.`,
    );
  }

  stopSharing(): void {
    if (!this.shareable || !signsInAlone(this.role)) return;
    this.shareable = false;
    this.loginContext.onNotice(
      `The login of "${this.name}" has single-use tokens, so each job gets its own. To say so up front, set roles.${this.name}.login.shared: false.`,
    );
  }

  private async renew(afterDeath: boolean): Promise<Login> {
    if (!signsInAlone(this.role)) return (this.current = await this.fromFile());
    await authFolder(this.loginContext.project.root);
    if (!afterDeath) this.seen = await this.fileText();
    return withLock(this.file, this.loginContext.signal, async () => {
      this.current = (await this.adopt()) ?? (await this.captureAnew());
      this.seen = await this.fileText();
      return this.current;
    });
  }

  /** Takes over what another run just saved. Where a user has one session, signing in would throw that run out. */
  private async adopt(): Promise<Login | undefined> {
    if (!this.shareable || (await this.fileText()) === this.seen) return undefined;
    const login = await loadLogin(this.file).catch(() => undefined);
    if (!login) return undefined;
    const tried = await this.soundly(() => tryState(this.loginContext, this.name, login.state));
    if (tried.status !== 'alive') return undefined;
    if (tokenRotation(login.state, tried.state) !== 'spent') return login;
    this.stopSharing();
    return undefined;
  }

  private async captureAnew(): Promise<Login> {
    // A file from a newer version is refused before it could be replaced.
    await loadLogin(this.file).catch((error: unknown) => {
      if (error instanceof NewerState) throw error;
    });
    let login = await this.signIn();
    const rotation = this.shareable ? tokenRotation(login.unused, login.state) : 'none';
    if (rotation === 'spent') this.stopSharing();
    // Most apps that renew a token still honour the old one. Only using it again tells.
    if (rotation === 'renewed' && (await tryState(this.loginContext, this.name, login.unused)).status === 'dead') {
      this.stopSharing();
      // An app may answer a used token by ending the whole login.
      const tried = await tryState(this.loginContext, this.name, login.state);
      login = tried.status === 'alive' ? { ...login, state: tried.state } : await this.signIn();
    }
    await this.saved.save(login);
    return login;
  }

  private async fromFile(): Promise<Login> {
    const { loginContext, name, role } = this;
    const shown = path.relative(loginContext.project.root, this.file);
    const remedy = role.storageState
      ? `Write that file anew, or give roles.${name} a login and a password in its place.`
      : `Sign in by hand: qa auth capture ${name} --headed`;
    const login = await (role.storageState ? loadLogin(this.file) : this.saved.load());
    if (!login) throw new EnvironmentError(`The role "${name}" has no password, and ${shown} does not exist.`, remedy);
    const tried = await this.soundly(() => tryState(loginContext, name, login.state));
    if (tried.status !== 'alive')
      throw checkFailure(loginContext, name, tried, `The login in ${shown} has ended`, remedy);
    if (tokenRotation(login.state, tried.state) !== 'spent') return login;
    if (!role.storageState) await this.saved.save({ ...login, state: tried.state });
    throw new EnvironmentError(
      `The login in ${shown} has single-use tokens, so jobs cannot share it.`,
      `Give roles.${name} a login and a password in .qa/config.yaml, and each job gets its own login.`,
    );
  }

  private signIn(): Promise<FreshLogin> {
    return this.signIns(async () => {
      if (this.rejection) throw this.rejection;
      return this.soundly(async () => {
        const login = await signIn(this.loginContext, this.name).catch((error: unknown) => {
          if (error instanceof LoginRejected && !(error.duringOutage && this.everSignedIn)) this.rejection = error;
          throw error;
        });
        this.everSignedIn = true;
        return login;
      });
    });
  }

  private async soundly<T>(work: () => Promise<T>): Promise<T> {
    const result = await (this.checkIsSound ? work() : withSoundCheck(this.loginContext, this.name, work));
    this.checkIsSound = true;
    return result;
  }

  private fileText(): Promise<string | undefined> {
    return readFile(this.file, 'utf8').catch(() => undefined);
  }
}
