import type { TicketResult } from '../../record/schema.js';
import { countOpen, entriesOf, headline, isOpen, type TicketRow } from '../triage.js';
import { count } from '../words.js';
import { currentAddress } from './address.js';
import { fill, h, refill } from './dom.js';
import { announce } from './parts.js';
import { runSummary } from './run-summary.js';
import { ticketHref, type ViewContext } from './view-context.js';
import { TicketList } from './ticket-list.js';
import { ticketView } from './ticket-view.js';

/** With less of it in view, a criterion is one that the reader has scrolled past. */
const ENOUGH_SHOWN_PX = 120;

/** One run: the list beside the chosen ticket, or on a phone one of the two. Only that ticket's evidence is built. */
export class RunView {
  readonly list = new TicketList(() => this.followFilter());
  private readonly summary = h('div', 'summary stack');
  private readonly detail = h('article', {
    class: 'detail stack',
    // The current criterion is laid out differently, so it must not change while a mouse button is down.
    onfocusin: (event) => (event.target as Element).matches(':focus-visible') && this.noteTarget(event),
    onclick: (event) => this.noteTarget(event),
  });
  private readonly pane = h(
    'section',
    { class: 'pane', 'aria-label': 'Ticket', onscrollend: () => this.followScroll() },
    this.detail,
  );
  readonly element = h('main', 'split', h('div', 'side', this.summary, this.list.element), this.pane);
  private entries: TicketRow[] = [];
  private selected: TicketRow | undefined;
  private rendered = '';
  /** The criterion that the keys act on. */
  private current: number | undefined;

  constructor(private context: ViewContext) {
    this.update(context);
  }

  update(context: ViewContext): void {
    this.context = context;
    this.entries = entriesOf(context.run);
    document.title = `QA: ${headline(context.run)}`;
    fill(this.summary, runSummary(context, this.entries));
    this.list.show(context, this.entries);
    this.followAddress();
  }

  /** Shows the ticket and the criterion that the address names. The view must be in the document. */
  followLink(): void {
    this.followAddress();
    const number = Number(currentAddress().criterion);
    if (number) this.showCriterion(number);
  }

  private followAddress(): void {
    const wanted = currentAddress().ticket;
    const opened = wanted !== undefined && !this.element.classList.contains('chosen');
    this.element.classList.toggle('chosen', wanted !== undefined);
    const named = this.entries.find(({ id }) => id === (wanted ?? this.selected?.id));
    if (wanted !== undefined && !named) announce(`This run has no ticket ${wanted}.`);
    this.select(named ?? this.list.visible[0]);
    if (opened) window.scrollTo(0, 0);
  }

  moveTicket(by: 1 | -1): void {
    const { visible } = this.list;
    const next = visible[visible.findIndex(({ id }) => id === this.selected?.id) + by];
    if (next) this.go(next);
  }

  /** Goes to the next or previous open verdict among the listed tickets, round the end. False if there is none. */
  moveToOpen(by: 1 | -1): boolean {
    const places = this.entries.flatMap((entry) =>
      (entry.ticket?.criteria ?? []).map((criterion, index) => ({ entry, criterion, number: index + 1 })),
    );
    if (by < 0) places.reverse();
    const here = places.findIndex(({ entry, number }) => entry === this.selected && number === this.current);
    const listed = new Set(this.list.visible);
    const next = [...places.slice(here + 1), ...places.slice(0, here + 1)].find(
      ({ entry, criterion }) => listed.has(entry) && !entry.probe && isOpen(criterion),
    );
    if (next) this.go(next.entry, next.number);
    return next !== undefined;
  }

