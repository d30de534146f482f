// Tells a request that the app may depend on from one that only reports on its user.
import { getDomain } from 'tldts';
import type { Outgoing } from './outgoing.js';

/** Services that only collect, by their own domains. What a host or a path is called says nothing: parcels are tracked too. */
const COLLECTORS = `google-analytics.com analytics.google.com googletagmanager.com doubleclick.net googleadservices.com
  segment.io segmentapis.com mixpanel.com amplitude.com posthog.com sentry.io hotjar.com hotjar.io fullstory.com clarity.ms
  browser-intake-datadoghq.com browser-intake-datadoghq.eu nr-data.net bugsnag.com logrocket.io lr-ingest.io
  heapanalytics.com plausible.io matomo.cloud cloudflareinsights.com events.launchdarkly.com track.hubspot.com
  api-iam.intercom.io bat.bing.com px.ads.linkedin.com analytics.tiktok.com dc.services.visualstudio.com
  applicationinsights.azure.com api.rollbar.com`.split(/\s+/);
/** Some of them also serve feature flags, which shape the page. */
const FLAGS = /\/(decide|flags|vardata)\b|(^|\.)lab\./;
/** The whole paths at which self-hosted Google Analytics, Matomo and Sentry take their reports. */
const COLLECTOR_PATH = /^\/(([gjr]\/|mp\/)?collect|(matomo|piwik)\.php|api\/\d+\/envelope\/)$/;
/** Hosting platforms report through the app's own origin. */
const PLATFORM_PATH = /^\/(cdn-cgi\/rum|_vercel\/(speed-)?insights\/)/;

function siteOf(hostname: string): string {
  if (/^(127\.|\[::1\]$)|(^|\.)localhost$/.test(hostname)) return 'localhost';
  return getDomain(hostname) ?? hostname;
}

export function isSameSite(url: URL, origins: string[]): boolean {
  return origins.some((origin) => siteOf(new URL(origin).hostname) === siteOf(url.hostname));
}

/** Whether a page looks the same without this write. */
export function isHarmless({ url, kind, headers }: Outgoing, origins: string[]): boolean {
  if (kind === 'beacon' || PLATFORM_PATH.test(url.pathname)) return true;
  if (kind === 'page' || origins.includes(url.origin)) return false;
  if (COLLECTOR_PATH.test(url.pathname) && headers.authorization === undefined) return true;
  const isCollector = COLLECTORS.some((domain) => `.${url.hostname}`.endsWith(`.${domain}`));
  return isCollector && !isSameSite(url, origins) && !FLAGS.test(url.hostname + url.pathname);
}
