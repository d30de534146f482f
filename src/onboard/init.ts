import { existsSync } from 'node:fs';
import path from 'node:path';
import { describeMarker } from '../auth/check/signed-in.js';
import { loginContextFor } from '../auth/login-context.js';
import { SharedBrowser } from '../browser/chromium/shared-browser.js';
import { EnvironmentError, UsageError } from '../errors.js';
import { configJsonSchema, configSchema } from '../project/config/schema.js';
import { ensureIgnored } from '../project/ignore.js';
import { Redactor } from '../redact/redactor.js';
import { reachApp, trueBaseUrl } from './address.js';
import { gatherAnswers, type Answers, type Ask, type InitFlags } from './answers.js';
import { explorePublic, exploreSignedIn, type Findings } from './explore.js';
import { writeNew, type Written } from './new-files.js';
import { configText, exampleTicket, propose, SCHEMA_FILE, type Proposal } from './starter-files.js';

export interface InitOptions {
  root: string;
  flags: InitFlags;
  signal: AbortSignal;
  say: (text: string) => void;
  ask?: Ask;
}

export interface InitResult extends Written {
  signedIn?: Findings['signedIn'];
  proposals: Proposal[];
  /** What a person must still do or know. */
  notes: string[];
}

const CONFIG = '.qa/config.yaml';
/** Stands in for the check while it is still unknown, and matches nothing. */
const NO_CHECK = { url: '/', selector: ':not(*)' };

/** Sets up `.qa/` for an app that it has tried. Until the app has let it in, it writes no config. */
export async function init(options: InitOptions): Promise<InitResult> {
  const { root, flags, ask, say } = options;
  const schema = { [`.qa/${SCHEMA_FILE}`]: `${JSON.stringify(configJsonSchema(), null, 2)}\n` };
  if (existsSync(path.join(root, CONFIG))) {
    if (flags.url)
      throw new UsageError(
        `${CONFIG} exists, and qa init overwrites nothing.`,
        'Edit it, or move it away and try again.',
      );
    const { created, kept } = await writeProject(root, schema);
    return { created, kept: [CONFIG, ...kept], proposals: [], notes: [] };
  }

  const answers = await gatherAnswers(flags, ask);
  const { site, findings } = await tryApp(answers, options);
  const { account } = answers;
  const { signedIn, needed } = findings;
  if (signedIn)
    say(`Signed in. ${signedIn.url} shows ${describeMarker(signedIn)} only to a signed-in user, so that is the check.`);
  const proposals = propose(findings);
  if (ask) await decide(proposals, ask, say);

  const roles = account && rolesOf(account, signedIn, Boolean(findings.usedCode || flags.otp));
  const written = await writeProject(root, {
    [CONFIG]: configText({ ...site, roles }, proposals),
    ...schema,
    '.qa/tickets/EXAMPLE-1.md': exampleTicket(findings, account?.name),
  });

  const open = proposals.filter(({ decided }) => !decided).map(({ rule }) => `\n  ${rule}`);
  const loads =
    needed.length === 0 ||
    proposals.some(({ rule, list, decided }) => needed.includes(rule) && decided && list === 'allow');
  const notes = [
    open.length > 0 &&
      `While only being read, the app sent these, and the guard refused them. ${CONFIG} has them as comments, for you to allow or drop:${open.join('')}`,
    !loads &&
      `${findings.url} does not load without such a request. No ticket runs until you allow the one that it needs.`,
    findings.showsLogin && 'The app shows a login form, but the config has no role: tickets will see it signed out.',
  ].filter((note) => typeof note === 'string');
  return { ...written, signedIn, proposals, notes };
}

function rolesOf(account: NonNullable<Answers['account']>, signedIn: Findings['signedIn'], withCode: boolean): object {
  const { name, credentials, loginUrl } = account;
  return {
    [name]: { ...credentials, otp: withCode ? credentials.otp : undefined, login: { url: loginUrl }, signedIn },
  };
}

async function writeProject(root: string, files: Record<string, string>): Promise<Written> {
  const written = await writeNew(root, files);
  if (!existsSync(path.join(root, '.qa/.gitignore'))) written.created.push('.qa/.gitignore');
  ensureIgnored(root);
  return written;
}

async function tryApp(
  { site: given, account }: Answers,
  { root, signal, say }: InitOptions,
): Promise<{ site: Answers['site']; findings: Findings }> {
  const redactor = new Redactor();
  const browser = new SharedBrowser({ redactor });
  const parsed = configSchema.safeParse({ ...given, roles: account && rolesOf(account, NO_CHECK, true) });
  if (!parsed.success)
    throw new UsageError(parsed.error.issues.map(({ path, message }) => `${path.join('.')} ${message}`).join('\n'));
  const project = { root, config: parsed.data };
  const loginContext = loginContextFor({ project, browser, redactor, signal, onNotice: say });
  try {
    say(`Opening ${given.baseUrl}`);
    const site = { ...given, baseUrl: trueBaseUrl(given.baseUrl, await reachApp(loginContext)) };
    const config = { ...parsed.data, baseUrl: site.baseUrl };
    const moved = loginContextFor({ ...loginContext, project: { root, config } }, loginContext.secrets);
    if (account) say('Signing in');
    return {
      site,
      findings: await (account ? exploreSignedIn(moved, account.name, account.signedIn) : explorePublic(moved)),
    };
  } catch (error) {
    throw error instanceof EnvironmentError ? inTermsOfFlags(error) : error;
  } finally {
    await browser.close();
  }
}

/** The remedies of a login speak of a config, which there is none of yet. */
function inTermsOfFlags({ message, remedy }: EnvironmentError): EnvironmentError {
  const reworded = remedy
    ?.replace(/add to \.qa\/config\.yaml: insecureHosts: \["(.*)"\]/, 'pass --insecure-host $1')
    .replace(/[Ss]et basicAuth in \.qa\/config\.yaml/, 'pass --basic-auth-username and --basic-auth-password')
    .replace(/Set roles\.[^.]+\.(\w+) in \.qa\/config\.yaml.*/, 'Pass --$1.');
  return new EnvironmentError(message, reworded);
}

async function decide(proposals: Proposal[], ask: Ask, say: InitOptions['say']): Promise<void> {
  if (proposals.length === 0) return;
  say(
    'While only being read, the app sent requests that could be writes. Tickets refuse them unless you say otherwise.',
  );
  say('Allow one only if you know that it changes nothing. Drop one that the page can do without.');
  for (const proposal of proposals) {
    const answer = (await ask(`${proposal.rule}  [a]llow, [d]rop, or Enter to decide later: `)).trim();
    const list = (['allow', 'drop'] as const).find((word) => answer && word.startsWith(answer.toLowerCase()));
    if (list) Object.assign(proposal, { list, decided: true });
  }
}
