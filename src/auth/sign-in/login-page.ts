import { setTimeout as sleep } from 'node:timers/promises';
import { stripVTControlCharacters } from 'node:util';
import type { Page } from 'playwright';
import { isOwnUrl, unsafeTransport } from '../../browser/guard/trust.js';
import type { Guarded } from '../../browser/guarded.js';
import { AppUnreachable, EnvironmentError, messageOf, QaError } from '../../errors.js';
import type { Role } from '../../project/config/schema.js';
import { LoginMail, thenByLink } from './by-mail.js';
import { LoginErrors, maskedScreenshot } from './login-errors.js';
import { roleNamed } from './credentials.js';
import { loginByScript, loginBySteps } from './declared-steps.js';
import type { LoginMethod, Move } from './login-method.js';
import { FormFiller } from '../form/form-filler.js';
import { Typist } from '../form/typist.js';
import { COMPLAINT } from '../form/wording.js';
import type { LoginContext } from '../login-context.js';
import { settleOrSteady, showsMarker } from '../check/signed-in.js';
import { PageLoad } from '../check/page-load.js';
import { Transport } from './transport.js';

/** How long a complaint must stand beside the form before it is taken as the app's last word. */
const COMPLAINT_MS = 500;

/** One go at a role's login, in a context that refuses nothing. */
export class LoginPage {
  readonly typist: Typist;
  /** The origins that the pages passed through. */
  private readonly origins = new Set<string>();
  /** Whether the app answered with a complaint and the login form. */
  wasRefused = false;
  private readonly role: Role;
  private readonly errors: LoginErrors;
  private readonly load: PageLoad[] = [];
  private mail?: LoginMail;

  constructor(
    private readonly loginContext: LoginContext,
    private readonly name: string,
    readonly guarded: Guarded,
  ) {
    this.role = roleNamed(loginContext, name);
    this.typist = new Typist(loginContext, name, new Transport(loginContext));
    this.errors = new LoginErrors(guarded.context);
    guarded.context.on('request', (request) => {
      if (request.isNavigationRequest() && /^http/.test(request.url())) this.origins.add(new URL(request.url()).origin);
    });
    guarded.context.on('page', (page) => this.load.push(new PageLoad(guarded.requests, page, this.isOnItsWay)));
  }

  /** The newest page, as an identity provider may open a popup. */
  get page(): Page {
    const page = this.guarded.context.pages().at(-1);
    if (!page) throw new EnvironmentError(`The browser was closed while "${this.name}" was signing in.`);
    return page;
  }

  get trouble(): string | undefined {
    return this.load.findLast((each) => each.trouble)?.trouble;
  }

  readonly isApp = (url: string): boolean => isOwnUrl(this.guarded.site, url);

  private readonly isOnItsWay = (url: string): boolean => this.isApp(url) || this.origins.has(new URL(url).origin);

  /** The other sites that the login passed through. */
  get loginOrigins(): string[] {
    return [...this.origins].filter((origin) => !this.isApp(origin));
  }

  async open(): Promise<void> {
    const { role } = this;
    const url = new URL(role.login?.url ?? role.signedIn.url, this.guarded.site.baseUrl).href;
    const mail = (this.mail = await LoginMail.begin(this.loginContext, this.name));
    if (mail && role.login?.mail === 'code') this.typist.mailedCode = () => mail.code();
    await this.typist.transport.watch(this.guarded);
    const page = await this.guarded.context.newPage();
    try {
      await page.goto(url, { waitUntil: 'domcontentloaded' });
    } catch (error) {
      const reason = /net::\w+|Timeout \w+/.exec(messageOf(error))?.[0];
      if (!reason) return;
      if (/ERR_CERT/.test(reason)) throw unsafeTransport(this.load[0]?.route.at(-1) ?? url, 'a bad certificate');
      const remedy = /AUTH/.test(reason)
        ? 'It wants HTTP basic auth. Set basicAuth'
        : 'Check that the app is running, and baseUrl';
      const Failure = /AUTH/.test(reason) ? EnvironmentError : AppUnreachable;
      throw new Failure(`The login page ${url} did not load: ${reason}.`, `${remedy} in .qa/config.yaml.`);
    }
  }

