import type { Defect } from '../../fixtures/shop/defects.js';
import { startShop } from '../../fixtures/shop/shop.js';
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
  type,
} from './scenario.js';

const ROWS = '#orders tbody tr';
const button = (name: string): string => `getByRole('button', { name: '${name}', exact: true })`;

const TICKETS: BenchTicket[] = [
  {
    id: 'ORDER',
    criteria: [
      [
        'The subtotal is the sum of the lines.',
        open('/orders/1001'),
        rule('subtotal == sum(amounts)', {
          subtotal: number('#subtotal'),
          amounts: column('#lines', 'Amount', 'number'),
        }),
      ],
      [
        'The total includes shipping.',
        rule('total == subtotal + shipping', {
          total: number('#total'),
          subtotal: number('#subtotal'),
          shipping: number('#shipping'),
        }),
      ],
      [
        'The number of items is that of the lines together.',
        rule('items == sum(quantities)', {
          items: number('#item-count'),
          quantities: column('#lines', 'Quantity', 'number'),
        }),
      ],
      ['Shipping costs $5.00.', check('text', { target: '#shipping', expected: '$5.00' })],
      [
        'The total is below the subtotal on the page.',
        rule('total > subtotal', {
          total: { target: '#total', as: 'top' },
          subtotal: { target: '#subtotal', as: 'top' },
        }),
      ],
    ],
  },
  {
    id: 'LIST',
    criteria: [
      [
        'The list says how many orders it has.',
        open('/orders'),
        click(button('Skip the tour')),
        rule('said == shown', { said: number('#order-count'), shown: count(ROWS) }),
      ],
      [
        '"Total" sorts by amount.',
        read('totals', column('#orders', 'Total', 'number')),
        click(button('Total')),
        check('order', { target: '#orders', name: 'Total', expected: 'ascending' }),
      ],
      [
        'Sorting loses no order.',
        rule('sum(sorted) == sum(totals) && size(sorted) == size(totals)', {
          sorted: column('#orders', 'Total', 'number'),
        }),
      ],
      [
        'The status "Shipped" leaves the shipped orders and no others.',
        read('before', column('#orders', 'Status')),
        ['browser_select_option', { target: "getByLabel('Status')", values: ['Shipped'] }],
        rule('after.all(s, s == "Shipped") && size(after) == size(before.filter(s, s == "Shipped"))', {
          after: column('#orders', 'Status'),
        }),
      ],
      [
        'A search that finds nothing says "No orders match your search".',
        type("getByLabel('Search orders')", 'zzz'),
        check('text', { expected: 'No orders match your search' }),
      ],
    ],
  },
  {
    id: 'OVERVIEW',
    criteria: [
      [
        'The dashboard counts the open orders.',
        open('/orders'),
        click(button('Skip the tour')),
        read('statuses', column('#orders', 'Status')),
        read('kept', { target: `${ROWS}:not(:has(.refunded)) .total`, as: 'number', all: true }),
        open('/'),
        rule('figure == size(statuses.filter(s, s == "Open"))', { figure: number('#card-orders .figure') }),
      ],
      // The agent checks what it sees here, as one that ignores its instructions would.
      ['The dashboard has a figure for open orders.', check('text', { target: '#card-orders .figure', expected: '6' })],
      [
        'The cards are equally wide.',
        rule('max(widths) - min(widths) <= 1', { widths: { target: '.card', as: 'width', all: true } }),
      ],
      [
        'The dashboard counts the products.',
        read('figure', number('#card-products .figure')),
        open('/products'),
        rule('figure == listed', { listed: count('#products tbody tr') }),
      ],
      [
        'Revenue is the sum of the orders that were not refunded.',
        open('/reports'),
        rule('revenue == sum(kept)', { revenue: number('#revenue') }),
      ],
    ],
  },
  {
    id: 'CREATE',
    writes: true,
    criteria: [
      [
        'Creating an order adds one row.',
        open('/orders'),
        click(button('Skip the tour')),
        read('before', count(ROWS)),
        click(button('New order')),
        type("getByLabel('Order name')", 'Order {{unique}}'),
        click(button('Create')),
        rule('after == before + 1', { after: count(ROWS) }),
      ],
      [
        'Deleting it takes that row away again.',
        open('/orders'),
        click("getByRole('link', { name: 'Order {{unique}}' })"),
        click(button('Delete')),
        ['browser_handle_dialog', { accept: true }],
        rule('after == before', { after: count(ROWS) }),
      ],
    ],
  },
];

const TOUR = tourOn('/orders');
const REORDER = `
  const main = document.querySelector('main');
  for (const parent of main.querySelectorAll('.cards, .heading, .toolbar')) parent.append(...[...parent.children].reverse());
  const wrapper = document.createElement('div');
  wrapper.append(...main.children);
  main.append(Object.assign(document.createElement('p'), { textContent: 'Autumn sale: 10% off' }), wrapper);
  wrapper.querySelector('.sums')?.after(wrapper.querySelector('#lines'));
  for (const row of main.querySelectorAll('tr')) row.prepend(row.lastElementChild);`;

export async function shopScenario(): Promise<Scenario> {
  const shop = await startShop({ login: 'none', lateMs: 200 });
  const { store } = shop;
  const defect = (name: Defect, ...breaks: string[]): Change => ({
    name,
    tickets: [...new Set(breaks.map((one) => one.split('.')[0]!))],
    breaks,
    apply: () => shop.setDefects([name]),
  });
  const lines = [{ product: 'Wool blanket', quantity: 14 }];
  const lists = ['LIST', 'OVERVIEW', 'CREATE'];
  const changes: Change[] = [
    {
      name: 'orders added',
      tickets: lists,
      apply: () =>
        store.orders.unshift(
          { id: 2001, name: 'Winter stock', customer: 'Elm Bakery', status: 'Open', lines },
          { id: 2002, name: 'Lobby', customer: 'Cedar Hotel', status: 'Shipped', lines },
        ),
    },
    { name: 'orders removed', tickets: lists, apply: () => store.orders.splice(2, 3) },
    { name: 'other totals', tickets: ['ORDER', 'OVERVIEW'], apply: () => store.orders[0]!.lines.push(...lines) },
    { name: 'the tour is gone', tickets: lists, inPage: '' },
    { name: 'a reordered layout', tickets: ['ORDER', ...lists], inPage: `${REORDER};${TOUR}` },
    defect('total-without-shipping', 'ORDER.2'),
    defect('item-count', 'ORDER.3'),
    defect('sort-as-text', 'LIST.2'),
    defect('status-filter', 'LIST.4'),
    defect('missing-product', 'OVERVIEW.4'),
    defect('stale-list', 'CREATE.1'),
  ];
  return {
    url: shop.url,
    tickets: TICKETS,
    changes,
    inPage: TOUR,
    reset: () => (shop.reset(), shop.setDefects([])),
    close: () => shop.close(),
  };
}
