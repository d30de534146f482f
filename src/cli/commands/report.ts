import { existsSync } from 'node:fs';
import path from 'node:path';
import type { Command } from 'commander';
import { findRoot } from '../../project/load.js';
import { findRunFile, readRun, readRunFile, writeWhole } from '../../record/store.js';
import { compareRuns, comparisonText } from '../../report/compare.js';
import { pageHtml } from '../../report/html.js';
import { historyOf, outlineOf } from '../../report/outline.js';
import { openInBrowser } from '../open-browser.js';
import { headline } from '../../report/triage.js';

export function define(command: Command): void {
  command
    .argument('[run]', "a run's id or folder, such as a downloaded CI artifact (default: the latest run)")
    .option('--compare <run>', 'print what has changed since that run, and open nothing')
    .option('--no-open', 'only print the path')
    .option('--json', 'print the run and the path as JSON, and open nothing')
    .action(async (wanted: string | undefined, options: { compare?: string; open: boolean; json?: boolean }) => {
      // A downloaded folder needs no project around it.
      const root = wanted && existsSync(wanted) ? process.cwd() : findRoot(process.cwd());
      const file = findRunFile(root, wanted ?? readRun(root).runId);
      const run = readRunFile(file);
      if (options.compare) {
        const comparison = compareRuns(outlineOf(readRun(root, options.compare)), outlineOf(run));
        return console.log(options.json ? JSON.stringify(comparison) : comparisonText(comparison));
      }
      const report = path.join(path.dirname(file), 'report.html');
      // A run that is under way, or was killed, has more in its record than in its page.
      if (run.state === 'running' || !existsSync(report)) writeWhole(report, pageHtml(run, historyOf(root, run)));
      if (options.json) return console.log(JSON.stringify({ runId: run.runId, report }));
      console.error(`Run ${run.runId}: ${headline(run)}`);
      console.log(report);
      if (options.open && !(await openInBrowser(report)))
        console.error('No browser can open here. Open that file in one.');
    });
}
