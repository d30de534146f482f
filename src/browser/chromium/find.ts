import { accessSync, constants, statSync } from 'node:fs';
import { homedir } from 'node:os';
import path from 'node:path';
import { globSync } from 'tinyglobby';
import { EnvironmentError } from '../../errors.js';
import { playwright } from '../../playwright.js';

const SHELLS = ['chromium-headless-shell', 'chrome-headless-shell'];
const BROWSERS = ['google-chrome-stable', 'google-chrome', 'chromium', 'chromium-browser'];
const MAC_APPS = ['Google Chrome', 'Chromium'];

function isExecutable(file: string): boolean {
  try {
    accessSync(file, constants.X_OK);
    return statSync(file).isFile();
  } catch {
    return false;
  }
}

function onPath(names: string[], env: NodeJS.ProcessEnv): string[] {
  const folders = (env.PATH ?? '').split(path.delimiter).filter((folder) => path.isAbsolute(folder));
  return names.flatMap((name) => folders.map((folder) => path.join(folder, name)));
}

/** Playwright names only its full browser. The shell of the same revision lies in a folder beside it. */
function downloadedShells(): string[] {
  const [, root, revision] = /^(.*)\/chromium-(\d+)\//.exec(playwright().chromium.executablePath()) ?? [];
  if (!root) return [];
  const cwd = path.join(root, `chromium_headless_shell-${revision}`);
  return globSync('*/{chrome-headless-shell,headless_shell}', { cwd, absolute: true });
}

/** The path of the browser to launch. A headless shell comes first, as it is faster and smaller. */
export function findBrowser({
  headed = false,
  env = process.env,
}: { headed?: boolean; env?: NodeJS.ProcessEnv } = {}): string {
  const named = env.QA_BROWSER;
  if (named) {
    const found = (named.includes('/') ? [path.resolve(named)] : onPath([named], env)).find(isExecutable);
    if (found) return found;
    throw new EnvironmentError(
      `QA_BROWSER names "${named}", which is not an executable file.`,
      'Set it to the path of Chrome or Chromium, or unset it.',
    );
  }
  const found = [
    ...(headed ? [] : [...onPath(SHELLS, env), ...downloadedShells()]),
    ...onPath(BROWSERS, env),
    ...MAC_APPS.flatMap((app) =>
      ['/', homedir()].map((root) => path.join(root, `Applications/${app}.app/Contents/MacOS/${app}`)),
    ),
    playwright().chromium.executablePath(),
  ].find(isExecutable);
  if (found) return found;
  throw new EnvironmentError(
    `No Chrome or Chromium${headed ? ' that can show a window' : ''} was found.`,
    'Install Chrome or Chromium, run `npx playwright install chromium`, or set QA_BROWSER to a browser executable.',
  );
}
