import { type Browser, chromium } from 'playwright';
import { EnvironmentError, messageOf } from '../errors.js';
import { findBrowser } from './find.js';

/** A list of what may pass, because an `env:` secret can have any name. */
const NEEDED =
  /^(PATH|HOME|USER|LOGNAME|TMPDIR|LANG|LANGUAGE|LC_\w+|DISPLAY|WAYLAND_DISPLAY|XAUTHORITY|XDG_\w+|DBUS_SESSION_BUS_ADDRESS|FONTCONFIG_\w+|LD_LIBRARY_PATH|SSL_CERT_(FILE|DIR)|CHROME_DEVEL_SANDBOX|(https?|all|no)_proxy)$/i;

/** Playwright drives it over a pipe: no port is open, and the browser exits when our end closes, however we die. */
export async function launch(headed: boolean): Promise<Browser> {
  const executablePath = findBrowser({ headed });
  try {
    return await chromium.launch({
      executablePath,
      headless: !headed,
      env: Object.fromEntries(Object.entries(process.env).filter(([name]) => NEEDED.test(name))),
      args: ['--disable-domain-reliability', '--disable-quic'],
      handleSIGINT: false,
      handleSIGTERM: false,
      handleSIGHUP: false,
    });
  } catch (error) {
    throw new EnvironmentError(
      `The browser ${executablePath} did not start: ${messageOf(error).split('\n')[0]}`,
      `${headed ? 'A window needs a display and a full browser. ' : ''}Check that it runs by itself, or set QA_BROWSER to another.`,
    );
  }
}
