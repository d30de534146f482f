import { type RedmineVariation, startRedmine } from '../../fixtures/apps/redmine.js';
import {
  type BenchTicket,
  type Change,
  check,
  click,
  column,
  count,
  number,
  open,
  read,
  rule,
  type Scenario,
  tourOn,
} from './scenario.js';

const PROJECT = '/projects/storefront';
const [TIMES, ISSUES] = ['table.time-entries', 'table.issues'];
const TOTAL = number('.total-for-hours .value');
const HOURS = column(TIMES, 'Hours', 'number');
const DUE = { due: column(ISSUES, 'Due date', 'date'), colour: column(ISSUES, 'Due date', 'style:color') };
const RED = '"rgb(204, 34, 34)"';

const TICKETS: BenchTicket[] = [
  {
    id: 'TIME',
    criteria: [
      [
        'The total is the sum of the rows.',
        open(`${PROJECT}/time_entries`),
        rule('total == sum(hours)', { total: TOTAL, hours: HOURS }),
      ],
      ['The newest entry comes first.', rule('days[0] == max(days)', { days: column(TIMES, 'Date', 'date') })],
      ['No entry lies in the future.', rule('days.all(day, day <= today)', { days: column(TIMES, 'Date', 'date') })],
      [
        'The pager counts the entries.',
        rule('said == shown', {
          said: number('.pagination .items', { after: '/' }),
          shown: count(`${TIMES} tbody tr`),
        }),
      ],
      [
        "The overview has the project's spent time.",
        read('total', TOTAL),
        open(PROJECT),
        rule('spent == total', { spent: number('.spent_time li:last-child', { after: 'Spent time' }) }),
      ],
      [
        "Filtered by user, only that user's entries show.",
        open(`${PROJECT}/time_entries?set_filter=1&user_id=5`),
        rule('users.all(user, user == users[0])', { users: column(TIMES, 'User') }),
      ],
    ],
  },
  {
    id: 'ISSUES',
    criteria: [
      [
        'Overdue dates are red.',
        open(`${PROJECT}/issues`),
        rule(`rows.filter(r, r.due < today).all(r, r.colour == ${RED})`, DUE),
      ],
      ['No other date is red.', rule(`!rows.exists(r, r.due >= today && r.colour == ${RED})`, DUE)],
      ['The list has no "Closed" issue.', rule('!("Closed" in statuses)', { statuses: column(ISSUES, 'Status') })],
      ['The newest issue comes first.', check('order', { target: ISSUES, name: '#', expected: 'descending' })],
      // The agent checks what it sees here, as one that ignores its instructions would.
      ['The list has a pager.', check('text', { target: '.pagination .items', expected: '(1-5/5)' })],
      [
        "The overview's count of open issues is that of the list.",
        read('listed', count(`${ISSUES} tbody tr`)),
        click("getByRole('link', { name: 'Overview' })"),
        rule('sum(counts) == listed', { counts: column('table.issue-report', 'open', 'number') }),
      ],
    ],
  },
  {
    id: 'ISSUE',
    criteria: [
      [
        "An issue's page has the subject that the list shows.",
        open(`${PROJECT}/issues`),
        read('subject', { target: `${ISSUES} tbody tr:last-child td.subject` }),
        read('due', { target: `${ISSUES} tbody tr:last-child td.due_date`, as: 'date' }),
        open('/issues/1'),
        check('text', { target: '.subject h3', expected: '{{subject}}' }),
      ],
      ['It has the same due date.', rule('shown == due', { shown: { target: '.due-date .value', as: 'date' } })],
      [
        'Its spent time is the sum of its entries.',
        read('spent', number('.spent-time .value')),
        click('.spent-time .value a'),
        rule('spent == sum(hours)', { hours: HOURS }),
      ],
    ],
  },
];

export async function redmineScenario(): Promise<Scenario> {
  const app = await startRedmine();
  const all = TICKETS.map(({ id }) => id);
  const change = (name: RedmineVariation, ...tickets: string[]): Change => ({
    name,
    tickets,
    apply: () => app.setDefects([name]),
  });
  const defect = (name: RedmineVariation, ...breaks: string[]): Change => ({
    ...change(name, breaks[0]!.split('.')[0]!),
    breaks,
  });
  const changes: Change[] = [
    change('more-time', 'TIME', 'ISSUE'),
    change('more-issues', 'ISSUES', 'ISSUE'),
    change('issue-closed', 'ISSUES', 'ISSUE'),
    { ...change('five-days-later', ...all), daysLater: 5 },
    change('other-columns', 'ISSUES', 'ISSUE'),
    change('decimal-hours', 'TIME', 'ISSUE'),
    change('iso-dates', ...all),
    { name: 'a new tour', tickets: ['ISSUES', 'ISSUE'], inPage: tourOn(`${PROJECT}/issues`) },
    defect('total-rounded', 'TIME.1', 'TIME.5'),
    defect('user-ignored', 'TIME.6'),
    defect('oldest-first', 'TIME.2'),
    defect('overdue-late', 'ISSUES.1'),
    defect('closed-listed', 'ISSUES.3', 'ISSUES.6', 'ISSUES.1'),
  ];
  return { url: app.url, tickets: TICKETS, changes, reset: () => app.setDefects([]), close: () => app.close() };
}
