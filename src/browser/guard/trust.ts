import { EnvironmentError } from '../../errors.js';

/** Whether a host may get credentials over plain HTTP or a bad certificate. A listed host may have a port or a `*.`. */
export function isTrustedHost(url: string | URL, insecureHosts: readonly string[]): boolean {
  if (!URL.canParse(url)) return false;
  const { hostname, host } = new URL(url);
  if (/^(localhost|127(\.\d+){3}|\[::1\])$|\.(localhost|test)$/.test(hostname)) return true;
  return insecureHosts.some((entry) => {
    const listed = entry.toLowerCase().replace(/^\w+:\/\/|\/$/g, '');
    return listed === hostname || listed === host || (listed.startsWith('*.') && hostname.endsWith(listed.slice(1)));
  });
}

/** Whether credentials may be sent to this URL at all. */
export function mayGetCredentials(url: string | URL, insecureHosts: readonly string[]): boolean {
  return new URL(url).protocol === 'https:' || isTrustedHost(url, insecureHosts);
}

/** Whether a URL is on one of the app's origins. */
export function isOwnUrl({ origins }: { origins: string[] }, url: string): boolean {
  return origins.includes(URL.parse(url)?.origin ?? '');
}

export function unsafeTransport(url: string, how: 'plain HTTP' | 'a bad certificate'): EnvironmentError {
  const { host } = new URL(url);
  return new EnvironmentError(
    `Credentials are not sent to ${host}, as it uses ${how}.`,
    `Serve it over HTTPS with a valid certificate. If you trust the way to it, add to .qa/config.yaml: insecureHosts: [${JSON.stringify(host)}]`,
  );
}
