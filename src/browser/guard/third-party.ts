// Tells a request that the app may depend on from one that only reports on its user.
import { getDomain } from 'tldts';
import type { Outgoing } from './outgoing.js';

const ANALYTICS_HOST =
  /(^|[.-])(analytics|googletagmanager|doubleclick|segment|mixpanel|amplitude|posthog|sentry|hotjar|fullstory|clarity|datadoghq|nr-data|bugsnag|logrocket|heapanalytics|plausible|matomo|intercom|hubspot|launchdarkly|telemetry|metrics|stats|tracking)[.-]/;
const ANALYTICS_PATH =
  /(^|\/)(collect|track(ing)?|analytics|telemetry|beacon|pixel|pageviews?|hit|rum|envelope|matomo\.php|piwik\.php)(\/|$)/i;
/** Hosting platforms report through the app's own origin. */
const PLATFORM_PATH = /^\/(cdn-cgi\/rum|_vercel\/(speed-)?insights\/)/;
const BACKEND_PATH = /(^|\/)(api|rest|rpc|graphql|query|queries|search|v\d+)(\/|$)/i;

function siteOf(hostname: string): string {
  if (/^(127\.|\[::1\]$)|(^|\.)localhost$/.test(hostname)) return 'localhost';
  return getDomain(hostname) ?? hostname;
}

export function isSameSite(url: URL, origins: string[]): boolean {
  return origins.some((origin) => siteOf(new URL(origin).hostname) === siteOf(url.hostname));
}

/** Whether a page looks the same without this write. */
export function isHarmless(request: Outgoing, origins: string[]): boolean {
  const { url, kind, headers } = request;
  if (kind === 'beacon' || PLATFORM_PATH.test(url.pathname)) return true;
  if (kind === 'page' || origins.includes(url.origin)) return false;
  if (headers.authorization !== undefined || request.operations.length > 0) return ANALYTICS_HOST.test(url.hostname);
  if (ANALYTICS_HOST.test(url.hostname)) return true;
  if (isSameSite(url, origins)) return ANALYTICS_PATH.test(url.pathname) && !/^\/api\//.test(url.pathname);
  return ANALYTICS_PATH.test(url.pathname) || !BACKEND_PATH.test(url.pathname);
}
