import { digest } from '../digest.js';
import type { Comment } from '../project/tickets/sources/service.js';
import type { Run, TicketResult } from '../record/schema.js';
import { oneLine, shorten, STATUS_WORDS } from '../report/words.js';
import { detailsOf, linkTarget } from './findings.js';
import { criterionLines, fitted, runLine } from './pull-request-comment.js';

/** Jira refuses a comment of more than 32,767 characters. */
const JIRA_CHARACTERS = 25_000;
const STAMP = /^(?:<!-- |[`\s]*)qa-fanout verdict (\w+) of run (\w+)/;

const hashOf = (value: unknown) => digest(JSON.stringify(value), 10);
const outcomeOf = ({ fingerprint, criteria }: TicketResult) =>
  hashOf([fingerprint, criteria.map(({ verdict }) => verdict)]);
const stamp = (run: Run, ticket: TicketResult) => `qa-fanout verdict ${outcomeOf(ticket)} of run ${hashOf(run.runId)}`;

/** Whether the latest verdict is this one, or it was told of this very result before. */
export function wasTold(comments: Comment[], run: Run, ticket: TicketResult): boolean {
  const stamps = comments.flatMap(({ isOurs, text }) => (isOurs && STAMP.test(text) ? [STAMP.exec(text)!] : []));
  return stamps.at(-1)?.[1] === outcomeOf(ticket) || stamps.some(([whole]) => whole.endsWith(stamp(run, ticket)));
}

export function gitHubComment(run: Run, ticket: TicketResult, artifactUrl?: string): string {
  const opening = `<!-- ${stamp(run, ticket)} -->\n## QA: ${STATUS_WORDS[ticket.verdict]}\n\n${runLine(run, artifactUrl)}\n`;
  return fitted([opening], criterionLines(ticket, { all: true }), '\n');
}

/** Plain text, which is sent in a block without formatting. */
export function jiraComment(run: Run, ticket: TicketResult, artifactUrl?: string): string {
  const line = (text: string) => shorten(oneLine(text), 300);
  const { commit, branch, buildUrl } = run.revision ?? {};
  const link = linkTarget(artifactUrl ?? buildUrl);
  const opening = [
    stamp(run, ticket),
    `QA: ${STATUS_WORDS[ticket.verdict]}`,
    line([run.baseUrl, commit?.slice(0, 10), branch, `run ${run.runId}`].filter(Boolean).join(', ')),
    ...(link ? [`Report and evidence: ${link}`] : []),
    '',
  ];
  const blocks = ticket.criteria.map((criterion, index) =>
    [
      `${index + 1}. ${STATUS_WORDS[criterion.verdict]} (proof: ${criterion.proof}): ${line(criterion.text)}`,
      ...detailsOf(criterion).map(([label, text]) => `   ${label}: ${line(text)}`),
    ].join('\n'),
  );
  return fitted(opening, blocks, '\n', JIRA_CHARACTERS);
}
