import { cpSync, existsSync, mkdtempSync, readdirSync, readFileSync, rmSync, symlinkSync } from 'node:fs';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { pathToFileURL } from 'node:url';
import { execa } from 'execa';
import { expect, onTestFinished } from 'vitest';
import { SHOP_PLAYBOOK } from '../../fixtures/model/qa/shop-playbook.js';
import { outcomeOf, sampleTickets, shopProject } from './project.js';
import { REPO, writeFiles } from './scratch.js';

// Outside the checkout, where Node cannot fall back on its node_modules for a dependency that is not declared.
const outside = mkdtempSync(path.join(tmpdir(), 'qa-package-'));
// Packing builds, so it is done in a copy: other tests are running the checkout's dist/.
const source = path.join(outside, 'source');

const npm = (cwd: string, ...args: string[]) =>
  execa('npm', args, {
    cwd,
    env: { npm_config_prefer_offline: 'true', npm_config_audit: 'false', npm_config_update_notifier: 'false' },
  });

/** To build from git, npm installs every development package twice. The tests' widget libraries are most of that. */
function keepOnlyBuildTools() {
  const manifest = JSON.parse(readFileSync(path.join(source, 'package.json'), 'utf8'));
  for (const name of Object.keys(manifest.devDependencies))
    if (!/^(esbuild$|typescript$|@types\/|@playwright\/test$)/.test(name)) delete manifest.devDependencies[name];
  writeFiles(source, { 'package.json': JSON.stringify(manifest) });
}

async function commitCopyOfCheckout() {
  const { stdout } = await execa({ cwd: REPO })`git ls-files -z --cached --others --exclude-standard`;
  for (const file of stdout.split('\0').filter((name) => name && existsSync(path.join(REPO, name))))
    cpSync(path.join(REPO, file), path.join(source, file));
  keepOnlyBuildTools();
  const git = execa({ cwd: source, env: { GIT_CONFIG_GLOBAL: '/dev/null' } });
  await git`git init -q`;
  await git`git add -A`;
  await git`git -c user.name=Test -c user.email=test@example.test commit -qm Source`;
}

async function pack() {
  symlinkSync(path.join(REPO, 'node_modules'), path.join(source, 'node_modules'));
  const { stdout } = await npm(source, 'pack', '--loglevel=error', '--pack-destination', outside);
  return path.join(outside, stdout.split('\n').at(-1)!);
}

async function install(from: string, spec: string) {
  writeFiles(path.join(outside, from), { 'package.json': '{ "private": true }' });
  await npm(path.join(outside, from), 'install', '--save-dev', spec);
}

/** Installs the checkout as a user would, and runs it. Once for a test file. */
export async function expectInstallToWork(from: 'npm pack' | 'a git URL') {
  onTestFinished(() => rmSync(outside, { recursive: true, force: true }));
  await commitCopyOfCheckout();
  await install(from, from === 'npm pack' ? await pack() : `git+${pathToFileURL(source).href}`);
  const home = path.join(outside, from);
  const shipped = readdirSync(path.join(home, 'node_modules/qa-fanout'));
  expect(shipped).toEqual(expect.arrayContaining(['dist', 'docs', 'qa-templates']));
  expect(shipped.filter((name) => ['src', 'test', 'fixtures', 'bench', '.qa'].includes(name))).toEqual([]);

  const { root, env, shop } = await shopProject({
    tickets: sampleTickets('SHOP-4'),
    playbook: { ...SHOP_PLAYBOOK, '': async () => {} },
  });
  cpSync(path.join(root, '.qa'), path.join(home, '.qa'), { recursive: true });
  const qa = (...args: string[]) =>
    execa(path.join(home, 'node_modules/.bin/qa'), args, { cwd: home, env, stdin: 'ignore', reject: false });

  const { exitCode, verdicts, run, stderr } = outcomeOf(await qa('fanout', '--json'));
  expect([exitCode, verdicts], stderr).toEqual([0, { 'SHOP-4': 'pass/replayed pass/replayed pass/replayed' }]);
  expect([run.probes.length, shop.loginCount]).toEqual([1, 1]);
  expect(readdirSync(path.join(home, run.dir))).toEqual(expect.arrayContaining(['report.html', 'junit.xml']));

  const job = await qa('agent', 'run', '--wait', '--json', 'Work');
  expect(JSON.parse(job.stdout)).toMatchObject({ state: 'done', report: { status: 'success' } });
}
