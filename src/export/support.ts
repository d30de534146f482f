import { readFile } from 'node:fs/promises';
import path from 'node:path';
import { fileURLToPath } from 'node:url';
import { stateFile } from '../auth/state/state-file.js';
import type { Project } from '../project/project.js';
import { fieldLines, literal } from './code.js';
import type { Settings, Source } from './runtime/settings.js';
import { GENERATED } from './spec.js';

const DIST = fileURLToPath(new URL('../../dist/', import.meta.url));
const ENTRY = 'export/runtime/fixture.js';

/** A secret is named by its environment variable: the config's own, or `fallback` in place of 1Password. */
function sourceOf(value: string, fallback: string): Source {
  if (value.startsWith('env:')) return { env: value.slice('env:'.length) };
  return value.startsWith('op://') ? { env: fallback } : value;
}

function loginOf(
  { username, password }: { username: string; password: string },
  prefix: string,
): Settings['basicAuth'] {
  return { username: sourceOf(username, `${prefix}_USERNAME`), password: sourceOf(password, `${prefix}_PASSWORD`) };
}

export function settingsOf({ root, config }: Project, out: string): Settings {
  const { basicAuth, insecureHosts, timeouts } = config;
  const { origin } = new URL(config.baseUrl);
  const headers = Object.entries(config.headers).map(([name, value]) => {
    const variable = `QA_HEADER_${name.toUpperCase().replace(/\W/g, '_')}`;
    // Even a plain value may be a token that someone pasted, and exported files travel further than a config.
    const isPasted = /auth|token|key|secret|bypass|cookie/i.test(name) && !value.startsWith('env:');
    return [name, isPasted ? { env: variable } : sourceOf(value, variable)] as const;
  });
  const roles = Object.entries(config.roles).map(([name, { signedIn }]) => {
    const url = signedIn.url.startsWith(`${origin}/`) ? signedIn.url.slice(origin.length) : signedIn.url;
    return [name, { state: path.relative(root, stateFile(root, name)), signedIn: { ...signedIn, url } }] as const;
  });
  const addresses = Object.entries(config.roles).flatMap(([name, { email, username }]) => {
    const source = email ?? username;
    return source ? [[name, sourceOf(source, `QA_EMAIL_${name.toUpperCase().replace(/\W/g, '_')}`)] as const] : [];
  });
  return {
    root: path.relative(out, root) || '.',
    origins: config.origins.filter((one) => new URL(one).origin !== origin),
    insecureHosts,
    basicAuth: basicAuth && loginOf(basicAuth, 'QA_BASIC_AUTH'),
    headers: Object.fromEntries(headers),
    roles: Object.fromEntries(roles),
    mail: config.mail && {
      url: config.mail.url,
      domain: config.mail.domain,
      addresses: Object.fromEntries(addresses),
      ...(config.mail.basicAuth && { basicAuth: loginOf(config.mail.basicAuth, 'QA_MAIL') }),
    },
    timeouts: { check: timeouts.check, action: timeouts.action, navigation: timeouts.navigation, hook: timeouts.hook },
  };
}

export function variablesNeededBy({ basicAuth, headers, mail }: Settings): string[] {
  const sources = [basicAuth, mail?.basicAuth, headers].flatMap((group) => Object.values<Source>(group ?? {}));
  return sources.flatMap((source) => (typeof source === 'object' ? source.env : []));
}

/** Every file of the support folder, by path. */
export async function supportFiles(settings: Settings): Promise<Map<string, string>> {
  const entry = `${GENERATED}
import { testWith } from './lib/${ENTRY}';

export { partly, underHeader } from './lib/${ENTRY}';

export const test = testWith({
${fieldLines(settings)}
});
`;
  const files = new Map([['test.js', entry]]);
  // The product's own compiled evaluator: specs run the same code as a replay, and need no package for it.
  const runtime = new Set([ENTRY]);
  for (const name of runtime) {
    const source = await readFile(path.join(DIST, name), 'utf8');
    files.set(`lib/${name}`, source);
    for (const [, specifier] of source.matchAll(/^(?:import|export) (?:[^;'\n]* from )?'(\.[^']+)';$/gm))
      runtime.add(path.posix.join(path.posix.dirname(name), specifier!));
  }
  return files;
}

export function playwrightConfig(baseUrl: string): string {
  return `import { defineConfig } from '@playwright/test';

export default defineConfig({
  testDir: '.',
  // Tickets may change the same data.
  workers: 1,
  use: {
    baseURL: process.env.QA_BASE_URL || ${literal(baseUrl)},
    launchOptions: {
      executablePath: process.env.QA_BROWSER || undefined,
      // A ticket that is allowed the camera or the microphone gets a test signal.
      args: ['--use-fake-device-for-media-stream', '--auto-accept-camera-and-microphone-capture'],
    },
  },
});
`;
}
