import type { JobView } from '../../../jobs/view.js';
import { count } from '../../../report/words.js';
import { inert, paint, since, span, STATE_STYLES } from './output.js';

const MARGIN = 11;
const MOST_LINES = 20;

type Row = [label: string, text: string | undefined | null | false, style?: 'red' | 'yellow'];

function atMost(lines: string[], most = MOST_LINES): string {
  const rest = lines.length > most ? [`… ${lines.length - most} more (--json has all)`] : [];
  return [...lines.slice(0, most), ...rest].join('\n');
}

function measured({ metrics, changes = [], commits }: JobView): Row[] {
  const { diffChangedFiles: files, diffAdded, diffDeleted, tokens, lastTurnSeconds } = metrics;
  const each = changes.map(({ kind, path, added, deleted }) => `${kind.padEnd(9)}${path}  +${added} -${deleted}`);
  const total = files ? `${count(files, 'file')}, +${diffAdded} -${diffDeleted}\n${atMost(each)}` : 'nothing';
  const grouped = (n: number): string => String(n).replace(/\B(?=(\d{3})+$)/g, ',');
  return [
    ['Last turn', lastTurnSeconds !== null && span(lastTurnSeconds)],
    [
      'Tokens',
      tokens.input > 0 &&
        `${grouped(tokens.input)} in (${grouped(tokens.cached)} cached), ${grouped(tokens.output)} out`,
    ],
    ['Changed', files !== null && total],
    ['Commits', atMost(commits.map(({ sha, message }) => `${sha.slice(0, 8)} ${message}`))],
  ];
}

function said({ report, mismatches, rawLastMessage }: JobView): Row[] {
  if (!report) return [['No report', rawLastMessage && `The last message is not a report:\n${rawLastMessage}`, 'red']];
  const { testsRun } = report;
  const disagreements = [
    ...(mismatches?.filesNotChanged ?? []).map((file) => `reported, but git sees no change: ${file}`),
    ...(mismatches?.filesNotReported ?? []).map((file) => `changed, but not reported: ${file}`),
    ...(mismatches?.commitsNotMade ?? []).map((sha) => `reported, but not a commit of this job: ${sha}`),
    ...(mismatches?.commitsNotReported ?? []).map((sha) => `committed, but not reported: ${sha.slice(0, 8)}`),
  ];
  return [
    ['Report', `${report.status}: ${report.summary}`, report.status === 'failure' ? 'red' : undefined],
    ['Tests', testsRun && `${testsRun.command} (${testsRun.passed ? 'passed' : 'failed'}, says the model)`],
    ['Questions', report.openQuestions.map((question) => `- ${question}`).join('\n')],
    ['Mismatch', atMost(disagreements), 'yellow'],
  ];
}

/** A job for a person at a terminal. */
export function describeJob(job: JobView): string {
  const access = job.profile === 'coding' ? job.sandbox : 'browser only';
  const rows: Row[] = [
    ['Task', atMost(job.intent.trim().split('\n'), 4)],
    ['Folder', job.cwd],
    ['Branch', job.worktree?.branch],
    ['Model', `${job.model}, effort ${job.effort}, ${access}`],
    ['Thread', job.codexThreadID],
    ['Parent', job.parentSessionID],
    ...measured(job),
    ['Failure', job.failureReason, 'red'],
    ['Remedy', job.remedy],
    ...said(job),
  ];
  const lines = rows.flatMap(([label, text, style]) => {
    if (!text) return [];
    const indented = inert(text).replaceAll('\n', `\n${' '.repeat(MARGIN)}`);
    return paint('dim', label.padEnd(MARGIN)) + (style ? paint(style, indented) : indented);
  });
  const state = paint(STATE_STYLES[job.state], job.state);
  const heading = `${paint('bold', job.shortId)}   ${state}, ${count(job.turns, 'turn')}, started ${since(job.createdAt)} ago`;
  return [heading, ...lines].join('\n');
}
