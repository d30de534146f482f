import { mkdtemp, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { stripVTControlCharacters } from 'node:util';
import type { Browser } from 'playwright';
import { EnvironmentError, messageOf } from '../../errors.js';
import { playwright } from '../../playwright.js';
import { findBrowser } from './find.js';
import { surviveLateAnswers } from './late-answers.js';

/** A list of what may pass, because an `env:` secret can have any name. */
const NEEDED =
  /^(PATH|HOME|USER|LOGNAME|TMPDIR|LANG|LANGUAGE|LC_\w+|DISPLAY|WAYLAND_DISPLAY|XAUTHORITY|XDG_\w+|DBUS_SESSION_BUS_ADDRESS|FONTCONFIG_\w+|LD_LIBRARY_PATH|SSL_CERT_(FILE|DIR)|CHROME_DEVEL_SANDBOX|(https?|all|no)_proxy)$/i;

/** A full browser would show a PDF in its own viewer. With this it downloads one, as the headless shell does. */
const PREFERENCES = { plugins: { always_open_pdf_externally: true } };

/**
 * These save about a twentieth of a run's memory and CPU: the network is served by the browser's own process, a frame is
 * kept from one page of a site to the next, and freed memory is given back sooner.
 */
const FEATURES_ON = 'NetworkServiceInProcess2';
const FEATURES_OFF = 'RenderDocument,PartitionAllocLargeEmptySlotSpanRing,PartitionAllocLargeThreadCacheSize';

/**
 * Chromium takes a closed control pipe as the cue to shut down in good order, and on the way it sends the requests
 * that were waiting for the guard. This relays the pipe, and kills the browser's process group before it can notice.
 * It also fills the empty profile that Playwright has made, and adds to its lists of features, which no option of a
 * launch does.
 */
const TETHER = `#!/bin/sh
for argument; do
  case $argument in
    --user-data-dir=*) profile=\${argument#*=}/Default ;;
    --enable-features=*) argument=$argument,${FEATURES_ON} ;;
    --disable-features=*) argument=$argument,${FEATURES_OFF} ;;
  esac
  shift && set -- "$@" "$argument"
done
mkdir -p "$profile" && echo '${JSON.stringify(PREFERENCES)}' >"$profile/Preferences"
{ cat <&3; kill -s KILL -- -$$; } | { "$QA_BROWSER" "$@" 3<&0 </dev/null; kill -s KILL -- -$$; }
`;

/** Playwright drives it over a pipe, so no port is open, and the browser ends with our process, however that dies. */
export async function launch(headed: boolean, artifactsDir?: string): Promise<Browser> {
  const executable = findBrowser({ headed });
  const inherited = Object.entries(process.env).filter(([name]) => NEEDED.test(name));
  const folder = await mkdtemp(path.join(tmpdir(), 'qa-browser-'));
  const tether = path.join(folder, 'tether');
  try {
    await writeFile(tether, TETHER, { mode: 0o700 });
    const { chromium } = playwright();
    surviveLateAnswers(chromium);
    return await chromium.launch({
      executablePath: tether,
      headless: !headed,
      artifactsDir,
      env: { ...Object.fromEntries(inherited), QA_BROWSER: executable },
      // An app that is allowed the camera or the microphone gets a test signal, and never the machine's own.
      args: [
        '--disable-domain-reliability',
        '--disable-quic',
        '--use-fake-device-for-media-stream',
        '--auto-accept-camera-and-microphone-capture',
      ],
      handleSIGINT: false,
      handleSIGTERM: false,
      handleSIGHUP: false,
    });
  } catch (error) {
    const message = stripVTControlCharacters(messageOf(error));
    const complaints = [...message.matchAll(/\[err\] (?:\[.*?\] )?(.+)/g)].map(([, line]) => line!);
    // Chromium complains of a missing D-Bus on every start, good or bad.
    const cause = complaints.findLast((line) => !/\bd?bus\b/i.test(line)) ?? message.split('\n')[0];
    const remedy = message.includes('EACCES')
      ? `Set TMPDIR to a folder from which programs may run, which ${tmpdir()} is not.`
      : `${headed ? 'A window needs a display and a full browser. ' : ''}Check that it runs by itself, or set QA_BROWSER to another.`;
    throw new EnvironmentError(`The browser ${executable} did not start: ${cause}`, remedy);
  } finally {
    await rm(folder, { recursive: true, force: true });
  }
}
