import { existsSync } from 'node:fs';
import path from 'node:path';
import { execa } from 'execa';
import { signsInAlone } from '../auth/sign-in/credentials.js';
import { opVersion } from '../auth/secrets/one-password.js';
import { references } from '../auth/secrets/secrets.js';
import { type LoginContext, loginContextFor } from '../auth/login-context.js';
import { SavedLogin } from '../auth/state/saved-login.js';
import { loadLogin } from '../auth/state/state-file.js';
import { findBrowser } from '../browser/chromium/find.js';
import { SharedBrowser } from '../browser/chromium/shared-browser.js';
import { EnvironmentError } from '../errors.js';
import { inspectTickets, loadProject } from '../project/load.js';
import { problemsError } from '../project/input/problem.js';
import type { Project } from '../project/project.js';
import { Redactor } from '../redact/redactor.js';
import { reachApp, trueBaseUrl } from './address.js';
import { Checkup, Warning, type Diagnosis } from './checkup.js';
import { examineCodex } from './doctor-codex.js';

/** Checks all that a run depends on. It neither signs in nor asks a model. */
export async function doctor(
  cwd: string,
  signal: AbortSignal,
  onDiagnosis: (diagnosis: Diagnosis) => void,
): Promise<Diagnosis[]> {
  const redactor = new Redactor();
  const browser = new SharedBrowser({ redactor });
  const checkup = new Checkup(signal, (text) => redactor.redact(text), onDiagnosis);
  let project: Project | undefined;
  try {
    await checkup.examine('Node.js', checkNode);
    const hasBrowser = await checkup.examine('Browser', async () => {
      await browser.start();
      return findBrowser();
    });
    await checkup.examine('Config', async () => {
      project = await loadProject(cwd);
      const roles = Object.keys(project.config.roles);
      return `${path.relative(cwd, path.join(project.root, '.qa/config.yaml'))}, ${roles.length > 0 ? `roles: ${roles.join(', ')}` : 'no roles'}`;
    });
    await (project ? checkup.examine('Tickets', () => checkTickets(cwd)) : checkup.skip('Tickets', 'needs the config'));
    await examineCodex(checkup, project?.config.agent);
    if (project) {
      await examineApp(
        checkup,
        loginContextFor({ project, browser, redactor, signal, onNotice: () => {} }),
        hasBrowser,
      );
    } else {
      for (const name of ['1Password', 'App']) checkup.skip(name, 'needs the config');
    }
    return checkup.diagnoses;
  } finally {
    await browser.close();
  }
}

async function checkNode(): Promise<string> {
  const { node } = process.versions;
  if (node.localeCompare('20.19', 'en', { numeric: true }) < 0)
    throw new EnvironmentError(`${node} is too old`, 'Install Node.js 20.19 or later.');
  return node;
}

async function checkTickets(cwd: string): Promise<string> {
  const { tickets, problems } = await inspectTickets(cwd, { targets: [] });
  if (problems.length > 0) throw problemsError(problems);
  return `${tickets.length} read`;
}

async function examineApp(checkup: Checkup, loginContext: LoginContext, hasBrowser: boolean): Promise<void> {
  const { project, secrets, signal } = loginContext;
  const { config } = project;
  const inVault = references(config).filter((source) => source.startsWith('op://'));
  const inVariables = references(config).filter((source) => !inVault.includes(source));
  const readAll = async (sources: string[]): Promise<string> => {
    for (const source of sources) await secrets.plain(source);
    return `${sources.length} read`;
  };

  if (inVault.length === 0) checkup.skip('1Password', 'the config names no op:// secret');
  else
    await checkup.examine('1Password', async () => {
      const version = await opVersion({ seconds: config.timeouts.secret, signal });
      return `op ${version}, secrets: ${await readAll(inVault)}`;
    });
  if (inVariables.length > 0) await checkup.examine('Variables', () => readAll(inVariables));
  if (Object.keys(config.roles).length > 0) await checkup.examine('Saved logins', () => checkSavedLogins(project));
  await (hasBrowser ? checkup.examine('App', () => checkApp(loginContext)) : checkup.skip('App', 'needs the browser'));
}

async function checkSavedLogins({ root, config }: Project): Promise<string> {
  const git = (...args: string[]) => execa('git', args, { cwd: root, reject: false });
  for (const [name, role] of Object.entries(config.roles)) {
    const saved = new SavedLogin({ root, config }, name);
    const file = role.storageState ? path.resolve(root, role.storageState) : saved.file;
    const shown = path.relative(root, file);
    if (!signsInAlone(role) && !(await (role.storageState ? loadLogin(file) : saved.load())))
      throw new EnvironmentError(
        `The role "${name}" has no password, and ${shown} does not exist.`,
        role.storageState ? `Correct roles.${name}.storageState.` : `Sign in by hand: qa auth capture ${name} --headed`,
      );
    // Exit 1 means that a repository tracks the file, or would. Without git or a repository it is another code.
    if (existsSync(file) && (await git('check-ignore', '--quiet', '--', file)).exitCode === 1)
      throw new EnvironmentError(
        `git does not ignore ${shown}, which holds a login.`,
        `Add it to .gitignore. If it was committed, run \`git rm --cached\` on it and end that login in the app.`,
      );
  }
  return 'none is exposed to git';
}

async function checkApp(loginContext: LoginContext): Promise<string> {
  const { baseUrl, basicAuth, roles, origins } = loginContext.project.config;
  const answer = await reachApp(loginContext);
  const said = `${baseUrl} answers ${answer.status}`;
  if (answer.status >= 500) throw new EnvironmentError(said, "Look at the app's own log.");
  const moved = trueBaseUrl(baseUrl, answer);
  if (moved !== baseUrl && !origins.some((url) => new URL(url).origin === new URL(moved).origin))
    throw new EnvironmentError(`${baseUrl} leads to ${moved}, where no job may go`, `Set baseUrl: ${moved}`);
  if (answer.status === 401)
    throw new Warning(
      said,
      `If it is behind HTTP basic auth, ${basicAuth ? 'correct' : 'set'} basicAuth in .qa/config.yaml.`,
    );
  if (answer.status >= 400 && Object.keys(roles).length === 0)
    throw new Warning(said, 'Check baseUrl and headers in .qa/config.yaml.');
  return said;
}
