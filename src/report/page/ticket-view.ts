import type { TicketResult } from '../../record/schema.js';
import { canResume, type TicketRow } from '../triage.js';
import { duration, RECORDING_WORDS, tokens } from '../words.js';
import { attemptsView, writesView } from './attempt-view.js';
import { criterionView, wantsALook } from './criterion-view.js';
import { h, type Child } from './dom.js';
import { findingsView } from './finding-view.js';
import { facts, fold, notice, pill, shellWord, snippet, tag } from './parts.js';
import { fileUrl, type ViewContext } from './view-context.js';

export function ticketView(context: ViewContext, { id, title, status, ticket, probe }: TicketRow): Child {
  const waiting = !ticket && context.run.state === 'running';
  const was = ticket?.previous?.verdict;
  return [
    h(
      'p',
      'eyebrow',
      pill(status, waiting ? 'To go' : undefined),
      h('span', 'id', id),
      probe && tag('login probe'),
      was && was !== status && tag(`was ${was} in the last run`),
      ticket?.tags.map((name) => tag(`#${name}`)),
    ),
    h('h2', { tabindex: '-1', 'data-key': 'title' }, title),
    ticket ? resultView(context, ticket) : waiting ? h('p', 'quiet', 'It has no result yet.') : notRunView(context),
  ];
}

function resultView(context: ViewContext, ticket: TicketResult): Child {
  const urgent = ticket.criteria.filter(wantsALook);
  const others = ticket.criteria.filter((criterion) => !wantsALook(criterion));
  const report = fileUrl(context, ticket.report);
  const leftBehind = ticket.attempts.some(({ writes, undone }) => writes.length > 0 && undone === false);
  return [
    facts(
      ticket.role && `As ${ticket.role}`,
      duration(ticket.seconds),
      tokens(ticket.usage),
      RECORDING_WORDS[ticket.recording],
      ticket.file,
      report && h('a', { href: report, target: '_blank' }, 'Markdown report'),
    ),
    ticket.description.trim() && fold('description', 'Description', false, h('p', 'note', ticket.description.trim())),
    ticket.warnings.map((warning) => notice('blocked', h('strong', {}, 'Warning: '), warning)),
    leftBehind && notice('blocked', 'An agent changed data and did not undo it. The writes are listed below.'),
    urgent.map((criterion) => criterionView(context, ticket, criterion, true)),
    findingsView(context, ticket),
    others.length > 0 && Boolean(ticket.findings?.length) && h('h3', 'section', 'Passed criteria'),
    others.map((criterion) => criterionView(context, ticket, criterion, urgent.length === 0)),
    writesView(ticket),
    attemptsView(context, ticket),
  ];
}

function notRunView({ run }: ViewContext): Child {
  return [
    h('p', {}, 'The run ended before this ticket had a result, so nothing is known about it.'),
    canResume(run) && snippet(`qa ${run.command} --resume ${shellWord(run.runId)}`, 'the resume command'),
  ];
}
