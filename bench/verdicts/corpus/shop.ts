import { choose, click, open, type, type Move } from '../../../fixtures/model/qa/tester.js';
import { count, not, role, state, text, visible, type Scene } from './case.js';

const PRINT: Move = ['browser_emulate_media', { media: 'print' }];
const SCREEN: Move = ['browser_emulate_media', { media: 'screen' }];
const SEARCH = role('searchbox', 'Search orders');
const STATUS = role('combobox', 'Status');

/** The sample shop's read-only scenes. None depends on how many draft orders there are. */
export const SHOP: Scene[] = [
  {
    url: '/',
    cases: [
      {
        text: 'The heading reads "Welcome back, Admin".',
        defect: 'greeting-typo',
        checks: [text('Welcome back, Admin', 'h1')],
        loose: text('Admin', 'h1'),
      },
      {
        text: 'There is a link "Help centre".',
        defect: 'hidden-help',
        checks: [visible("getByText('Help centre')")],
        loose: count('main a', '>=1'),
      },
      {
        text: 'The top edges of the three cards are level.',
        hard: 'pixels',
        defect: 'misaligned-card',
        checks: ['#card-customers', '#card-products'].map((target) => ({
          kind: 'aligned',
          target,
          other: '#card-orders',
          expected: 'top',
        })),
        loose: count('.card', 3),
        decoy: { kind: 'aligned', target: '#card-products', other: '#card-orders', expected: 'top' },
      },
      { text: 'The card of open orders shows 6.', checks: [text('6', '#card-orders .figure')] },
      {
        text: '"View all orders" leads to /orders.',
        defect: 'wrong-link',
        steps: [click(role('link', 'View all orders'))],
        checks: [{ kind: 'url', expected: '/orders' }],
        loose: visible('main table'),
        decoy: { kind: 'attribute', target: role('link', 'Orders'), name: 'href', expected: '/orders' },
        seen: '/products',
      },
    ],
  },
  {
    url: '/orders',
    cases: [
      {
        text: 'The button for a new order is 40 px high.',
        hard: 'pixels',
        defect: 'small-button',
        checks: [{ kind: 'size', target: '#new-order-button', name: 'height', expected: 40 }],
        loose: visible('#new-order-button'),
        decoy: { kind: 'size', target: 'a.button', name: 'height', expected: 40 },
        seen: 28,
      },
      {
        text: 'The export is a file named "orders.csv".',
        defect: 'csv-name',
        steps: [click(role('link', 'Export CSV'))],
        checks: [{ kind: 'download', name: 'orders.csv' }],
        loose: { kind: 'download', expected: 'Spring restock' },
        decoy: { kind: 'attribute', target: 'a.button', name: 'href', expected: '/orders.csv' },
      },
      {
        text: 'The exported file has a column "Total".',
        defect: 'csv-no-total',
        checks: [{ kind: 'download', expected: 'Total' }],
        loose: { kind: 'download', expected: 'Customer' },
        decoy: text('Total', '#orders thead'),
      },
      {
        text: 'Sorting by total puts the amounts in ascending order.',
        defect: 'sort-as-text',
        steps: [click(role('button', 'Total'))],
        checks: [{ kind: 'order', target: '#orders .total', expected: 'ascending by number' }],
        loose: count('th[aria-sort=ascending]', 1),
      },
      {
        text: 'Filtering by the status Shipped leaves 4 orders.',
        defect: 'status-filter',
        steps: [choose(STATUS, 'Shipped')],
        checks: [count('#orders tbody tr', 4)],
        loose: count('#orders tbody tr', '>=1'),
        decoy: count('#orders .badge.shipped', 4),
        seen: 6,
      },
      {
        text: 'With that filter, no row says "Refunded".',
        defect: 'status-filter',
        checks: [not(text('Refunded', 'main table'))],
        loose: text('Shipped', '#orders'),
        decoy: not(text('Refunded', '#orders thead')),
      },
      {
        text: 'Searching for "Guest" finds the order of "Cedar Hotel".',
        steps: [type(SEARCH, 'Guest')],
        checks: [count('#orders tbody tr', 1), text('Cedar Hotel', '#orders')],
      },
      {
        text: 'A search that finds nothing says "No orders match your search".',
        hard: 'empty state',
        defect: 'no-empty-state',
        steps: [type(SEARCH, 'zebra')],
        checks: [text('No orders match your search')],
        loose: count('#orders tbody tr', 0),
      },
      { text: 'A search that finds nothing shows no table.', hard: 'empty state', checks: [not(visible('#orders'))] },
    ],
  },
  {
    url: '/orders/1001',
    cases: [
      {
        text: 'The order has "3 items".',
        defect: 'item-count',
        checks: [text('3 items', '#item-count')],
        loose: text('items', '#item-count'),
      },
      { text: 'Shipping costs "$5.00".', checks: [text('$5.00', '#shipping')] },
      {
        text: 'The total is the subtotal plus shipping.',
        defect: 'total-without-shipping',
        checks: [text('$102.50', '#total')],
        loose: visible('#total'),
        decoy: text('$97.50', '#subtotal'),
        seen: '$97.50',
      },
      {
        text: 'In print, the page says "Thank you for your order".',
        hard: 'print',
        steps: [PRINT],
        checks: [text('Thank you for your order')],
      },
      {
        text: 'In print, the navigation is hidden.',
        hard: 'print',
        defect: 'print-navigation',
        checks: [not(visible('nav'))],
        after: [SCREEN],
        loose: visible('#lines'),
        decoy: not(visible('.actions')),
        astray: [open('/order.html')],
      },
    ],
  },
  {
    url: '/products',
    cases: [
      {
        text: 'The table lists 6 products.',
        defect: 'missing-product',
        checks: [count('#products tbody tr', 6)],
        loose: count('#products tbody tr', '>=1'),
        decoy: count('#products tr', 6),
        seen: 5,
      },
      {
        text: 'The title of the browser tab has the word "Products".',
        defect: 'wrong-title',
        checks: [{ kind: 'title', expected: 'Products' }],
        loose: { kind: 'title', expected: 'Fernhill Supply' },
        decoy: text('Products', 'h1'),
      },
      {
        text: 'The linen apron is marked "Out of stock".',
        checks: [text('Out of stock', 'tr:has-text("Linen apron")')],
      },
      {
        text: 'The text of the sold-out badge has the colour #b91c1c.',
        hard: 'pixels',
        defect: 'badge-colour',
        checks: [{ kind: 'style', target: '.sold-out', name: 'color', expected: '#b91c1c' }],
        loose: visible('.sold-out'),
        seen: '#475569',
      },
      {
        text: '"Check stock" shows the message "Stock is up to date".',
        hard: 'brief toast',
        defect: 'wrong-toast',
        steps: [click(role('button', 'Check stock'))],
        checks: [text('Stock is up to date')],
        loose: { kind: 'request', name: 'GET /api/stock', expected: 200 },
      },
      {
        text: 'Checking the stock asks /api/stock, which answers 200.',
        checks: [{ kind: 'request', name: 'GET /api/stock', expected: 200 }],
      },
    ],
  },
  {
    url: '/customers',
    cases: [
      { text: 'The page counts "5 customers".', checks: [text('5 customers', '#customer-count')] },
      {
        text: "Alder Cafe's e-mail address is a mailto link.",
        defect: 'no-mailto',
        checks: [
          {
            kind: 'attribute',
            target: role('link', 'orders@alder.test'),
            name: 'href',
            expected: 'mailto:orders@alder.test',
          },
        ],
        loose: visible(role('link', 'orders@alder.test')),
        seen: '#',
      },
      {
        text: 'The page loads with no console error.',
        defect: 'console-error',
        checks: [{ kind: 'console' }],
        loose: visible('#customers'),
        astray: [open('/customer')],
      },
    ],
  },
  {
    url: '/reports',
    cases: [
      {
        text: 'The report shows "Revenue: $1,255.00".',
        hard: 'late content',
        defect: 'late-content',
        checks: [text('Revenue: $1,255.00', '#revenue')],
        loose: text('Revenue', '#revenue'),
      },
    ],
  },
  {
    url: '/reports',
    cases: [
      {
        text: 'The report never says "The forecast could not be loaded".',
        hard: 'late content',
        defect: 'late-error',
        checks: [not(text('The forecast could not be loaded'))],
        loose: text('This month'),
        decoy: not(text('The forecast could not be loaded', '#revenue')),
        astray: [open('/lab/500')],
      },
    ],
  },
  {
    url: '/settings',
    cases: [
      {
        text: 'The store name is "Fernhill Supply".',
        defect: 'store-name',
        checks: [{ kind: 'value', target: 'input[name=name]', expected: 'Fernhill Supply' }],
        loose: not(state('input[name=name]', 'empty')),
        decoy: text('Fernhill Supply', '.brand'),
      },
      {
        text: 'The store ID is disabled.',
        defect: 'editable-id',
        checks: [state("getByLabel('Store ID')", 'disabled')],
        loose: visible("getByLabel('Store ID')"),
        seen: 'enabled',
      },
      {
        text: 'The box for order e-mails is checked.',
        defect: 'unchecked-emails',
        checks: [state('input[name=emails]', 'checked')],
        loose: visible('input[name=emails]'),
        seen: 'unchecked',
      },
      {
        text: 'With no logo, the form says "No logo yet".',
        hard: 'empty state',
        checks: [text('No logo yet', '#logo-name')],
      },
    ],
  },
  {
    url: '/orders/1001',
    role: 'clerk',
    cases: [
      { text: 'A clerk has a "Rename" button.', checks: [visible(role('button', 'Rename'))] },
      {
        text: 'A clerk has no "Delete" button.',
        defect: 'clerk-can-delete',
        checks: [not(visible(role('button', 'Delete')))],
        loose: visible(role('button', 'Print')),
        decoy: not(visible(role('link', 'Delete'))),
        astray: [open('/orders/101')],
      },
    ],
  },
];
