const SECRET_NAME =
  /^OP_|KEY|SECRET|TOKEN|PASSW|PASSPHRASE|CREDENTIAL|COOKIE|(^|_)(PASS|PW|PAT|T?OTP|AUTH|DSN|JWT|PIN)(_|$)|.PWD$/i;
const URL_WITH_PASSWORD = /:\/\/[^/\s@]*:[^/\s@]+@/;
/** Names that only look secret, and without which git or the network would not work. */
const HARMLESS = /^(OLDPWD|GIT_CONFIG_KEY_\d+|(https?|all)_proxy)$/i;

/** The environment less every variable that is named in `withhold` or looks secret, but for those in `keep`. */
export function withoutSecrets(env: NodeJS.ProcessEnv, withhold: string[], keep: string[]): NodeJS.ProcessEnv {
  const isSecret = (name: string, value = ''): boolean =>
    withhold.includes(name) || (!HARMLESS.test(name) && (SECRET_NAME.test(name) || URL_WITH_PASSWORD.test(value)));
  return Object.fromEntries(
    Object.entries(env).filter(([name, value]) => keep.includes(name) || !isSecret(name, value)),
  );
}

const OWN_NAME = /^(PATH|HOME|USER|TMPDIR|LANG|(CODEX|OPENAI|XDG|DBUS|SSL_CERT)_.*|(HTTPS?|ALL|NO)_PROXY)$/i;

/** Only what Codex needs to find its config, its login and the network. */
export function codexOwn(env: NodeJS.ProcessEnv): NodeJS.ProcessEnv {
  return Object.fromEntries(Object.entries(env).filter(([name]) => OWN_NAME.test(name)));
}
