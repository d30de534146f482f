import { EnvironmentError, UsageError } from '../../errors.js';
import type { Role } from '../../project/config/schema.js';
import { unusedCode } from '../secrets/one-time-code.js';
import type { LoginContext } from '../login-context.js';

export type Credential = 'username' | 'password' | 'otp';

const IN_WORDS = { username: 'a user name', password: 'a password', otp: 'a one-time code' };

export function roleNamed({ project }: Pick<LoginContext, 'project'>, name: string): Role {
  const { roles } = project.config;
  if (Object.hasOwn(roles, name)) return roles[name]!;
  const names = Object.keys(roles).join(', ');
  throw new UsageError(
    `.qa/config.yaml has no role "${name}".`,
    names ? `It has: ${names}.` : 'It has no roles at all.',
  );
}

/** Whether the role can sign in with no person at hand. */
export function signsInAlone({ storageState, login, password }: Role): boolean {
  return !storageState && Boolean(password ?? login?.mail ?? login?.steps ?? login?.script);
}

export async function readCredential(loginContext: LoginContext, name: string, which: Credential): Promise<string> {
  const source = roleNamed(loginContext, name)[which];
  if (!source)
    throw new EnvironmentError(
      `The login asks for ${IN_WORDS[which]}, and the role "${name}" has none.`,
      `Set roles.${name}.${which} in .qa/config.yaml, or sign in by hand: qa auth capture ${name} --headed`,
    );
  if (which === 'otp') return unusedCode(loginContext, source);
  return which === 'password' ? loginContext.secrets.secret(source) : loginContext.secrets.plain(source);
}
