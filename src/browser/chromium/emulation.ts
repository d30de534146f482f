import type { BrowserContextOptions, devices as Devices } from 'playwright';
import { UsageError } from '../../errors.js';
import { playwright } from '../../playwright.js';
import type { Emulation } from '../guarded.js';

export type ResolvedEmulation = Emulation & Required<Pick<Emulation, 'viewport' | 'locale' | 'timezone'>>;

function deviceNamed(name: string): (typeof Devices)[string] {
  const { devices } = playwright();
  const found = Object.keys(devices).find((known) => known.toLowerCase() === name.toLowerCase());
  if (found) return devices[found]!;
  throw new UsageError(
    `There is no device named "${name}".`,
    "Use a name from Playwright's device list, such as Pixel 7.",
  );
}

/** Fills every gap with a fixed default, never the machine's, so that a recording means the same everywhere. */
export function resolveEmulation(emulation: Emulation): ResolvedEmulation {
  const { viewport, device, locale, timezone, geolocation, permissions } = emulation;
  return {
    viewport: viewport ?? (device ? deviceNamed(device).viewport : { width: 1280, height: 720 }),
    ...(device && { device }),
    locale: locale ?? 'en-US',
    timezone: timezone ?? 'UTC',
    ...(geolocation && { geolocation }),
    ...(permissions && { permissions }),
  };
}

export function contextOptionsFor(emulation: Emulation): BrowserContextOptions {
  const { viewport, device, locale, timezone, geolocation, permissions = [] } = resolveEmulation(emulation);
  // Each attempt has a clipboard of its own, and the browser's may hold the user's secrets.
  const granted = [
    ...permissions.filter((name) => !name.startsWith('clipboard-')),
    ...(geolocation ? ['geolocation'] : []),
  ];
  const options = {
    viewport,
    locale,
    timezoneId: timezone,
    ...(geolocation && { geolocation }),
    ...(granted.length > 0 && { permissions: [...new Set(granted)] }),
  };
  if (!device) return options;
  const { userAgent, deviceScaleFactor, isMobile, hasTouch } = deviceNamed(device);
  return { userAgent, deviceScaleFactor, isMobile, hasTouch, ...options };
}
