import { gist } from '../evidence.js';
import { doubtsOf, hasChanged, hasDecisions, isOpen, STATUS_ORDER, type TicketRow } from '../triage.js';
import { shorten, STATUS_WORDS } from '../words.js';
import { fill, h, refill, type Child } from './dom.js';
import { icon, rowText, tag } from './parts.js';
import { ticketHref, type ViewContext } from './view-context.js';

const FILTERS: Record<string, (entry: TicketRow) => boolean | undefined> = {
  All: () => true,
  Open: ({ ticket, probe }) => !probe && ticket?.criteria.some(isOpen),
  ...Object.fromEntries(
    STATUS_ORDER.map((status) => [STATUS_WORDS[status], (entry: TicketRow) => entry.status === status]),
  ),
  Findings: ({ ticket }) => Boolean(ticket?.findings?.length),
  Changed: ({ ticket }) => ticket && hasChanged(ticket),
  Decided: ({ ticket }) => ticket && hasDecisions(ticket),
};

const HINTS: Record<string, string> = {
  Open: 'Waiting for a person to confirm or overturn',
  Findings: 'A defect was found that no criterion rules out',
  Changed: 'The verdict or the expectation differs from the last run',
  Decided: 'A person has confirmed or overturned a verdict',
};

/** The filters, the search field and the rows. */
export class TicketList {
  readonly search = h('input', {
    type: 'search',
    placeholder: 'Search tickets, criteria, tags',
    'aria-label': 'Search tickets',
    oninput: () => this.refilter(),
  });
  private readonly chips = h('div', { class: 'chips', role: 'group', 'aria-label': 'Filter' });
  private readonly rows = h('nav', { class: 'rows', 'aria-label': 'Tickets' });
  readonly element = [h('div', 'controls', this.chips, this.search), this.rows];
  /** What the filter and the search leave, in order. */
  visible: TicketRow[] = [];
  private items: { entry: TicketRow; row: HTMLElement; text: string }[] = [];
  private filter = 'All';
  private selected: string | undefined;

  constructor(private readonly onFilter: () => void) {}

  show(context: ViewContext, entries: TicketRow[]): void {
    this.items = entries.map((entry) => ({ entry, row: row(context, entry), text: searchText(entry) }));
    this.render();
  }

  select(id: string | undefined): void {
    const moved = id !== this.selected;
    this.selected = id;
    this.rows.querySelector('[aria-current]')?.removeAttribute('aria-current');
    const current = this.items.find(({ entry }) => entry.id === id)?.row;
    current?.setAttribute('aria-current', 'true');
    if (moved) current?.scrollIntoView({ block: 'nearest' });
  }

  clearSearch(): void {
    this.search.value = '';
    this.refilter();
  }

  private refilter(filter = this.filter): void {
    this.filter = filter;
    this.render();
    this.onFilter();
  }

  private render(): void {
    const words = this.search.value.toLowerCase().split(/\s+/);
    const found = this.items.filter(({ text }) => words.every((word) => text.includes(word)));
    const shown = found.filter(({ entry }) => FILTERS[this.filter]?.(entry));
    this.visible = shown.map(({ entry }) => entry);
    const chips = Object.entries(FILTERS).map(([name, test]) =>
      this.chip(name, found.filter(({ entry }) => test(entry)).length),
    );
    refill(this.chips, chips);
    if (shown.length === 0) return fill(this.rows, h('p', 'empty', 'No ticket matches.'));
    refill(
      this.rows,
      shown.map(({ entry, row }, index) => {
        const previous = shown[index - 1]?.entry;
        return [(!previous || groupOf(previous) !== groupOf(entry)) && h('p', 'group', groupOf(entry)), row];
      }),
    );
  }

  private chip(name: string, number: number): Child {
    const pressed = name === this.filter;
    if (number === 0 && !pressed && name !== 'All') return undefined;
    const attributes = { type: 'button', title: HINTS[name], 'aria-pressed': String(pressed), 'data-key': name };
    const onclick = (): void => this.refilter(pressed ? 'All' : name);
    return h('button', { ...attributes, onclick }, name, ' ', h('span', {}, String(number)));
  }
}

function groupOf({ needsAttention, status }: TicketRow): string {
  return needsAttention ? 'Needs attention' : status === 'pass' ? 'Passed' : 'No result';
}

function row(context: ViewContext, entry: TicketRow): HTMLElement {
  const { id, title, status, ticket } = entry;
  const was = ticket?.previous?.verdict;
  const why = ticket && entry.needsAttention && whyOf(entry);
  return h(
    'a',
    { class: 'row', href: ticketHref(context, id), 'data-key': id },
    icon(status, STATUS_WORDS[status]),
    rowText(id, shorten(title, 200), why && shorten(why, 200)),
    h(
      'span',
      'tags',
      was && was !== status && tag(`was ${was}`),
      ticket && hasDecisions(ticket) && tag('decided', 'human'),
    ),
  );
}

function whyOf({ ticket, status }: TicketRow): string {
  const worst = status === 'pass' ? undefined : ticket?.criteria.find(({ verdict }) => verdict === status);
  if (worst) return gist(worst);
  const doubts = [...new Set(ticket?.criteria.filter(isOpen).flatMap(doubtsOf))];
  if (doubts.length > 0) return `Worth a look: ${doubts.join(', ')}`;
  const finding = ticket?.findings?.[0] && `Finding: ${ticket.findings[0].title}`;
  return ticket?.warnings[0] ?? finding ?? 'Changed data and did not undo it';
}

function searchText({ id, title, ticket }: TicketRow): string {
  const more = ticket
    ? [ticket.role, ...ticket.tags.map((name) => `#${name}`), ...ticket.criteria.map(({ text }) => text)]
    : [];
  return [id, title, ...more, ...(ticket?.findings ?? []).map((finding) => finding.title)].join('\n').toLowerCase();
}
