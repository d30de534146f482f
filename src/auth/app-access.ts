import type { Site } from '../browser/guarded.js';
import { mayGetCredentials } from '../browser/guard/trust.js';
import type { Config } from '../project/config/schema.js';
import { isReference, Secrets } from './secrets/secrets.js';
import type { LoginOptions, LoginContext } from './login-context.js';
import { unsafeTransport } from './sign-in/transport.js';

/** Where the app lives, with the secrets that it takes to reach it. */
async function readSite(config: Config, secrets: Secrets): Promise<Site> {
  const { baseUrl, insecureHosts, basicAuth } = config;
  const origins = [...new Set([baseUrl, ...config.origins].map((url) => new URL(url).origin))];
  const exposed = origins.find((origin) => !mayGetCredentials(origin, insecureHosts));
  if (exposed && (basicAuth || Object.keys(config.headers).length > 0)) throw unsafeTransport(exposed, 'plain HTTP');

  const site: Site = { baseUrl, origins, insecureHosts, headers: {} };
  for (const [name, source] of Object.entries(config.headers))
    site.headers[name] = isReference(source) ? await secrets.secret(source) : source;
  if (basicAuth)
    site.basicAuth = {
      username: await secrets.plain(basicAuth.username),
      password: await secrets.secret(basicAuth.password),
    };
  return site;
}

export function loginContextFor(options: LoginOptions, known?: Secrets): LoginContext {
  const { project, redactor, signal } = options;
  const secrets = known ?? new Secrets(redactor, { seconds: project.config.timeouts.secret, signal });
  let site: Promise<Site> | undefined;
  return { ...options, secrets, site: () => (site ??= readSite(project.config, secrets)) };
}
