// Decides what the controls on a screen are for. Nothing here touches the page.
import type { Control, Screen } from './controls.js';
import * as says from './wording.js';

/** The fields of one step of a login. */
export interface LoginForm {
  username?: Control;
  password?: Control;
  /** One field, or one for each digit. */
  code: Control[];
  /** Boxes that the form demands. */
  ticks: Control[];
  /** Fields that the form demands and that no credential fits. */
  unknown: Control[];
  submit?: Control;
}

/** Neighbouring fields, and the button that sends them. */
interface Group {
  fields: Control[];
  submit?: Control;
}

const wordsOf = (control: Control): string => `${control.label} ${control.hints}`;
const isEntry = (field: Control): boolean =>
  field.kind === 'field' && field.type !== 'search' && !says.MARGINAL_FIELD.test(wordsOf(field));
const placeOf = (screen: Screen): string => URL.parse(screen.url)?.pathname ?? '';

export function findLoginForm(screens: Screen[]): LoginForm | undefined {
  const forms = screens.flatMap((screen) => groupsOf(screen).flatMap((group) => asLoginForm(group, screen) ?? []));
  const rank = (form: LoginForm): number =>
    (form.password ? 2 : 0) + (says.LOG_IN.test(form.submit?.label ?? '') ? 1 : 0);
  return forms.toSorted((a, b) => rank(b) - rank(a))[0];
}

/** Form elements alone do not tell: many logins have none, and some sites wrap the whole page in one. */
function groupsOf({ controls }: Screen): Group[] {
  const groups: Group[] = [];
  let open: Group | undefined;
  for (const control of controls) {
    if (control.kind === 'field' || control.kind === 'checkbox') {
      if (open?.fields[0]?.form !== control.form) groups.push((open = { fields: [] }));
      open?.fields.push(control);
    } else if (open && sends(control, open)) {
      open.submit = control;
      open = undefined;
    }
  }
  return groups;
}

