import { randomUUID } from 'node:crypto';
import { rm } from 'node:fs/promises';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Guarded, SavedState } from '../browser/guarded.js';
import type { SharedBrowser } from '../browser/chromium/shared-browser.js';
import { cached } from '../cached.js';
import { UsageError } from '../errors.js';
import type { Config } from '../project/config/schema.js';
import { authFolder } from './state/auth-folder.js';
import { signInByHand } from './sign-in/by-hand.js';
import { addressOf } from './sign-in/by-mail.js';
import { readCredential, type Credential } from './sign-in/credentials.js';
import { RoleLogin } from './role-login.js';
import type { MailServer } from '../mail/mailpit.js';
import { mailServerOf } from './mail-access.js';
import { references } from './secrets/secrets.js';
import { openContext, withContext, type LoginOptions, type LoginContext, loginContextFor } from './login-context.js';
import { checkSignedIn, type LoginStatus } from './check/signed-in.js';
import { saveLogin, stateFile, type Login } from './state/state-file.js';
import { holdsRefreshToken, tokenRotation } from './state/token-rotation.js';
import { checkFailure, questionFor, tryState } from './check/saved-state.js';
import { checkPublicVisit, checkVisit, looksAsConfigured, type Visit, type VisitPlan } from './visit.js';

type Tried<T> = { finding: LoginStatus; result?: T };

/** Another run may end each new login by signing in at the same moment, but not this often in a row. */
const MOST_RENEWALS = 3;

/** Every `env:NAME` that the config names, to be withheld from jobs. */
export function secretVariables(config: Config): string[] {
  return references(config).flatMap((source) => (source.startsWith('env:') ? source.slice('env:'.length) : []));
}

/** The logins of one run. */
export class Logins {
  private readonly loginContext: LoginContext;
  private readonly roles = new Map<string, RoleLogin>();
  /** The open contexts. Those with a copy of a shared login say whose, and what it held at the start. */
  private readonly contexts = new Map<Guarded, { keeper: RoleLogin; state: SavedState } | undefined>();
  /** Shared states of which some copy has replaced a token in a refresh. */
  private readonly refreshed = new WeakSet<SavedState>();
  private readonly throwawayFiles: string[] = [];

  constructor(options: LoginOptions) {
    this.loginContext = loginContextFor(options);
  }

  mailServer(): Promise<MailServer | undefined> {
    return mailServerOf(this.loginContext);
  }

  /** Signs in afresh, confirms the login and saves it. A role that has only a state file has that confirmed. */
  async capture(role: string): Promise<void> {
    await this.loginContext.browser.despiteCrash(() => this.keeperOf(role).capture());
  }

  /** The same, with a person signing in, in a window of `headed`. */
  async captureByHand(role: string, headed: SharedBrowser): Promise<void> {
    const keeper = this.keeperOf(role);
    if (keeper.role.storageState)
      throw new UsageError(
        `The role "${role}" names its own storageState file, which qa never writes.`,
        `Remove roles.${role}.storageState from .qa/config.yaml to sign in by hand.`,
      );
    await keeper.captureBy(() => signInByHand(this.loginContext, role, headed));
  }

  /** Where a role's shared login is kept, and whether jobs can share it, as far as this run knows. */
  describe(role: string): { file: string; shared: boolean } {
    const { file, shareable } = this.keeperOf(role);
    return { file, shared: shareable };
  }

  /** A guarded context whose login was just confirmed, with one page for the job. */
  open(role: string | undefined, plan: VisitPlan): Promise<Visit> {
    return this.loginContext.browser.despiteCrash(async () => {
      if (role === undefined) return this.enter(plan);
      const keeper = this.keeperOf(role);
      const shared = plan.policy.testsLogin
        ? undefined
        : await this.useShared(keeper, (login) => this.tryVisit(keeper, login, plan));
      return shared ?? this.enter(plan, keeper, await keeper.throwaway());
    });
  }

  /** Whether a site that needs no login is up. */
  checkSite(): Promise<LoginStatus['status']> {
    return this.loginContext.browser.despiteCrash(() => withContext(this.loginContext, {}, checkPublicVisit));
  }

  /** A state file with a live login, for a ticket's setup and teardown. */
  statePath(role: string): Promise<string> {
    return this.loginContext.browser.despiteCrash(async () => {
      const keeper = this.keeperOf(role);
      const shared = await this.useShared(keeper, async ({ state }) => {
        const tried = await tryState(this.loginContext, role, state);
        if (tokenRotation(state, tried.state) === 'spent') keeper.stopSharing();
        return { finding: tried, result: keeper.shareable ? keeper.file : undefined };
      });
      if (shared) return shared;
      const { root } = this.loginContext.project;
      const file = stateFile(root, `${role}.${randomUUID()}`);
      const login = await keeper.throwaway();
      await authFolder(root);
      this.throwawayFiles.push(file);
      saveLogin(file, login);
      return file;
    });
  }

  /** For tickets that test the login. Each `otp` is one that has not been used. */
  credential(role: string, which: Credential): Promise<string> {
    return readCredential(this.loginContext, role, which);
  }

