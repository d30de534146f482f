import { statSync } from 'node:fs';
import path from 'node:path';
import { UsageError } from '../errors.js';
import { readConfig, type KnownConfig } from './config/read.js';
import { formatPlace, escapeControls, type Problem, problemsError, quote } from './input/problem.js';
import type { Project } from './project.js';
import { LOOKED_FOR } from './tickets/file.js';
import { type Selection, selectTickets } from './tickets/select.js';
import { idProblems, resolveTicket } from './tickets/validate.js';
import { whyUnready } from './tickets/unready.js';
import type { Ticket } from './tickets/ticket.js';

export interface Plan {
  project: Project;
  tickets: Ticket[];
  /** Files that were skipped and doubtful lines, each as `file:line: text`. Show them to the user. */
  notes: string[];
}

export function nearestRoot(cwd: string): string | undefined {
  for (let folder = path.resolve(cwd); ; folder = path.dirname(folder)) {
    if (statSync(path.join(folder, '.qa'), { throwIfNoEntry: false })?.isDirectory()) return folder;
    if (folder === path.dirname(folder)) return undefined;
  }
}

/** The nearest folder at or above `cwd` that holds `.qa/`. */
export function findRoot(cwd: string): string {
  const root = nearestRoot(cwd);
  if (root) return root;
  throw new UsageError(`There is no .qa folder in ${path.resolve(cwd)} or above it.`, 'Run `qa init` to set one up.');
}

export async function loadProject(cwd: string): Promise<Project> {
  const root = findRoot(cwd);
  const { config, problems } = await readConfig(root);
  if (!config) throw problemsError(problems);
  return { root, config };
}

async function readTickets(cwd: string, root: string, known: KnownConfig, selection: Selection) {
  const { selected, all, skipped, problems } = await selectTickets(cwd, root, selection);
  const tickets: Ticket[] = [];
  const notes = [...skipped];
  // A ticket without criteria holds up no others, but alone it leaves nothing to run.
  const nothingToRun = !selection.forDrafting && selected.every(({ ticket }) => ticket.criteria.length === 0);
  for (const candidate of selected) {
    const resolved = await resolveTicket(candidate, root, known);
    const own = [...candidate.problems, ...resolved.problems];
    const { id, file, line, criteria } = resolved.ticket;
    // Text that could not be read explains a lack of criteria.
    if (criteria.length === 0 && (nothingToRun || own.length > 0) && candidate.draft.problems.length === 0)
      own.push({ file, line, cause: `The ticket ${quote(id)} has no criteria.`, remedy: LOOKED_FOR });
    if (own.length === 0) tickets.push(resolved.ticket);
    const unready = own.length === 0 && !selection.forDrafting && whyUnready(resolved.ticket);
    if (unready) notes.push(`${formatPlace({ file, line })}: ${unready}`);
    problems.push(...own);
    notes.push(...candidate.draft.notes.map(({ line, text }) => `${formatPlace({ file, line })}: ${text}`));
  }
  return {
    tickets,
    notes: notes.map(escapeControls),
    problems: problems.concat(idProblems(selected, all, known.roles ?? [])),
  };
}

/** The config and the selected tickets, or one UsageError with every problem in them. */
export async function loadPlan(cwd: string, selection: Selection): Promise<Plan> {
  const root = findRoot(cwd);
  const { config, known, problems } = await readConfig(root);
  const { tickets, notes, problems: ticketProblems } = await readTickets(cwd, root, known, selection);
  if (!config || ticketProblems.length > 0) throw problemsError([...problems, ...ticketProblems]);
  return { project: { root, config }, tickets, notes };
}

/** The tickets that can be read, beside the problems of the others. It needs no project, and uses one if it can. */
export async function inspectTickets(
  cwd: string,
  selection: Selection,
): Promise<{ tickets: Ticket[]; notes: string[]; problems: Problem[] }> {
  const root = selection.targets.length > 0 ? (nearestRoot(cwd) ?? path.resolve(cwd)) : findRoot(cwd);
  return readTickets(cwd, root, (await readConfig(root)).known, selection);
}
