import { existsSync } from 'node:fs';
import { mkdir, readdir, readFile, rm, writeFile } from 'node:fs/promises';
import path from 'node:path';
import { resolveEmulation } from '../browser/chromium/emulation.js';
import { UsageError } from '../errors.js';
import { fingerprint } from '../project/tickets/fingerprint.js';
import type { Plan } from '../project/load.js';
import { mayRepeat, type Ticket } from '../project/tickets/ticket.js';
import { quarantineOf } from '../project/tickets/quarantine.js';
import { kindOf } from '../proof/checks/catalog.js';
import { readRecording, type Recording } from '../proof/recording/file.js';
import { recordingPath } from '../record/store.js';
import { GENERATED, specOf, SUPPORT } from './spec.js';
import { playwrightConfig, settingsOf, supportFiles, variablesNeededBy } from './support.js';

/** Paths are from the project's root. */
export interface Exported {
  dir: string;
  specs: { ticket: string; file: string }[];
  skipped: { ticket: string; reason: string }[];
  /** Earlier specs whose ticket is now skipped or gone. */
  removed: string[];
  /** Environment variables that the specs need. */
  variables: string[];
  /** Packages that they need beside @playwright/test. */
  packages: string[];
}

/** Exported specs have no guard, so a ticket that leans on one stays behind. */
function objection(ticket: Ticket, recording: Recording | undefined): string | undefined {
  if (!recording) return 'it has no recording; run `qa fanout`';
  if (recording.fingerprint !== fingerprint(ticket)) return 'it was edited since it was recorded; run `qa fanout`';
  if (ticket.testsLogin) return 'it tests the login, and would end the saved one that other specs share';
  if (ticket.changes.length > 0 && !mayRepeat(ticket))
    return 'it changes data and has no `setup`, nor `repeatable: true`';
  if (recording.parts.flat().some((entry) => 'step' in entry && entry.refused)) {
    return 'the guard refused one of its requests, which a spec would let through; add it to guard.allow or guard.drop if it is harmless, and run `qa fanout --fresh`';
  }
  return undefined;
}

function quarantinesOf(ticket: Ticket): Record<string, string> | undefined {
  const reasons = ticket.criteria.map((_text, index) => [index + 1, quarantineOf(ticket, index + 1)] as const);
  return ticket.quarantine
    ? Object.fromEntries(reasons.flatMap(([number, why]) => (why ? [[number, why]] : [])))
    : undefined;
}

async function isSomeonesOwn(file: string): Promise<boolean> {
  return existsSync(file) && !(await readFile(file, 'utf8')).startsWith(GENERATED);
}

/** Writes a spec for each ticket that can have one. `everything`: the plan has all of the project's tickets. */
export async function exportSpecs({ project, tickets }: Plan, out: string, everything: boolean): Promise<Exported> {
  const { root, config } = project;
  const settings = settingsOf(project, out);
  const fromRoot = (file: string): string => path.relative(root, file) || '.';
  const result: Exported = {
    dir: fromRoot(out),
    specs: [],
    skipped: [],
    removed: [],
    packages: [],
    variables: variablesNeededBy(settings),
  };
  const files = new Map<string, string>();
  const earlier = everything && existsSync(out) ? await readdir(out) : [];
  const stale = new Set(earlier.filter((name) => name.endsWith('.spec.ts')).map((name) => path.join(out, name)));
  const usual = resolveEmulation(config.browser);

  for (const ticket of tickets) {
    const source = recordingPath(root, ticket.id);
    const recording = await readRecording(source);
    const file = path.join(out, `${path.basename(source, '.json')}.spec.ts`);
    const reason =
      objection(ticket, recording) ?? ((await isSomeonesOwn(file)) ? `${fromRoot(file)} is your own` : undefined);
    if (reason || !recording) {
      result.skipped.push({ ticket: ticket.id, reason: reason! });
      stale.add(file);
      continue;
    }
    const { id, role, roles, setup, teardown } = ticket;
    const { locale, viewport } = recording.emulation;
    const confirmsLogin =
      !role || (locale === usual.locale && viewport.width === usual.viewport.width) ? undefined : false;
    files.set(
      file,
      specOf(recording, { quarantine: quarantinesOf(ticket), id, role, roles, confirmsLogin, setup, teardown }),
    );
    const checks = recording.parts.flat().flatMap((entry) => ('check' in entry ? entry.check : []));
    const needed = checks.flatMap((check) => kindOf(check).packages ?? kindOf(check).packagesFor?.(check) ?? []);
    result.packages = [...new Set([...result.packages, ...needed])];
    result.specs.push({ ticket: id, file: fromRoot(file) });
  }

  if (files.size > 0) {
    const support = path.join(out, SUPPORT);
    const keepsSettings = await isSomeonesOwn(path.join(support, 'test.js'));
    if (existsSync(support) && !existsSync(path.join(support, 'test.js'))) {
      throw new UsageError(
        `${support} exists, and \`qa export\` did not write it.`,
        'Move it, or choose another folder with --out.',
      );
    }
    await rm(path.join(support, 'lib'), { recursive: true, force: true });
    for (const [name, text] of await supportFiles(settings)) {
      if (name !== 'test.js' || !keepsSettings) files.set(path.join(support, name), text);
    }
    const hasConfig = ['ts', 'js', 'mts', 'mjs', 'cts', 'cjs'].some((end) =>
      existsSync(path.join(out, `playwright.config.${end}`)),
    );
    if (!hasConfig) files.set(path.join(out, 'playwright.config.ts'), playwrightConfig(config.baseUrl));
  }
  for (const [file, text] of files) {
    await mkdir(path.dirname(file), { recursive: true });
    await writeFile(file, text);
  }
  for (const file of stale) {
    if (files.has(file) || !existsSync(file) || (await isSomeonesOwn(file))) continue;
    await rm(file);
    result.removed.push(fromRoot(file));
  }
  return result;
}
