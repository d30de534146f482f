import type { Run } from '../record/schema.js';
import { gist, limitsOf } from './evidence.js';
import { code, prose } from './markdown-text.js';
import { doubtsOf, entriesOf, headline, isOpen, troublesOf, type TicketRow } from './triage.js';
import { count, shorten, STATUS_WORDS, tokens, type Status } from './words.js';

export const ICONS: Record<Status, string> = { fail: '❌', disputed: '⚖️', blocked: '🚧', 'not-run': '⏭️', pass: '✅' };
const FOOTER_BYTES = 1000;

/** The run as Markdown of at most `maxBytes`. The most urgent tickets come first, so a cut loses the least. */
export function stepSummary(run: Run, maxBytes: number): string {
  const entries = entriesOf(run);
  const notices = [...troublesOf(run), ...run.warnings].slice(0, 20);
  const lines = [
    `## QA: ${headline(run)}\n`,
    ...notices.map((notice) => `> ⚠️ ${prose(shorten(notice, 1000))}\n`),
    `${code(run.baseUrl)}, run ${code(run.runId)}, ${tokens(run.usage)}\n`,
    '| Verdict | Ticket | Details |\n|---|---|---|',
  ];
  let room = maxBytes - FOOTER_BYTES - Buffer.byteLength(lines.join('\n'));
  if (room < 0) return '';
  let shown = 0;
  for (const entry of entries) {
    const line = row(entry);
    room -= Buffer.byteLength(line) + 1;
    if (room < 0) break;
    lines.push(line);
    shown += 1;
  }
  const cut = shown < entries.length ? `${count(entries.length - shown, 'more ticket')} did not fit here. ` : '';
  return `${lines.join('\n')}\n\n${cut}The evidence is in \`report.html\` in the run's folder.\n\n`;
}

function row({ id, title, status, ticket }: TicketRow): string {
  const was = ticket?.previous && ticket.previous.verdict !== status ? ` (was ${ticket.previous.verdict})` : '';
  const details = [
    ...(ticket?.warnings ?? []).map((warning) => `Warning: ${warning}`),
    ...(ticket?.criteria ?? []).flatMap((criterion) => {
      const text = shorten(criterion.text, 150);
      if (criterion.verdict !== 'pass') return `${text} → ${gist(criterion)}`;
      const notes = [...(isOpen(criterion) ? doubtsOf(criterion) : []), ...limitsOf(criterion)];
      return notes.length > 0 ? `${text} → ${notes.join(', ')}` : [];
    }),
    ...(ticket?.findings ?? []).map((finding) => `Finding: ${finding.title}`),
  ];
  const cell = details.map((detail) => prose(shorten(detail, 400))).join('<br>');
  return `| ${ICONS[status]} ${STATUS_WORDS[status]}${was} | ${prose(shorten(`${id}: ${title}`, 200))} | ${cell} |`;
}