  /** Where a role gets its mail, if that is known. */
  address(role: string): Promise<string | undefined> {
    return addressOf(this.loginContext, role);
  }

  async close(): Promise<void> {
    await Promise.allSettled([...this.contexts.keys()].map((guarded) => guarded.close()));
    this.contexts.clear();
    await Promise.all(this.throwawayFiles.splice(0).map((file) => rm(file, { force: true })));
  }

  private keeperOf(role: string): RoleLogin {
    return cached(this.roles, role, () => new RoleLogin(this.loginContext, role));
  }

  /** Tries the shared login, renewing it when it is dead. Gives `undefined` once it proves not to be shareable. */
  private async useShared<T>(keeper: RoleLogin, attempt: (login: Login) => Promise<Tried<T>>): Promise<T | undefined> {
    let dead: Login | undefined;
    for (let renewals = 0; ; renewals++) {
      await this.noticeRotation(keeper);
      if (dead && this.refreshed.has(dead.state)) keeper.stopSharing();
      const login = keeper.shareable && (await keeper.shared(dead));
      if (!login || !keeper.shareable) return undefined;
      const { finding, result } = await attempt(login);
      if (finding.status === 'alive') return result;
      if (finding.status === 'unreachable' || renewals === MOST_RENEWALS) {
        const lead = `Each new login of "${keeper.name}" ends at once`;
        const remedy = `If someone else uses the account, give the tests their own. Or set roles.${keeper.name}.login.shared: false.`;
        throw checkFailure(this.loginContext, keeper.name, finding, lead, remedy);
      }
      dead = login;
    }
  }

  private async tryVisit(keeper: RoleLogin, login: Login, plan: VisitPlan): Promise<Tried<Visit>> {
    const { loginContext } = this;
    if (!looksAsConfigured(loginContext, plan.emulation)) {
      const tried = await tryState(loginContext, keeper.name, login.state);
      if (tried.status !== 'alive') return { finding: tried };
      const spent = tokenRotation(login.state, tried.state) === 'spent';
      if (spent) keeper.stopSharing();
      return {
        finding: tried,
        result: await this.enter(plan, keeper, spent ? { ...login, state: tried.state } : login, !spent),
      };
    }
    const visit = await this.enter(plan, keeper, login, true);
    let finding: LoginStatus | undefined;
    try {
      finding = await checkSignedIn(visit.guarded, visit.page, questionFor(loginContext, keeper.name));
      return { finding, result: visit };
    } finally {
      if (finding?.status !== 'alive') await visit.close();
    }
  }

  /** `state` is what an earlier visit has made of the login. */
  private async enter(
    plan: VisitPlan,
    keeper?: RoleLogin,
    login?: Login,
    isShared = false,
    state = login?.state,
  ): Promise<Visit> {
    const { loginContext } = this;
    const policy = { ...plan.policy, loginOrigins: login?.loginOrigins ?? [] };
    const guarded = await openContext(loginContext, { ...plan, policy, state });
    this.contexts.set(guarded, isShared && keeper && login ? { keeper, state: login.state } : undefined);
    return {
      guarded,
      page: await guarded.context.newPage(),
      check: () =>
        keeper ? checkVisit(loginContext, keeper.name, guarded, plan.emulation) : checkPublicVisit(guarded),
      copy: async () => {
        if (policy.testsLogin || (keeper && !(isShared && keeper.shareable))) return undefined;
        const now = await guarded.saveState();
        if (holdsRefreshToken(now) || guarded.log.some(({ type }) => type === 'refresh')) return undefined;
        const readOnly: VisitPlan = { ...plan, policy: { ...plan.policy, writes: 'none' } };
        return ({ mayWrite }) => this.enter(mayWrite ? plan : readOnly, keeper, login, isShared, now);
      },
      close: async (tracePath, earlier) => {
        if (keeper) await this.noticeRotation(keeper, guarded);
        this.contexts.delete(guarded);
        await guarded.close(tracePath, earlier);
      },
    };
  }

  /** Finds out whether a copy of the shared login has used up its refresh token, which ends all other copies. */
  private async noticeRotation(keeper: RoleLogin, closing?: Guarded): Promise<void> {
    for (const [guarded, copy] of this.contexts) {
      if (copy?.keeper !== keeper || !keeper.shareable || (closing && guarded !== closing)) continue;
      const sawRefresh = guarded.log.some(({ type }) => type === 'refresh');
      // A refresh at an unusual URL is not logged as one, so a context that ends is looked at regardless.
      if (!sawRefresh && !(closing && holdsRefreshToken(copy.state))) continue;
      // A page that shows a dialog does not answer.
      const now = await Promise.race([
        guarded.saveState().catch(() => undefined),
        sleep(5000, undefined, { ref: false }),
      ]);
      const rotation = now ? tokenRotation(copy.state, now) : 'none';
      if (rotation === 'spent') keeper.stopSharing();
      if (rotation === 'renewed' && sawRefresh) this.refreshed.add(copy.state);
    }
  }
}
