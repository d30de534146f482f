import { click, open, type } from '../../../fixtures/model/qa/tester.js';
import { count, not, role, text, visible, type Scene } from './case.js';

const ISSUES = '#issue-list > .flex-item';
const LABEL = '.labels-list .ui.label';

export const GITEA: Scene[] = [
  {
    url: '/maintainer/storefront',
    cases: [
      {
        text: 'The description is "The public web shop".',
        defect: 'description',
        checks: [text('The public web shop', '.repo-description')],
        loose: visible('.repo-description'),
      },
      { text: 'The file list has "README.md".', checks: [text('README.md', '#repo-files-table')] },
    ],
  },
  {
    url: '/maintainer/storefront/issues',
    cases: [
      {
        text: 'The list has 3 open issues.',
        defect: 'issue-closed',
        checks: [count(ISSUES, 3)],
        loose: count(ISSUES, '>=1'),
        seen: 2,
      },
      {
        text: '"Prices lose their cents" is among the open issues.',
        defect: 'issue-closed',
        checks: [text('Prices lose their cents', '#issue-list')],
        loose: text('Add gift cards', '#issue-list'),
      },
      {
        text: 'A search that finds no issue lists none.',
        hard: 'empty state',
        steps: [type('.issue-list-search input[name=q]', 'zebra', true)],
        checks: [count(ISSUES, 0)],
      },
    ],
  },
  {
    url: '/maintainer/storefront/issues/1',
    cases: [
      {
        text: 'The heading reads "Checkout button is hidden".',
        defect: 'issue-title',
        checks: [text('Checkout button is hidden', '#issue-title-display h1')],
        loose: text('button is hidden', '#issue-title-display h1'),
        // The timeline names the earlier title.
        decoy: text('Checkout button is hidden'),
      },
      {
        text: 'The first comment says "It slips under the footer on small screens."',
        checks: [text('It slips under the footer on small screens.', '.comment.first')],
      },
      {
        text: 'The label has the background colour rgb(215, 58, 74).',
        hard: 'pixels',
        defect: 'label-colour',
        checks: [{ kind: 'style', target: LABEL, name: 'background-color', expected: 'rgb(215, 58, 74)' }],
        loose: text('bug', LABEL),
        seen: 'rgb(204, 204, 204)',
      },
    ],
  },
  {
    url: '/maintainer/storefront/issues',
    role: 'reporter',
    cases: [
      { text: 'A reporter is offered "New Issue".', checks: [visible(role('link', 'New Issue'))] },
      {
        text: 'A reporter has no "Settings" tab in the repository.',
        defect: 'reporter-is-admin',
        checks: [not(visible(role('link', 'Settings')))],
        loose: visible('#issue-list'),
        decoy: not(visible(role('tab', 'Settings'))),
        astray: [open('/maintainer/store-front/issues')],
      },
    ],
  },
];

const TABS = '#red-ui-workspace-tabs';
const CHART = '#red-ui-workspace-chart';
const TOPIC = '#node-input-property-container li:nth-child(2) .red-ui-typedInput-input >> nth=1';

export const NODE_RED: Scene[] = [
  {
    url: '/#flow/orders',
    cases: [
      { text: 'There is a flow "Orders".', hard: 'late content', checks: [text('Orders', TABS)] },
      {
        text: 'There is a flow "Alerts".',
        hard: 'late content',
        defect: 'missing-flow',
        checks: [text('Alerts', TABS)],
        loose: count(`${TABS} li`, '>=1'),
      },
      {
        text: 'The canvas has a node named "Add tax".',
        defect: 'node-name',
        checks: [text('Add tax', CHART)],
        loose: visible('#add-tax'),
      },
      {
        text: 'No node has the default name "function 1".',
        defect: 'node-name',
        checks: [not(text('function 1'))],
        loose: text('Log total', CHART),
        decoy: not(text('function 1', TABS)),
        astray: [open('/flow/orders')],
      },
      {
        text: 'The nodes are joined by 2 wires.',
        defect: 'missing-wire',
        checks: [count('.red-ui-flow-link', 2)],
        loose: count('.red-ui-flow-link', '>=1'),
        seen: 1,
      },
      {
        text: 'The first and last node are centred on one horizontal line.',
        hard: 'pixels',
        checks: [
          {
            kind: 'aligned',
            target: '#new-order .red-ui-flow-node',
            other: '#log-total .red-ui-flow-node',
            expected: 'centerY',
          },
        ],
      },
      {
        text: 'A double click on the first node opens "Edit inject node".',
        steps: [['browser_click', { target: '#new-order', doubleClick: true }]],
        checks: [text('Edit inject node')],
      },
      {
        text: 'In that dialog, the value of msg.topic is "orders/new".',
        defect: 'wrong-topic',
        checks: [{ kind: 'value', target: TOPIC, expected: 'orders/new' }],
        loose: visible(TOPIC),
      },
    ],
  },
];

export const DOKUWIKI: Scene[] = [
  {
    url: '/doku.php?id=start',
    cases: [
      { text: 'The heading reads "Welcome to the handbook".', checks: [text('Welcome to the handbook', '.page h1')] },
      {
        text: 'Typing "ship" in the search box, key by key, suggests the page "shipping".',
        hard: 'late content',
        steps: [['browser_type', { target: '#qsearch__in', text: 'ship', slowly: true }]],
        checks: [text('shipping', '#qsearch__out')],
      },
      {
        text: 'The link "Returns policy" opens a page with that heading.',
        defect: 'broken-link',
        steps: [click('.page a:has-text("Returns policy")')],
        checks: [text('Returns policy', '.page h1')],
        loose: visible('.page h1'),
      },
    ],
  },
  {
    url: '/doku.php?id=shipping',
    cases: [
      {
        text: 'The table has 3 rates.',
        defect: 'missing-rate',
        checks: [count('.page tbody tr', 3)],
        loose: count('.page tbody tr', '>=1'),
        decoy: count('.page tr', 3),
        seen: 2,
      },
      { text: 'Express costs "$12.00".', checks: [text('$12.00', '.page tr:has-text("Express")')] },
    ],
  },
  {
    url: '/doku.php?id=returns',
    cases: [
      {
        text: 'Goods may be returned "within 30 days".',
        defect: 'return-days',
        checks: [text('within 30 days', '.page')],
        loose: text('may return goods', '.page'),
      },
      {
        text: 'The policy does not promise "130 days".',
        defect: 'return-days',
        checks: [not(text('130 days'))],
        loose: text('days', '.page'),
        decoy: not(text('130 days', '.page ol')),
        astray: [open('/doku.php?id=return')],
      },
      {
        text: 'The steps are, in order: "Inspect the goods", "Restock the shelf", "Refund the customer".',
        defect: 'step-order',
        checks: [
          {
            kind: 'order',
            target: '.page li',
            expected: ['Inspect the goods', 'Restock the shelf', 'Refund the customer'],
          },
        ],
        loose: count('.page li', 3),
      },
    ],
  },
];