  /** Works through the login, and calls `confirm` whenever it may be complete. Gives up with `undefined`. */
  async drive<T>(confirm: () => Promise<T | undefined>): Promise<T | undefined> {
    const { timeouts } = this.loginContext.project.config;
    const { typist, errors } = this;
    const method = this.method();
    const began = Date.now();
    const remaining = (): number => began + typist.waitedMs + timeouts.login * 1000 - Date.now();
    let [lastAction, lastProgress] = [began, began];

    while (remaining() > 0) {
      this.loginContext.signal.throwIfAborted();
      const { page } = this;
      await settleOrSteady(this.guarded, page, this.load.at(-1)!, this.role.signedIn);
      await (typist.spent || lastAction > began ? errors.listen(page) : errors.ignorePresent(page));
      const heard = errors.text;
      const move = await withinTime(method.advance(page), remaining, this.loginContext.signal);
      this.checkTransport();
      if (move === 'acted') {
        lastAction = lastProgress = Date.now();
        if (errors.text === heard) errors.text = '';
        continue;
      }
      const awaited = this.load.some((each) => each.awaited);
      if (awaited) lastProgress = Date.now();
      // Opening a protected page while an identity provider is still at work could restart its flow.
      const mayBeComplete = move === 'finished' || (move === 'askedAgain' && typist.spent && !awaited);
      const confirmed = mayBeComplete && this.isApp(page.url()) && (await confirm());
      if (confirmed) return confirmed;
      const refused = COMPLAINT.test(errors.text) && move !== 'searching' && Date.now() - lastProgress > COMPLAINT_MS;
      const patience = timeouts.check * (move === 'searching' && !this.isErrorPage() ? 3000 : 2000);
      if (refused || Date.now() - lastProgress > patience) {
        this.wasRefused = Boolean(errors.text) && (move === 'askedAgain' || COMPLAINT.test(errors.text));
        return undefined;
      }
      await sleep(100);
    }
    return undefined;
  }

  /** Throws if the page has tried a way that credentials may not take. */
  checkTransport(): void {
    if (this.typist.transport.breach) throw this.typist.transport.breach;
    const [, url] = /^(.*): net::ERR_CERT/.exec(this.trouble ?? '') ?? [];
    if (url && (this.isApp(url) || this.page.url().startsWith('chrome-error:')))
      throw unsafeTransport(url, 'a bad certificate');
  }

  /** Adds the app's own words and a picture to the reason for giving up. */
  async explain(error: unknown): Promise<EnvironmentError> {
    const page = this.guarded.context.pages().at(-1);
    if (page) await this.errors.listen(page);
    const picture = page?.url().startsWith('http') && (await maskedScreenshot(this.loginContext, this.name, page));
    const clean = (text: string): string =>
      stripVTControlCharacters(this.loginContext.redactor.redact(text)).replace(/\p{Cc}+/gu, ' ');
    const said = this.errors.text && ` The app says: "${clean(this.errors.text)}"`;
    const remedy = [error instanceof QaError && error.remedy, picture && `The page as it was left: ${picture}`];
    const Failure = error instanceof AppUnreachable ? AppUnreachable : EnvironmentError;
    return new Failure(`${clean(messageOf(error))}${said}`, remedy.filter(Boolean).join('\n'));
  }

  /** Why no credential was ever asked for. */
  noForm(remedy: string): EnvironmentError {
    const status = this.load[0]?.status ?? 0;
    const where = `${this.page.url().split('?')[0]}${this.isErrorPage() ? `, which answers ${status}` : ''}`;
    const Failure = status === 429 || status > 500 ? AppUnreachable : EnvironmentError;
    return new Failure(
      `No form that takes the password of "${this.name}" was found at ${where}.`,
      status === 401 ? 'If the site is behind HTTP basic auth, set basicAuth in .qa/config.yaml.' : remedy,
    );
  }

  private isErrorPage(): boolean {
    return (this.load[0]?.status ?? 0) >= 400;
  }

  private method(): LoginMethod {
    const { mail, typist } = this;
    const { login, password } = this.role;
    if (!mail || login?.mail !== 'link') return this.formMethod();
    const open = async (page: Page): Promise<void> => {
      const link = await mail.link(this.isOnItsWay);
      typist.transport.clear(link);
      typist.spent = true;
      await page.goto(link, { waitUntil: 'domcontentloaded' });
    };
    return thenByLink(this.formMethod(), () => (password ? typist.spent : typist.readName), open);
  }

  private formMethod(): LoginMethod {
    const { root, config } = this.loginContext.project;
    const { login, signedIn } = this.role;
    if (login?.script) return loginByScript(login.script, root, this.guarded, this.typist);
    if (login?.steps) return loginBySteps(login.steps, this.guarded, this.typist, config.timeouts.check * 3000);
    return new FormFiller(this.typist, this.isApp, (page) => showsMarker(page, signedIn));
  }
}

/** A script, or a page stuck in a loop, would otherwise hold the login for ever. */
async function withinTime(move: Promise<Move>, remaining: () => number, signal: AbortSignal): Promise<Move> {
  for (;;) {
    const result = await Promise.race([move, sleep(500, undefined, { signal, ref: false })]);
    if (result) return result;
    if (remaining() < 0)
      throw new EnvironmentError('The login took too long.', 'Raise timeouts.login if the app is slow.');
  }
}
