import type { ElementHandle } from 'playwright';
import { readCredential, roleNamed, type Credential } from '../sign-in/credentials.js';
import type { LoginContext } from '../login-context.js';
import type { Transport } from '../sign-in/transport.js';

/** Hands out a role's credentials during one login, and puts them into fields. */
export class Typist {
  /** Whether the app may have seen a password or a code, so that a failure may count towards a lockout. */
  spent = false;
  /** Whether the login asked for a one-time code. */
  readCode = false;
  /** Whether the user name has been handed out, which is all that a login by e-mailed link asks for. */
  readName = false;
  /** Where the one-time code comes from, if the app e-mails it. */
  mailedCode?: () => Promise<string>;
  private waited = 0;
  private waitingSince?: number;

  constructor(
    private readonly loginContext: LoginContext,
    private readonly role: string,
    readonly transport: Transport,
  ) {}

  has(which: Credential): boolean {
    if (which === 'otp' && this.mailedCode) return true;
    return roleNamed(this.loginContext, this.role)[which] !== undefined;
  }

  async read(which: Credential): Promise<string> {
    this.readCode ||= which === 'otp';
    this.readName ||= which === 'username';
    this.waitingSince = Date.now();
    try {
      if (which === 'otp' && this.mailedCode) return await this.mailedCode();
      return await readCredential(this.loginContext, this.role, which);
    } finally {
      this.waited = this.waitedMs;
      this.waitingSince = undefined;
    }
  }

  /** Time spent waiting for 1Password or the next code, which is not the login's. */
  get waitedMs(): number {
    return this.waited + (this.waitingSince ? Date.now() - this.waitingSince : 0);
  }

  /** Says whether the field took the value. It does not while a modal covers it, or when the page redraws it. */
  async type(field: ElementHandle<HTMLElement | SVGElement>, value: string): Promise<boolean> {
    await this.transport.clearField(field);
    // Keys go to whatever has the focus, which must not be a search box.
    const focused = await field.evaluate((element) => {
      element.focus();
      return (element.getRootNode() as Document | ShadowRoot).activeElement === element;
    });
    if (!focused) return false;
    await field.fill(value);
    return true;
  }
}
