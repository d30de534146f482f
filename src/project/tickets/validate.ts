import path from 'node:path';
import { cached } from '../../cached.js';
import type { KnownConfig } from '../config/read.js';
import { deviceFault } from '../config/device.js';
import { LIMITS } from '../input/limits.js';
import { formatPlace, type Problem, quote } from '../input/problem.js';
import { isMapping } from '../input/shape.js';
import type { Candidate } from './file.js';
import { resolveRoles } from './roles.js';
import type { Ticket } from './ticket.js';
import { locateUpload, uploadFault } from './uploads.js';

/** Checks a ticket against the project, and fills in what depends on it: the role and the uploads' paths. */
export async function resolveTicket(
  candidate: Candidate,
  root: string,
  known: KnownConfig,
): Promise<{ ticket: Ticket; problems: Problem[] }> {
  const ticket = { ...candidate.ticket };
  const problems: Problem[] = [];
  const report = (at: PropertyKey[], cause: string, remedy: string) =>
    problems.push({ file: ticket.file, line: candidate.lineOf(at), cause, remedy });

  if (known.roles) Object.assign(ticket, resolveRoles(ticket, known.roles, report));
  if (ticket.url && known.origins) {
    const { origin } = new URL(ticket.url, known.baseUrl);
    if (!known.origins.includes(origin)) {
      report(
        ['url'],
        `url leads to ${origin}, which is not an origin of the app.`,
        'Write a path such as /orders, or add the origin to "origins" in .qa/config.yaml.',
      );
    }
  }
  // No label overrides a ticket's own `changes`, even if they say "none".
  const { settings } = candidate.draft;
  if (ticket.source && !(isMapping(settings) && 'changes' in settings)) {
    const labels = new Set(ticket.source.labels.map((label) => label.toLowerCase()));
    const allowed = Object.entries(known.changeLabels ?? {}).filter(([label]) => labels.has(label.toLowerCase()));
    ticket.changes = allowed.map(([, change]) => change);
  }
  if (ticket.writes?.length && ticket.changes.length === 0) {
    report(
      ['writes'],
      'writes is set, but a ticket without changes is read-only.',
      'Say under "changes" what may change, or remove "writes".',
    );
  }
  if (Array.isArray(ticket.expect) && ticket.criteria.length > 0 && ticket.expect.length !== ticket.criteria.length) {
    report(
      ['expect'],
      `expect lists ${ticket.expect.length}, and the criteria number ${ticket.criteria.length}.`,
      'Give one verdict for each criterion, or a single one with no brackets.',
    );
  }
  for (const key of typeof ticket.quarantine === 'object' ? Object.keys(ticket.quarantine) : []) {
    if (/^[1-9]\d*$/.test(key) && Number(key) <= ticket.criteria.length) continue;
    report(
      ['quarantine', key],
      `quarantine names ${quote(key)}, and the criteria are numbered from 1 to ${ticket.criteria.length}.`,
      "Give a criterion's number and the reason, as in: quarantine: { 1: BUG-7 }",
    );
  }
  const device = await deviceFault(ticket.browser.device);
  if (device) report(['device'], device.cause, device.remedy);
  ticket.uploads = ticket.uploads.map((name, index) => {
    const file = locateUpload(name, root, candidate.absolute);
    const fault = uploadFault(file, root);
    if (fault) report(['uploads', index], `The upload ${quote(name)} ${fault.cause}`, fault.remedy);
    return file ? path.relative(root, file) : name;
  });
  return { ticket, problems };
}

/** An id names files, on file systems that may ignore letter case. `all` includes tickets that are not selected. */
export function idProblems(selected: Candidate[], all: Candidate[], roles: string[]): Problem[] {
  const byId = new Map<string, Candidate[]>();
  for (const candidate of all.filter(({ unreadable }) => !unreadable)) {
    cached(byId, candidate.ticket.id.toLowerCase(), () => []).push(candidate);
  }
  const probes = ['probe', ...roles.map((role) => `probe-${role.toLowerCase()}`)];
  const chosen = new Set(selected);

  function faultOf(candidate: Candidate): [cause: string, remedy?: string] | undefined {
    const { id } = candidate.ticket;
    if (!/^[\p{L}\p{N}][\p{L}\p{M}\p{N}_.-]*$/u.test(id) || id.includes('..') || id.endsWith('.'))
      return [
        "can't be a file's name.",
        'Use letters, digits, "-", "_" and single dots, starting with a letter or digit.',
      ];
    if (id.length > LIMITS.idCharacters || Buffer.byteLength(id) > 200)
      return [`is too long: the limit is ${LIMITS.idCharacters} characters or 200 bytes.`];
    const key = id.toLowerCase();
    const base = key.replace(/\.([2-9]|[1-9]\d+)$/, '');
    if (probes.includes(base)) return ['is kept for the probe.'];
    const [first, second] = byId.get(key) ?? [];
    const twin = first === candidate ? second && !chosen.has(second) && second : first;
    if (twin)
      return [`is also that of ${formatPlace(twin.ticket)}${twin.ticket.id === id ? '' : ', but for letter case'}.`];
    const earlier = base === key ? undefined : byId.get(base)?.[0];
    return earlier && [`is the name of a later attempt at ${quote(earlier.ticket.id)}.`];
  }

  return selected.flatMap((candidate) => {
    const fault = !candidate.unreadable && faultOf(candidate);
    if (!fault) return [];
    const [cause, remedy = 'Give the ticket another id, by its file name, "id:" or its id column.'] = fault;
    const { id, file, line } = candidate.ticket;
    const idLine = id === path.parse(file).name ? line : Math.max(line, candidate.lineOf(['id']));
    return { file, line: idLine, cause: `The id ${quote(id)} ${cause}`, remedy };
  });
}
