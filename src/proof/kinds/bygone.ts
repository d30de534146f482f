import type { Seen } from '../in-page/read.js';
import type { Scene, Sighting } from '../scene.js';
import { hasWords } from '../words.js';
import { type AnyCheck, expectedOf, type Finding, quoted, readAll } from './kind.js';

const MOST = 12;
const INERT = `<meta http-equiv="Content-Security-Policy" content="default-src 'none'">`;
const tried = new WeakMap<AnyCheck, Map<string, Seen[]>>();

/** Text that showed and ended within the check's reach, newest first. */
export async function bygone(scene: Scene, check: AnyCheck): Promise<Sighting[]> {
  if (check.during === 'now') return [];
  await scene.page.evaluate(() => __qa.flush());
  const { time } = scene.since(check.during ?? 'action');
  const all = [...scene.sightings.values()].reverse();
  return all.filter(({ page, from, until }) => page === scene.page && from >= time && until !== undefined);
}

/** Unless a check asks for more, only a message that went away counts: not a loading state, nor a reverted value. */
export function counts(check: AnyCheck, sighting: Sighting): boolean {
  return check.during === 'action' || (sighting.notice && !sighting.replaced);
}

/** What the check's target matched in each sighting, found by rebuilding them on a page of our own. */
export async function revisit(scene: Scene, check: AnyCheck, sightings: Sighting[]): Promise<[Sighting, Seen][]> {
  const known = tried.get(check) ?? new Map<string, Seen[]>();
  tried.set(check, known);
  const recent = sightings.slice(0, MOST);
  const untried = recent.filter(({ id }) => !known.has(id));
  if (untried.length > 0) {
    await scene.host.aside(async (page) => {
      for (const { id, html } of untried) {
        await page.setContent(INERT + html);
        known.set(id, await readAll(scene, check, { text: true }, page));
      }
    });
  }
  return recent.flatMap((one) => (known.get(one.id) ?? []).map((seen): [Sighting, Seen] => [one, seen]));
}

export function cameAndWent(scene: Scene, check: AnyCheck, { id, text }: Sighting): Finding {
  const advice = check.not ? 'If it only has to be gone by now, check with during:"now".' : undefined;
  return { matches: true, final: true, past: id, found: `${quoted(scene, text)} showed, and is gone now`, advice };
}

/** A message that the target matched and that is gone. Lasting containers around it do not count. */
export async function goneTarget(scene: Scene, check: AnyCheck): Promise<Finding | undefined> {
  const sightings = (await bygone(scene, check)).filter((one) => counts(check, one));
  const [first] = (await revisit(scene, check, sightings)).filter(([, seen]) => !seen.around);
  return first && cameAndWent(scene, check, first[0]);
}

/** Messages of earlier actions that are still on show. A slow agent saw them leave, and a fast replay has not yet. */
export function leftovers(scene: Scene): Sighting[] {
  const [acted, loaded] = [scene.since('action').time, scene.since('load').time];
  return [...scene.sightings.values()].filter(
    ({ notice, from, until }) =>
      notice && until === undefined && from < acted && from > loaded && acted - from < 10_000,
  );
}

/** Whether the expected text is that of an earlier action's toast, which is about to go: "Saved", from the first save. */
export async function restsOnLeftover(scene: Scene, check: AnyCheck): Promise<boolean> {
  const says = ({ text }: Sighting): boolean => hasWords(text, expectedOf(check));
  if (check.kind !== 'text' || check.during === 'load' || !leftovers(scene).some(says)) return false;
  const timers = await scene.ask(scene.page.evaluate(() => __qa.flush().then(() => __qa.timers())));
  const isRenewed = [...scene.sightings.values()].some((one) => one.from >= scene.since('action').time && says(one));
  return !isRenewed && timers.some((time) => time < Date.now() + scene.options.checkMs);
}
