// Takes a fresh clone to where the demo and the tests can run: packages, a build and a browser. It needs only Node.
import { spawnSync } from 'node:child_process';
import { statSync } from 'node:fs';
import path from 'node:path';

process.chdir(path.resolve(import.meta.dirname, '..'));

const succeeds = (command, args, options) =>
  spawnSync(command, args, { stdio: ['ignore', 2, 2], ...options }).status === 0;
const changedAt = (file) => statSync(file, { throwIfNoEntry: false })?.mtimeMs ?? 0;

function stop(message) {
  console.error(message);
  process.exit(1);
}

if (changedAt('node_modules/.package-lock.json') < changedAt('package-lock.json')) {
  console.error('Installing packages…');
  if (!succeeds('npm', ['ci', '--include=dev', '--ignore-scripts', '--no-audit', '--no-fund']))
    stop('`npm ci` failed.');
}
if (!succeeds('npm', ['run', '--silent', 'build'])) stop('`npm run build` failed.');

const { findBrowser } = await import('../dist/browser/chromium/find.js');
async function whyNoBrowser() {
  try {
    await findBrowser({ headed: false });
    return undefined;
  } catch (error) {
    return `${error.message}\n${error.remedy ?? ''}`;
  }
}

const isRoot = process.getuid?.() === 0;
if (!process.env.QA_BROWSER && (await whyNoBrowser())) {
  console.error("No Chrome or Chromium is installed. Trying Playwright's download…");
  const install = ['node_modules/playwright/cli.js', 'install', '--only-shell', 'chromium'];
  const downloaded = succeeds(process.execPath, install, { timeout: 300_000 });
  if (downloaded && isRoot) succeeds(process.execPath, ['node_modules/playwright/cli.js', 'install-deps', 'chromium']);
  if (!downloaded && isRoot) {
    console.error("Trying Debian's package…");
    const env = { ...process.env, DEBIAN_FRONTEND: 'noninteractive' };
    succeeds('apt-get', ['update', '-qq'], { env });
    succeeds('apt-get', ['install', '-y', '-qq', 'chromium-headless-shell', 'fonts-liberation'], { env });
  }
}
const trouble = await whyNoBrowser();
if (trouble) stop(trouble);
