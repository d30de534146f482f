import path from 'node:path';
import type { BrowserContext, Page } from 'playwright';
import { loadedFrames } from '../../browser/chromium/frames.js';
import { replaceFile } from '../../replace-file.js';
import { authFolder } from '../state/auth-folder.js';
import { COMPLAINT } from '../form/wording.js';
import type { LoginContext } from '../login-context.js';

const MESSAGES =
  '[role=alert], [aria-live=assertive], [class*=error i], [id*=error i], [class*=danger], [class*=invalid-feedback], [class*=negative]';
const LONGEST = 300;

/** Collects what the app says against a login. A toast may be gone by the time the login is given up. */
export class LoginErrors {
  /** The latest that it said. */
  text = '';
  private before = new Set<string>();

  constructor(context: BrowserContext) {
    context.on('dialog', (dialog) => {
      if (dialog.message()) this.text = dialog.message();
      dialog.dismiss().catch(() => {});
    });
  }

  /** Notes what the page says before anything is sent, as that is no complaint. */
  async ignorePresent(page: Page): Promise<void> {
    this.before = new Set(await candidates(page));
  }

  async listen(page: Page): Promise<void> {
    const lines = (await candidates(page)).filter((line) => !this.before.has(line));
    const worded = lines.filter((line) => COMPLAINT.test(line));
    if (lines.length > 0) this.text = [...new Set(worded.length > 0 ? worded : lines)].slice(0, 3).join(' ');
  }
}

async function candidates(page: Page): Promise<string[]> {
  const textsOf = async (selector: string): Promise<string[]> => {
    const reads = loadedFrames(page).map((frame) => frame.locator(selector).allInnerTexts());
    return (await Promise.all(reads.map((read) => read.catch(() => [])))).flat();
  };
  const linesOf = (texts: string[]): string[] =>
    texts
      .flatMap((text) => text.split('\n').map((line) => line.trim()))
      .filter((line) => line && line.length < LONGEST);
  // A longer text with such a class is a wrapper, or the whole page.
  const marked = linesOf((await textsOf(`${MESSAGES} >> visible=true`)).filter((text) => text.length < LONGEST));
  return [...marked, ...linesOf(await textsOf('body')).filter((line) => COMPLAINT.test(line))];
}

/** Saves a picture of the page with every field masked, and gives its path from the project's root. */
export async function maskedScreenshot(
  loginContext: LoginContext,
  role: string,
  page: Page,
): Promise<string | undefined> {
  const { project, redactor } = loginContext;
  const file = path.join(await authFolder(project.root), `${role}.failed.png`);
  try {
    const mask = [];
    for (const frame of loadedFrames(page)) {
      mask.push(frame.locator('input:not([type=submit], [type=button], [type=checkbox]), textarea, [contenteditable]'));
      // A debug page may repeat what was posted.
      const lines = (await frame.locator('body').allInnerTexts()).flatMap((text) => text.split(/[\n\t]/));
      mask.push(...lines.filter((line) => redactor.contains(line)).map((line) => frame.getByText(line)));
    }
    replaceFile(file, await page.screenshot({ mask, maskColor: '#888' }), { mode: 0o600 });
    return path.relative(project.root, file);
  } catch {
    return undefined;
  }
}
