import type { Command } from 'commander';
import colors from 'picocolors';
import { inspectTickets } from '../../project/load.js';
import { formatPlace, escapeControls, problemsError } from '../../project/input/problem.js';
import { whoWrites, type Ticket } from '../../project/tickets/ticket.js';
import { count } from '../../report/words.js';

const hanging = (label: string, text: string) => escapeControls(text).replaceAll('\n', `\n${' '.repeat(label.length)}`);

function show(ticket: Ticket, full: boolean): string {
  const { viewport, device, locale, timezone, geolocation, permissions } = ticket.browser;
  const { role, url, changes, owns, setup, teardown, uploads, tags } = ticket;
  const settings = {
    source: ticket.source?.url,
    role: ticket.roles ?? role,
    url,
    changes,
    writes: ticket.writes?.map(({ method, path }) => `${method ?? ''} ${path}`.trim()),
    owns,
    setup,
    teardown,
    repeats: ticket.repeatable ? 'its changes may be made again' : undefined,
    uploads,
    login: ticket.testsLogin ? 'its own' : undefined,
    browser: [viewport && `${viewport.width}x${viewport.height}`, device, locale, timezone],
    geolocation: geolocation && `${geolocation.latitude}, ${geolocation.longitude}`,
    permissions,
    expect: ticket.expect,
    tags,
    text: full ? ticket.description : undefined,
  };
  const access = changes.length > 0 ? colors.yellow('changes data') : colors.dim('read-only');
  const unready = ticket.criteria.length === 0 ? 'needs criteria' : ticket.unreviewed && 'needs a review';
  const lines = [
    `${colors.bold(colors.cyan(escapeControls(ticket.id)))}  ${colors.bold(escapeControls(ticket.title).replaceAll('\n', ' '))}`,
    `  ${colors.dim(`${escapeControls(formatPlace(ticket))} ·`)} ${access}${unready ? ` · ${colors.red(unready)}` : ''}`,
  ];
  for (const [name, value] of Object.entries(settings)) {
    const text = [value]
      .flat()
      .filter(Boolean)
      .join(name === 'changes' ? '\n' : ', ');
    const label = `  ${name.padEnd(9)}`;
    if (text) lines.push(colors.dim(label) + hanging(label, text));
  }
  for (const [index, criterion] of ticket.criteria.entries()) {
    const label = `  ${String(index + 1).padStart(String(ticket.criteria.length).length)}. `;
    lines.push(colors.green(label) + hanging(label, criterion));
  }
  return `${lines.join('\n')}\n`;
}

export function define(command: Command): void {
  command
    .argument('[tickets...]', 'files, folders, ids or globs (default: .qa/tickets/)')
    .option('--tag <tag>', 'only tickets with this tag (repeatable)', (tag, tags?: string[]) => [...(tags ?? []), tag])
    .option('--full', 'show descriptions too')
    .option('--draft', 'have a model propose criteria for the tickets that have none')
    .option('--json', 'print the tickets as JSON')
    .action(async (targets: string[], options: { tag?: string[]; full?: boolean; draft?: boolean; json?: boolean }) => {
      if (options.draft) {
        const { draftTickets } = await import('../draft-tickets.js');
        return draftTickets({ targets, tags: options.tag }, options.json ?? false);
      }
      const { tickets, notes, problems } = await inspectTickets(process.cwd(), { targets, tags: options.tag });
      if (!options.json && tickets.length > 0) {
        const criteria = tickets.reduce((sum, ticket) => sum + ticket.criteria.length, 0);
        console.log(tickets.map((ticket) => show(ticket, options.full ?? false)).join('\n'));
        console.log(`${count(tickets.length, 'ticket')}, ${count(criteria, 'criterion', 'criteria')}`);
        console.log(whoWrites(tickets));
      }
      for (const note of notes) console.error(`${colors.yellow('note')} ${note}`);
      if (problems.length > 0) throw problemsError(problems);
      // JSON leaves C1 controls and direction overrides raw; spelled out, they are still the same JSON.
      if (options.json) console.log(escapeControls(JSON.stringify(tickets, null, 2)));
    });
}
