import type { Run, TicketResult } from '../record/schema.js';
import { code } from '../report/markdown-text.js';
import { ICONS } from '../report/step-summary.js';
import { countedEntries, entriesOf, headline, type TicketRow, troublesOf } from '../report/triage.js';
import { count, shorten, type Status, STATUS_WORDS } from '../report/words.js';
import { detailsOf, linkTarget } from './findings.js';

/** GitHub refuses a comment of more than 65,536 characters. */
export const COMMENT_CHARACTERS = 60_000;
const MOST_CHANGES = 40;
const MOST_CRITERIA = 10;

/** Only in a code span does GitHub leave alone @names, #numbers, addresses and markup, so all foreign text is in one. */
export const quoted = (text: string, limit = 300): string => code(shorten(text, limit));

export const pullRequestMarker = (name = ''): string => `<!-- qa-fanout${name && ` ${name}`} -->`;

export function criterionLines({ criteria }: TicketResult, { all = false } = {}): string[] {
  return criteria.flatMap((criterion, index) => {
    const details = detailsOf(criterion).map(([label, text]) => `\n  - ${label}: ${quoted(text)}`);
    if (details.length === 0 && !all) return [];
    return `- ${ICONS[criterion.verdict]} ${index + 1}. ${quoted(criterion.text)} (${criterion.verdict}, proof: ${criterion.proof})${details.join('')}`;
  });
}

export function runLine({ baseUrl, runId, revision = {} }: Run, artifactUrl: string | undefined): string {
  const link = linkTarget(artifactUrl ?? revision.buildUrl);
  return [
    quoted(baseUrl),
    revision.commit && `commit ${quoted(revision.commit.slice(0, 10))}`,
    revision.branch && `branch ${quoted(revision.branch)}`,
    revision.build && `build ${quoted(revision.build)}`,
    `run ${quoted(runId)}`,
    link && `[Report and evidence](${link})`,
  ]
    .filter(Boolean)
    .join(' · ');
}

function ticketBlock({ id, title, status, ticket }: TicketRow): string {
  const lines = ticket ? criterionLines(ticket) : [];
  return [
    `**${ICONS[status]} ${STATUS_WORDS[status]}** ${quoted(id, 100)} ${quoted(title, 150)}`,
    ...lines.slice(0, MOST_CRITERIA),
    ...(lines.length > MOST_CRITERIA ? [`- … and ${lines.length - MOST_CRITERIA} more`] : []),
    ...(ticket?.warnings ?? []).slice(0, 3).map((warning) => `- Warning: ${quoted(warning)}`),
  ].join('\n');
}

function changesSince(base: Run, run: Run): string {
  const before = new Map(base.tickets.map((ticket) => [ticket.id, ticket]));
  const word = (status: Status) => STATUS_WORDS[status].toLowerCase();
  const changes = countedEntries(run).flatMap(({ id, title, status, ticket }) => {
    const earlier = before.get(id);
    const name = `- ${quoted(id, 100)} ${quoted(title, 80)}`;
    if (!earlier) return `${name}: new, ${word(status)}`;
    const edited = ticket && ticket.fingerprint !== earlier.fingerprint ? ', and the ticket was edited' : '';
    if (earlier.verdict !== status) return `${name}: ${word(earlier.verdict)} → **${word(status)}**${edited}`;
    if (edited) return `${name}: still ${word(status)}${edited}`;
    const moved = ticket?.criteria.flatMap(({ verdict }, index) =>
      earlier.criteria[index]?.verdict === verdict ? [] : `${index + 1} is now ${word(verdict)}`,
    );
    return moved?.length ? `${name}: still ${word(status)}, but criterion ${moved.slice(0, 5).join(', ')}` : [];
  });
  const planned = new Set(run.planned.map(({ id }) => id));
  const gone = base.tickets.filter(({ id }) => !planned.has(id)).length;
  const { branch, commit } = base.revision ?? {};
  return [
    `### Since ${quoted(branch ?? base.runId)}${commit ? ` at ${quoted(commit.slice(0, 10))}` : ''}\n`,
    ...(changes.length > 0 ? changes.slice(0, MOST_CHANGES) : ['- No verdict changed.']),
    ...(changes.length > MOST_CHANGES ? [`- … and ${changes.length - MOST_CHANGES} more`] : []),
    ...(gone > 0 ? [`- Not in this run: ${count(gone, 'ticket')} of that one.`] : []),
  ].join('\n');
}

/** The most urgent tickets come first, so a cut loses the least. */
export function pullRequestComment(
  run: Run,
  { base, artifactUrl, name }: { base?: Run; artifactUrl?: string; name?: string },
): string {
  const troubles = [
    ...(run.state === 'running' ? ['The run had not ended.'] : []),
    ...(run.shard ? [`This is only shard ${run.shard.index}/${run.shard.count}.`] : []),
    ...troublesOf(run),
    ...run.warnings,
  ];
  const parts = [
    `${pullRequestMarker(name)}\n## QA${name ? ` ${quoted(name)}` : ''}: ${headline(run)}`,
    runLine(run, artifactUrl),
    ...troubles.slice(0, 5).map((trouble) => `> ⚠️ ${quoted(trouble)}`),
    ...(base ? [changesSince(base, run)] : []),
  ];
  const blocks = entriesOf(run)
    .filter(({ needsAttention, status }) => needsAttention || status !== 'pass')
    .map(ticketBlock);
  if (blocks.length > 0) parts.push('### Needs attention');
  return fitted(parts, blocks, '\n\n');
}

/** `opening`, and as many of `blocks` as a comment has room for. */
export function fitted(opening: string[], blocks: string[], gap: string, limit = COMMENT_CHARACTERS): string {
  let room = limit - opening.join(gap).length;
  const shown = blocks.filter((block) => (room -= block.length + gap.length) >= 0);
  const cut =
    shown.length < blocks.length ? [`\n${blocks.length - shown.length} more did not fit here. See the report.`] : [];
  return `${[...opening, ...shown, ...cut].join(gap)}\n`;
}
