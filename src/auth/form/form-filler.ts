import { setTimeout as sleep } from 'node:timers/promises';
import type { Page, Request } from 'playwright';
import { EnvironmentError, QaError } from '../../errors.js';
import type { LoginMethod, Move } from '../sign-in/login-method.js';
import { survey, type Control, type Screen } from './controls.js';
import { findCookieButton, findLoginForm, findOpeners, findWayOn, type LoginForm } from './recognise.js';
import type { Typist } from './typist.js';

const CLICK_MS = 3000;
const SELF_SENDING_MS = 500;
/** Lets a form that is drawn late appear, before a link leads away from it. */
const BEFORE_LEAVING_MS = 500;

/** Finds its own way through a login. Each credential is sent once, whatever the page shows afterwards. */
export class FormFiller implements LoginMethod {
  private readonly sent = { username: new Set<string>(), password: false, code: false };
  private readonly clicked = new Set<string>();
  private formlessSince?: number;

  constructor(
    private readonly typist: Typist,
    private readonly isApp: (url: string) => boolean,
    private readonly isSignedIn: (page: Page) => Promise<boolean>,
  ) {}

  async advance(page: Page): Promise<Move> {
    if (this.typist.spent && (await this.isSignedIn(page))) return 'finished';
    try {
      return await this.act(await survey(page));
    } catch (error) {
      if (error instanceof QaError) throw error;
      // The page changed under us. The next look sees what it has become.
      return 'searching';
    }
  }

  private async act(screens: Screen[]): Promise<Move> {
    const form = findLoginForm(screens);
    const wayOn = this.typist.spent && !form ? findWayOn(screens, this.isApp) : undefined;
    const due = form && this.isDue(form);
    if ((due || wayOn || !this.typist.spent) && (await this.clickOnce(findCookieButton(screens)))) return 'acted';
    if (due) return (await this.send(form)) ? 'acted' : 'searching';
    if (await this.clickOnce(wayOn)) return 'acted';
    if (form) return 'askedAgain';
    if (this.typist.spent) return 'finished';

    this.formlessSince ??= Date.now();
    if (Date.now() - this.formlessSince < BEFORE_LEAVING_MS) return 'searching';
    for (const opener of findOpeners(screens)) {
      if (!(await this.clickOnce(opener))) continue;
      this.formlessSince = undefined;
      return 'acted';
    }
    return 'searching';
  }

  private isDue({ username, password, code }: LoginForm): boolean {
    if (code.length > 0 && !this.sent.code)
      return this.sent.password || Boolean(password) || this.sent.username.size > 0;
    if (this.sent.password) return false;
    // An app may ask for the name only to choose an identity provider, which then asks again.
    return Boolean(password) || (username !== undefined && !this.sent.username.has(originOf(username)));
  }

  private async send(form: LoginForm): Promise<boolean> {
    const { typist, sent } = this;
    const { username, password, ticks, unknown } = form;
    if (unknown[0])
      throw new EnvironmentError(
        `The login form also requires "${unknown[0].label || unknown[0].hints}".`,
        'Describe this login with login.steps in .qa/config.yaml.',
      );
    const entries: [Control, string][] = [];
    if (username && !(username.filled && sent.username.has(originOf(username))))
      entries.push([username, await typist.read('username')]);
    if (password) entries.push([password, await typist.read('password')]);
    const fields = await Promise.all(entries.map(([control]) => control.element()));
    for (const [index, field] of fields.entries()) {
      if (!(await typist.type(field, entries[index]![1]))) return false;
      // Some forms enable their button only on a key event.
      await field.press('End');
    }
    for (const box of ticks) await (await box.element()).evaluate((element) => element.click());
    // A script that starts late may have emptied the fields again.
    for (const field of fields) if (!(await field.inputValue())) return false;

    // Beside a password, a code field that is not required is for the accounts that have one.
    const code = password && !form.code[0]?.required && !typist.has('otp') ? [] : form.code;
    const digits = code.length > 0 ? await typist.read('otp') : '';
    if (username) sent.username.add(originOf(username));
    sent.password ||= Boolean(password);
    sent.code ||= code.length > 0;
    typist.spent ||= sent.password || sent.code;
    if (code.length > 0 && (await this.typeCode(code, digits))) return true;

    const last = code.at(-1) ?? password ?? username!;
    if (!(form.submit && (await click(form.submit))))
      await (await last.element()).press('Enter', { noWaitAfter: true });
    return true;
  }

  /** Says whether the form sent itself, as many do on the last digit. Sent twice, the code would be a used one. */
  private async typeCode(boxes: Control[], digits: string): Promise<boolean> {
    const page = boxes[0]!.frame.page();
    let sentItself = false;
    const notice = (request: Request): void => {
      sentItself ||=
        `${request.url()} ${request.postData()}`.replace(/\D/g, '').includes(digits) || request.isNavigationRequest();
    };
    page.on('request', notice);
    try {
      for (const [index, box] of boxes.entries())
        await this.typist.type(await box.element(), boxes.length > 1 ? digits.charAt(index) : digits);
      await sleep(SELF_SENDING_MS);
      return sentItself;
    } finally {
      page.off('request', notice);
    }
  }

  private async clickOnce(control: Control | undefined): Promise<boolean> {
    if (!control) return false;
    const key = `${control.frame.url().split('?')[0]} ${control.label} ${control.href}`;
    if (this.clicked.has(key)) return false;
    this.clicked.add(key);
    return click(control);
  }
}

const originOf = ({ frame }: Control): string => new URL(frame.url()).origin;

/** Tries first and clicks second, so that a slow answer to a click is never taken for a click that did not happen. */
async function click(control: Control): Promise<boolean> {
  const element = await control.element();
  try {
    await element.click({ trial: true, timeout: CLICK_MS });
  } catch {
    return false;
  }
  await element.click({ noWaitAfter: true, force: true });
  return true;
}