function sends(button: Control, { fields }: Group): boolean {
  const { label } = button;
  if (button.inCookieBanner || says.BESIDE_THE_POINT.test(label)) return false;
  if (says.PROVIDER.test(label) && !says.OWN_CREDENTIALS.test(label)) return false;
  if (button.form !== fields[0]?.form && button.form !== -1) return false;
  // A link that leads somewhere is a way out of the form, such as "Sign in" under a sign-up form.
  if (button.kind === 'link' && button.href && !/#$|^javascript:/.test(button.href)) return false;
  if (button.type === 'submit' && button.form !== -1) return true;
  return [says.LOG_IN, says.PROCEED, says.SIGN_UP, says.OTHER_PURPOSE].some((words) => words.test(label));
}

function asLoginForm({ fields: all, submit }: Group, screen: Screen): LoginForm | undefined {
  const fields = all.filter(isEntry);
  const last = fields.at(-1);
  if (!last) return undefined;
  const action = submit?.label ?? '';
  const isOther = (text: string): boolean =>
    (says.SIGN_UP.test(text) || says.OTHER_PURPOSE.test(text)) && !says.LOG_IN.test(text);
  const code = codeFields(fields, screen);
  const passwords = fields.filter((field) => field.type === 'password' && !code.includes(field));
  const [password] = passwords;
  if (passwords.length > 1 || isOther(action)) return undefined;
  const saysLogin = says.LOG_IN.test(action) || password?.autocomplete === 'current-password';
  if (!saysLogin && code.length === 0 && (isOther(last.context) || password?.autocomplete === 'new-password'))
    return undefined;

  const before = fields.slice(0, password && fields.indexOf(password)).filter((field) => !code.includes(field));
  const username =
    before.findLast((field) => field.autocomplete.includes('username')) ??
    before.findLast((field) => field.type === 'email' || says.USERNAME.test(wordsOf(field))) ??
    (password && before.at(-1));
  if (!password && code.length === 0 && !(username && asksForNameFirst(username, fields, action, screen)))
    return undefined;

  const wanting = all.filter((field) => field.required && !field.filled);
  const unknown = fields.filter((field) => wanting.includes(field) && ![username, password, ...code].includes(field));
  return { username, password, code, submit, unknown, ticks: wanting.filter((field) => field.kind === 'checkbox') };
}

/** A lone e-mail field is far more often a newsletter, whose German button even reads "Anmelden". */
function asksForNameFirst(field: Control, fields: Control[], action: string, screen: Screen): boolean {
  if (fields.length > 1 || says.OTHER_PURPOSE.test(`${field.context} ${action}`)) return false;
  if (field.autocomplete.includes('username')) return true;
  if (field.marginal || (action && !says.LOG_IN.test(action) && !says.PROCEED.test(action))) return false;
  const page = `${field.context} ${screen.headings}`;
  return says.LOG_IN.test(page) || says.LOGIN_URL.test(placeOf(screen)) || /^(log|sign) ?in$/i.test(action);
}

function codeFields(fields: Control[], screen: Screen): Control[] {
  const boxes = fields.filter((field) => field.maxLength === 1);
  if (boxes.length >= 4) return boxes;
  const asked = says.ONE_TIME_CODE.test(`${screen.headings} ${placeOf(screen)}`);
  const named = fields.filter(
    (field) =>
      field.autocomplete === 'one-time-code' ||
      says.ONE_TIME_CODE.test(wordsOf(field)) ||
      (asked && says.CODE.test(wordsOf(field))),
  );
  if ((asked || named.length > 0) && (fields.length === 6 || fields.length === 8)) return fields;
  return named.slice(0, 1);
}

const clickable = (screens: Screen[]): Control[] =>
  screens.flatMap(({ controls }) => controls).filter(({ kind }) => kind === 'button' || kind === 'link');

export function findCookieButton(screens: Screen[]): Control | undefined {
  const buttons = clickable(screens).filter((control) => control.inCookieBanner);
  const saying = (words: RegExp): Control | undefined => buttons.find(({ label }) => words.test(label));
  return saying(says.FEWEST_COOKIES) ?? saying(says.ANY_COOKIES);
}

/** What may bring up a login form, the likeliest first. */
export function findOpeners(screens: Screen[]): Control[] {
  // A header's "Login" follows its search box, but does not send it.
  const isSent = ({ fields, submit }: Group): boolean =>
    fields.some(isEntry) || (submit?.type === 'submit' && submit.form !== -1 && !says.LOG_IN.test(submit.label));
  const submits = screens.flatMap((screen) =>
    groupsOf(screen)
      .filter(isSent)
      .map((group) => group.submit),
  );
  const candidates = clickable(screens).filter((control) => {
    const { label, href } = control;
    if (submits.includes(control) || label.length > 60 || says.LOG_OUT.test(`${label} ${href}`)) return false;
    if (/newsletter/i.test(`${label} ${href}`) || says.BESIDE_THE_POINT.test(label)) return false;
    const viaProvider = says.COMPANY_PROVIDER.test(label) || /^(continue with|weiter mit)/i.test(label);
    return viaProvider || says.LOG_IN.test(label || control.hints);
  });
  const providers = candidates.filter(({ label }) => says.PROVIDER.test(label) && !says.OWN_CREDENTIALS.test(label));
  // With a choice of public providers, nothing says which of them the password belongs to.
  const provider =
    providers.length === 1 ? providers : providers.filter(({ label }) => says.COMPANY_PROVIDER.test(label));
  return [...candidates.filter((control) => !providers.includes(control)), ...provider];
}

/** The button that gets past a screen between the password and the app: a consent, or an offer to decline. */
export function findWayOn(screens: Screen[], isApp: (url: string) => boolean): Control | undefined {
  for (const screen of screens) {
    const buttons = clickable([screen]).filter((control) => !control.inCookieBanner);
    const place = placeOf(screen);
    // On the app's own pages, "Approve" or "Continue" could change data.
    const inLogin = !isApp(screen.url) || says.LOGIN_URL.test(place) || /consent/.test(place);
    const embedded = Boolean(screen.controls[0]?.frame.parentFrame());
    if (!inLogin || embedded) continue;
    const asksConsent = !isApp(screen.url) || says.CONSENT_PAGE.test(`${place} ${screen.headings}`);
    const consent = buttons.find(({ kind, label }) => asksConsent && kind === 'button' && says.CONSENT.test(label));
    const found = buttons.find(({ label }) => says.LATER.test(label)) ?? consent;
    if (found) return found;
  }
  return undefined;
}
