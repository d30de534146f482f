// The text of the files that a project starts with.
import { stringify } from 'yaml';
import type { Findings } from './explore.js';
import { isQuotable } from './markers.js';

export const SCHEMA_FILE = 'config.schema.json';

/** A request that the guard refused. Only a person may decide on it; until then its rule is a comment. */
export interface Proposal {
  rule: string;
  list: 'allow' | 'drop';
  decided: boolean;
}

const READS = /search|query|list|get|fetch|load|read|find|lookup|filter|count|suggest/i;

export function propose({ rules, needed }: Findings): Proposal[] {
  return rules.map((rule) => ({
    rule,
    list: needed.includes(rule) || READS.test(rule) ? 'allow' : 'drop',
    decided: false,
  }));
}

export function configText(settings: object, proposals: Proposal[]): string {
  const head = `# yaml-language-server: $schema=./${SCHEMA_FILE}\n${stringify(settings, { lineWidth: 0 })}`;
  if (proposals.length === 0) return head;
  const line = (text: string, among: Proposal[]): string =>
    `${among.some(({ decided }) => decided) ? '' : '# '}${text}`;
  const section = (list: Proposal['list']): string[] => {
    const own = proposals.filter((proposal) => proposal.list === list);
    return own.length > 0 ? [line(`  ${list}:`, own), ...own.map((each) => line(`    - ${each.rule}`, [each]))] : [];
  };
  return [
    head,
    '# The app sent these requests while its pages were only read. A read-only ticket refuses any that is not listed.',
    '# allow: it only reads, so it is sent. drop: it may write and the page works without it, so it is not.',
    line('guard:', proposals),
    ...section('allow'),
    ...section('drop'),
    '',
  ].join('\n');
}

/** A ticket made of what the page was seen to show, so that it holds. */
export function exampleTicket({ url, sights, signedIn }: Findings, role: string | undefined): string {
  const heading = sights.headings.find((text) => isQuotable(text) && text !== signedIn?.text);
  // A sign of the login that the user named may be in a closed menu.
  const marker = sights.lines.some((line) => signedIn?.text && line.includes(signedIn.text))
    ? signedIn?.text
    : undefined;
  const text = marker ?? (heading ? undefined : sights.lines.find(isQuotable));
  const criteria = [
    isQuotable(sights.title) && `The page's title is "${sights.title}".`,
    heading && `The page has the heading "${heading}".`,
    text && `The page shows "${text}".`,
  ].filter(Boolean);
  if (criteria.length === 0) criteria.push('The page has visible content.');
  return [
    '---',
    stringify({ role, url }).trimEnd(),
    '---',
    '',
    `# The first page opens${role ? ' for a signed-in user' : ''}`,
    '',
    '## Acceptance criteria',
    '',
    ...criteria.map((criterion) => `- ${criterion}`),
    '',
  ].join('\n');
}
