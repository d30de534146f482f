import { quote } from '../input/problem.js';
import { suggest } from '../input/suggest.js';

/** What is wrong with a device name, if anything. Playwright is slow to load, so only a named device pays for it. */
export async function deviceFault(name: unknown): Promise<{ cause: string; remedy: string } | undefined> {
  if (typeof name !== 'string') return undefined;
  const { devices } = await import('playwright');
  if (Object.hasOwn(devices, name)) return undefined;
  const nearest = suggest(name, Object.keys(devices), 'devices');
  const remedy = nearest.endsWith('?') ? nearest : 'Name one of Playwright\'s, such as "Pixel 7" or "iPhone 15".';
  return { cause: `Unknown device ${quote(name)}.`, remedy };
}