  /** Where a decision on this ticket leads: its next open verdict, or else the most urgent one listed. */
  moveOn(ticket: TicketResult): string | undefined {
    const entry = [...this.entries.filter(({ id }) => id === ticket.id), ...this.list.visible].find(
      (candidate) => !candidate.probe && candidate.ticket?.criteria.some(isOpen),
    );
    if (entry?.ticket) this.go(entry, entry.ticket.criteria.findIndex(isOpen) + 1);
    else this.card()?.querySelector('summary')?.focus();
    return entry ? undefined : this.whyNoneOpen();
  }

  /** Why no open verdict can be reached. */
  whyNoneOpen(): string {
    const open = countOpen(this.context.run);
    if (open === 0) return 'No open verdict is left.';
    return `${count(open, 'open verdict is', 'open verdicts are')} hidden by the filter or the search.`;
  }

  /** Leaves the search for the ticket, or on a phone for the list. */
  leaveSearch(): void {
    this.list.search.blur();
    this.detail.querySelector('h2')?.focus({ preventScroll: true });
  }

  /** Presses a control of the current criterion, which is always one that the reader can see. */
  press(selector: string): void {
    this.followScroll();
    const card = this.card();
    if (!card || !this.isOnScreen(card)) return announce('No criterion is on screen.');
    card.open = true;
    card.querySelector<HTMLElement>(selector)?.click();
  }

  private go(entry: TicketRow, number?: number): void {
    history.replaceState(null, '', ticketHref(this.context, entry.id));
    this.followAddress();
    if (number) this.showCriterion(number);
    else this.detail.querySelector('h2')?.focus();
  }

  private showCriterion(number: number): void {
    this.markCurrent(number);
    const card = this.card();
    if (!card) return;
    card.open = true;
    card.querySelector('summary')?.focus({ preventScroll: true });
    if (card === this.detail.querySelector('.criterion')) this.pane.scrollTo(0, 0);
    else card.scrollIntoView({ block: 'start' });
  }

  private followFilter(): void {
    if (this.selected && this.list.visible.includes(this.selected)) return;
    history.replaceState(null, '', ticketHref(this.context));
    this.selected = undefined;
    this.followAddress();
  }

  private select(entry: TicketRow | undefined): void {
    const same = entry?.id === this.selected?.id;
    this.selected = entry;
    this.list.select(entry?.id);
    // A live run changes every few seconds, and must not disturb a reader whose ticket did not.
    const { run, actions } = this.context;
    const stamp = JSON.stringify([entry, run.state, entry?.ticket && actions?.isRechecking(entry.ticket)]);
    if (stamp === this.rendered) return;
    this.rendered = stamp;
    const back = h('a', { class: 'back', href: ticketHref(this.context) }, '← All tickets');
    (same ? refill : fill)(this.detail, entry && [back, ticketView(this.context, entry)]);
    if (!same) this.pane.scrollTo(0, 0);
    const first = Number(this.detail.querySelector<HTMLElement>('.criterion')?.dataset.criterion);
    this.markCurrent((same && this.current) || first);
  }

  private followScroll(): void {
    const cards = [...this.detail.querySelectorAll<HTMLElement>('.criterion')].filter((one) => this.isOnScreen(one));
    if (cards[0] && !cards.includes(this.card()!)) this.markCurrent(Number(cards[0].dataset.criterion));
  }

  private isOnScreen(card: HTMLElement): boolean {
    const { top, bottom, height } = card.getBoundingClientRect();
    const shown = Math.min(bottom, innerHeight) - Math.max(top, this.pane.getBoundingClientRect().top, 0);
    return height > 0 && shown >= Math.min(height - 1, ENOUGH_SHOWN_PX);
  }

  private noteTarget({ target }: Event): void {
    const card = (target as Element).closest<HTMLElement>('.criterion');
    if (card) this.markCurrent(Number(card.dataset.criterion));
  }

  private markCurrent(number: number): void {
    this.card()?.classList.remove('current');
    this.current = number;
    this.card()?.classList.add('current');
  }

  private card(): HTMLDetailsElement | null {
    return this.detail.querySelector(`[data-criterion="${this.current}"]`);
  }
}
