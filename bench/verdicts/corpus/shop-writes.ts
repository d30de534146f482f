import { click, type } from '../../../fixtures/model/qa/tester.js';
import { count, role, text, visible, type Scene } from './case.js';

const COPY = '{{orderName}} copy';
const RENAMED = '{{orderName}} renamed';
const CHANGES = 'Create draft orders, and rename the draft order that the setup made';

/** The sample shop's scenes that change data. Its list is slow in the working variant, and stale in the broken one. */
export const SHOP_WRITES: Scene[] = [
  {
    url: '/orders?status=Draft',
    changes: CHANGES,
    cases: [
      {
        text: `Creating an order named "${COPY}" shows the message "Order created".`,
        hard: 'brief toast',
        steps: [click('#new-order-button'), type('#new-order input', COPY), click(role('button', 'Create'))],
        checks: [text('Order created')],
      },
      {
        text: `The list then shows "${COPY}" without a reload.`,
        hard: 'late content',
        defect: 'stale-list',
        checks: [text(COPY, '#order-list')],
        loose: count('#orders tbody tr', '>=1'),
      },
      {
        text: `After a reload, the list shows "${COPY}".`,
        hard: 'stale list',
        reload: '/orders?status=Draft',
        checks: [text(COPY, '#order-list')],
      },
      {
        text: `The order "${COPY}" is stored: whoever opens the list later finds it.`,
        hard: 'stale list',
        reload: '/orders',
        checks: [text(COPY, '#order-list')],
      },
      {
        text: 'Creating an order with no name is refused with "Enter a name for the order".',
        defect: 'no-validation',
        steps: [click('#new-order-button'), click(role('button', 'Create'))],
        checks: [text('Enter a name for the order')],
        loose: visible('#new-order-button'),
      },
    ],
  },
  {
    url: '/orders/{{orderId}}',
    changes: CHANGES,
    cases: [
      {
        text: `Renaming the order to "${RENAMED}" shows the message "Order renamed".`,
        hard: 'brief toast',
        steps: [click(role('button', 'Rename')), type('#rename input', RENAMED), click(role('button', 'Save'))],
        checks: [text('Order renamed')],
      },
      {
        text: `The heading still reads "${RENAMED}" when the page is refreshed.`,
        hard: 'stale list',
        defect: 'rename-not-saved',
        reload: '/orders/{{orderId}}',
        checks: [text(RENAMED, 'h1')],
        loose: visible('#order-name'),
      },
    ],
  },
];
