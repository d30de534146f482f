import { existsSync } from 'node:fs';
import path from 'node:path';
import { type Config, configSchema } from './schema.js';
import { changeLabelsSchema } from './trackers.js';
import { webUrl } from './values.js';
import { deviceFault } from './device.js';
import { type InputFault, nameOf } from '../input/explain.js';
import type { Problem } from '../input/problem.js';
import { isMapping } from '../input/shape.js';
import { parseYamlFile, validate } from '../input/yaml.js';

/** What tickets are checked against. Each part is there if it could be read, even from a config with problems. */
export interface KnownConfig {
  roles?: string[];
  baseUrl?: string;
  origins?: string[];
  changeLabels?: Record<string, string>;
}

const FILE = '.qa/config.yaml';

// These run on the unvalidated data, as zod skips an object's refinements once one of its keys is wrong.
function* roleFaults(roles: Record<string, unknown>): Generator<InputFault> {
  const seen = new Set<string>();
  for (const [name, role] of Object.entries(roles)) {
    const at = (keys: string[], cause: string, remedy: string) => {
      const path = ['roles', name, ...keys];
      return { path, cause: `${nameOf(path)} ${cause}`, remedy };
    };
    if (!/^\p{L}[\p{L}\p{N}_-]{0,39}$/u.test(name)) {
      yield at(
        [],
        "can't be a role's name, which is also a file's.",
        'Use a letter, then up to 39 letters, digits, "-" or "_".',
      );
    }
    if (seen.has(name.toLowerCase())) yield at([], 'differs from another role only in letter case.', 'Rename one.');
    seen.add(name.toLowerCase());
    if (!isMapping(role)) continue;
    const { login, signedIn, storageState, otp } = role;
    if (login === undefined && storageState === undefined) {
      yield at([], 'has no way to log in.', 'Add login.url, or name a storageState file.');
    }
    if (isMapping(login) && login.steps !== undefined && login.script !== undefined) {
      yield at(['login', 'script'], 'is set as well as steps.', 'Keep one of the two.');
    }
    if (isMapping(signedIn) && signedIn.text === undefined && signedIn.selector === undefined) {
      const remedy = 'Add what only a signed-in user sees on that page. Quote a selector that starts with #.';
      yield at(['signedIn'], 'has neither text nor selector.', remedy);
    }
    if (typeof otp === 'string' && otp.startsWith('op://') && !/[?&]attr(ibute)?=t?otp\b/i.test(otp)) {
      yield at(['otp'], "would give the code's seed, not the code.", 'End the reference with ?attribute=otp.');
    }
    const steps: unknown[] = isMapping(login) && Array.isArray(login.steps) ? login.steps : [];
    for (const [index, step] of steps.entries()) {
      if (!isMapping(step) || typeof step.fill !== 'string' || typeof step.value !== 'string') continue;
      if (!/pass(word|wort)/i.test(step.fill) || step.value.includes('{{')) continue;
      const path = ['roles', name, 'login', 'steps', index];
      yield { path, cause: `${nameOf(path)} types a password as plain text.`, remedy: 'Write value: "{{password}}".' };
    }
  }
}

function* headerFaults(headers: Record<string, unknown>): Generator<InputFault> {
  for (const name of Object.keys(headers).filter((name) => !/^[\w!#$%&'*+.^`|~-]+$/.test(name))) {
    const path = ['headers', name];
    yield { path, cause: `${nameOf(path)} is not a header's name.`, remedy: 'Write "Name: value".' };
  }
}

function* mailFaults(data: Record<string, unknown>): Generator<InputFault> {
  const { mail, roles } = data;
  const url = isMapping(mail) ? webUrl.safeParse(mail.url).data : undefined;
  if (url && knownConfigOf(data).origins?.includes(new URL(url).origin)) {
    const cause = "mail.url is on an origin of the app, where an agent could open it and read everyone's mail.";
    yield { path: ['mail', 'url'], cause, remedy: 'Serve Mailpit on a port or host of its own.' };
  }
  for (const [name, role] of Object.entries(isMapping(roles) && mail === undefined ? roles : {})) {
    if (!isMapping(role) || !isMapping(role.login) || role.login.mail === undefined) continue;
    const path = ['roles', name, 'login', 'mail'];
    yield { path, cause: `${nameOf(path)} is set, but no mail can be read.`, remedy: 'Set mail.url to your Mailpit.' };
  }
}

function knownConfigOf(data: Record<string, unknown>): KnownConfig {
  const { roles = {}, baseUrl, origins = [] } = data;
  const urls = webUrl.array().safeParse([baseUrl, origins].flat()).data;
  return {
    roles: isMapping(roles) ? Object.keys(roles) : undefined,
    baseUrl: urls?.[0],
    origins: urls?.map((url) => new URL(url).origin),
    changeLabels: isMapping(data.trackers) ? changeLabelsSchema.safeParse(data.trackers.changeLabels).data : undefined,
  };
}

function missingConfig(root: string): Problem {
  const misnamed = ['config.yml', 'config.yaml.txt'].find((name) => existsSync(path.join(root, '.qa', name)));
  const remedy = misnamed ? `Rename .qa/${misnamed} to config.yaml.` : 'Run `qa init` to write one.';
  return { file: FILE, cause: `There is no config in ${root}.`, remedy };
}

/** `config` is there only when there are no problems. */
export async function readConfig(root: string): Promise<{ config?: Config; known: KnownConfig; problems: Problem[] }> {
  if (!existsSync(path.join(root, FILE))) return { known: {}, problems: [missingConfig(root)] };
  const parsed = parseYamlFile(path.join(root, FILE), FILE);
  if (parsed.problems.length > 0) return { known: {}, problems: parsed.problems };

  const baseUrl = process.env.QA_BASE_URL?.trim();
  const origins = process.env.QA_ORIGINS?.match(/[^\s,]+/g);
  const raw = isMapping(parsed.data)
    ? { ...parsed.data, ...(baseUrl && { baseUrl }), ...(origins && { origins }) }
    : parsed.data;
  const checked = validate(raw, configSchema, FILE, parsed.lineOf);
  const problems = checked.problems.map((problem) => {
    if (baseUrl && problem.cause.startsWith('baseUrl ')) return { ...problem, file: 'QA_BASE_URL', line: undefined };
    if (origins && problem.cause.startsWith('origins')) return { ...problem, file: 'QA_ORIGINS', line: undefined };
    return problem;
  });
  const { data } = checked;
  if (!isMapping(data)) return { known: {}, problems };

  const faults = [
    ...roleFaults(isMapping(data.roles) ? data.roles : {}),
    ...mailFaults(data),
    ...headerFaults(isMapping(data.headers) ? data.headers : {}),
  ];
  const device = await deviceFault(isMapping(data.browser) && data.browser.device);
  if (device) faults.push({ path: ['browser', 'device'], ...device });
  problems.push(...faults.map(({ path, ...fault }) => ({ file: FILE, line: parsed.lineOf(path), ...fault })));
  const model = process.env.QA_MODEL?.trim();
  const config =
    checked.value && model ? { ...checked.value, agent: { ...checked.value.agent, model } } : checked.value;
  return { config: problems.length === 0 ? config : undefined, known: knownConfigOf(data), problems };
}
