import { fileURLToPath } from 'node:url';
import { execa } from 'execa';
import * as z from 'zod';
import { EnvironmentError } from '../../errors.js';

const answerSchema = z.object({
  status: z.int().nullable(),
  stdout: z.string(),
  stderr: z.string(),
  /** Why `op` could not be started. */
  code: z.string().optional(),
});
export type OpAnswer = z.infer<typeof answerSchema>;

export interface OpLimits {
  seconds: number;
  signal?: AbortSignal;
}

const CHILD = fileURLToPath(new URL('../../../dist/auth/secrets/op-child.js', import.meta.url));
const INSTALL = 'Install it (https://developer.1password.com/docs/cli/get-started/), or name the secret as env:NAME.';
const ON_CI = 'On CI, set OP_SERVICE_ACCOUNT_TOKEN.';

/** What `op` says, what that means, and what helps. */
const FAILURES: [RegExp, cause: string, remedy: string][] = [
  [/not (currently )?signed in|session expired/i, 'you are not signed in', `Run \`eval $(op signin)\`. ${ON_CI}`],
  [
    /no accounts configured/i,
    '`op` knows no account',
    `Turn on the CLI integration in the 1Password app, or run \`op account add\`. ${ON_CI}`,
  ],
  [
    /isn't a vault/i,
    'there is no such vault',
    'Compare it with `op vault list`. A service account must be granted it.',
  ],
  [/isn't an item/i, 'the vault has no such item', 'Compare it with `op item list --vault <vault>`.'],
  [/more than one item/i, 'several items have that name', "Put the item's id in place of its name."],
  [/not have a field|isn't a field/i, 'the item has no such field', 'Compare it with `op item get <item>`.'],
  [
    /too many requests|rate.?limit/i,
    'its rate limit is reached',
    '`op service-account ratelimit` shows when it resets. Until then, name the secret as env:NAME.',
  ],
  [/prompt dismissed|authorization (denied|timeout)/i, 'its prompt was not approved', 'Try again and approve it.'],
];

/** Reads one `op://` reference, exactly as it is stored. */
export async function readReference(reference: string, limits: OpLimits): Promise<string> {
  // op-js would put a backslash before these, and `op` would then report a name that nobody wrote.
  if (/["'$`\\]/.test(reference))
    throw new EnvironmentError(
      `1Password cannot read ${reference}: a name in a reference may hold only letters, digits, spaces and - _ .`,
      'Put the id in place of the name. `op item get <item>` shows it.',
    );
  const { status, stdout, stderr } = await askOp([reference], limits);
  if (status !== 0) {
    const said = stderr.replace(/\[ERROR] \S+ \S+ /, '').trim() || `\`op\` ended with code ${status} and no message`;
    const [, cause = said, remedy = `Try it by hand: op read "${reference}"`] =
      FAILURES.find(([pattern]) => pattern.test(stderr)) ?? [];
    throw new EnvironmentError(`1Password cannot read ${reference}: ${cause}.`, remedy);
  }
  const value = stdout.replace(/\r?\n$/, '');
  if (!value) throw new EnvironmentError(`The 1Password field ${reference} is empty.`, 'Fill it in, or name another.');
  return value;
}

/** The version of `op`, if it is one that op-js supports. */
export async function opVersion(limits: OpLimits): Promise<string> {
  const version = (await askOp([], limits)).stdout.trim();
  if (!/^\d+\.\d+/.test(version) || version.localeCompare('2.4.0', 'en', { numeric: true }) < 0)
    throw new EnvironmentError(`The 1Password CLI is ${version || 'of no known version'}; 2.4.0 is needed.`, INSTALL);
  return version;
}

async function askOp(args: string[], { seconds, signal }: OpLimits): Promise<OpAnswer> {
  signal?.throwIfAborted();
  // Not detached: the desktop app's approval holds for one terminal session, and a new one would be asked again.
  const child = execa(process.execPath, [CHILD, ...args], { reject: false });
  const end = (): void => void child.stdin.end();
  const deadline = AbortSignal.timeout(seconds * 1000);
  for (const cause of [deadline, signal]) cause?.addEventListener('abort', end);
  const result = await child;
  for (const cause of [deadline, signal]) cause?.removeEventListener('abort', end);

  signal?.throwIfAborted();
  if (result.failed && deadline.aborted)
    throw new EnvironmentError(
      `1Password did not answer within ${seconds} s. It is probably waiting for its prompt to be approved.`,
      `Unlock 1Password and approve the prompt, or raise timeouts.secret. ${ON_CI}`,
    );
  if (result.failed) throw new EnvironmentError(`The call to 1Password crashed: ${result.stderr || result.signal}`);
  const answer = answerSchema.parse(JSON.parse(result.stdout));
  if (answer.code === 'ENOENT') throw new EnvironmentError('The 1Password CLI, `op`, is not on the PATH.', INSTALL);
  if (answer.code) throw new EnvironmentError(`The 1Password CLI did not start: ${answer.stderr}`, INSTALL);
  return answer;
}
