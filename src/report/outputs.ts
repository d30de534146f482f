import { appendFileSync, statSync } from 'node:fs';
import path from 'node:path';
import { UsageError } from '../errors.js';
import { renderTemplate } from '../project/templates.js';
import type { Run, TicketResult } from '../record/schema.js';
import { writeWhole } from '../record/store.js';
import { pageHtml } from './html.js';
import { junitXml, projectInCheckout } from './junit.js';
import { laterAttemptView, ticketView } from './markdown.js';
import { historyOf } from './outline.js';
import { stepSummary } from './step-summary.js';

/** GitHub drops the whole of a step's summary that is larger. */
const STEP_SUMMARY_BYTES = 1024 * 1024;

/** Writes the ticket's Markdown report, and one beside it for each later attempt by an agent. */
export function writeTicketReport(root: string, run: Run, ticket: TicketResult): void {
  const write = (file: string, view: Record<string, unknown>): void => {
    const target = path.resolve(root, file);
    // A run's record may come from another machine.
    if (!target.startsWith(path.resolve(root, run.dir) + path.sep)) {
      throw new UsageError(`The report ${file} lies outside its run's folder, ${run.dir}.`, 'Correct it in run.json.');
    }
    writeWhole(target, renderTemplate(root, 'report.md', view));
  };
  for (const attempt of ticket.attempts) {
    if (attempt.task === ticket.id || (attempt.kind !== 'agent' && attempt.kind !== 'second')) continue;
    write(path.join(path.dirname(ticket.report), `${attempt.task}.md`), laterAttemptView(run, ticket, attempt));
  }
  write(ticket.report, ticketView(run, ticket));
}

/** Writes report.html and junit.xml. */
export function writeRunOutputs(root: string, run: Run): void {
  writeWhole(path.resolve(root, run.dir, 'report.html'), pageHtml(run, historyOf(root, run)));
  writeWhole(path.resolve(root, run.dir, 'junit.xml'), junitXml(run, projectInCheckout(root)));
}

/** On GitHub Actions, adds the run to the step's summary. */
export function appendStepSummary(run: Run, file = process.env.GITHUB_STEP_SUMMARY): void {
  if (!file) return;
  const used = statSync(file, { throwIfNoEntry: false })?.size ?? 0;
  appendFileSync(file, stepSummary(run, STEP_SUMMARY_BYTES - used));
}
