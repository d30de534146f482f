import type { Finding, TicketResult } from '../../record/schema.js';
import { findingReport } from '../bug-report.js';
import { decisiveCheck } from '../evidence.js';
import { PROOF_WORDS } from '../words.js';
import { checkShot, checkView } from './check-view.js';
import { h, type Child } from './dom.js';
import { button, copy, list } from './parts.js';
import { evidence } from './screenshot.js';
import type { ViewContext } from './view-context.js';

export function findingsView(context: ViewContext, ticket: TicketResult): Child {
  const { findings = [] } = ticket;
  return (
    findings.length > 0 && [
      h('h3', 'section', 'Findings'),
      h('p', 'quiet', 'Defects that no criterion rules out. They change no verdict.'),
      findings.map((finding) => findingView(context, ticket, finding)),
    ]
  );
}

function findingView(context: ViewContext, ticket: TicketResult, finding: Finding): HTMLElement {
  const check = decisiveCheck(finding);
  const shot = check && checkShot(context, check);
  const report = button('Copy bug report', () => copy(findingReport(context.run, ticket, finding), 'the bug report'));
  return h(
    'div',
    'card finding',
    h('h4', {}, finding.title),
    evidence(
      shot,
      h('p', 'note', finding.note),
      finding.checks.map((one) => checkView(context, one, shot)),
      list('ol', 'steps', finding.steps),
      h('p', 'quiet', PROOF_WORDS[finding.proof]),
      h('div', {}, report),
    ),
  );
}
