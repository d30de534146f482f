import { afterAll, expect, test } from 'vitest';
import { serveGallery } from '../../fixtures/gallery/serve.js';
import { useAgent } from '../gateway/agent.js';

const { agentAt, again } = useAgent();
const gallery = await serveGallery();
afterAll(gallery.close);

type Call = [tool: string, args: object];
const role = (name: string, label: string) => `getByRole('${name}', { name: '${label}' })`;
const click = (target: string, more = {}): Call => ['browser_click', { target, ...more }];
const press = (key: string): Call => ['browser_press_key', { key }];
const country = role('combobox', 'Country');
const isNorway = { kind: 'value', target: country, expected: 'Norway' };
const drag: Call = ['browser_drag', { startTarget: 'li:has-text("Draft")', endTarget: 'li:has-text("Publish")' }];
const isReordered = { kind: 'order', target: 'li', expected: ['Review', 'Publish', 'Draft'] };

/** For each widget: what a tester does, and the check that holds unless the widget is broken. */
const WIDGETS: Record<string, [calls: Call[], check: object]> = {
  'radix select': [[click(country), click(role('option', 'Norway'))], isNorway],
  'radix dialog': [[click(role('button', 'Agree'))], { kind: 'text', expected: 'Your orders' }],
  'radix slider': [
    [click('#track', { position: { x: 320, y: 10 } })],
    { kind: 'value', target: role('slider', 'Volume'), expected: '80' },
  ],
  'mui autocomplete': [[['browser_type', { target: country, text: 'Nor' }], click(role('option', 'Norway'))], isNorway],
  'mui select': [[click(country), click(role('option', 'Norway'))], isNorway],
  'mui switch': [
    [['browser_fill_form', { fields: [{ target: "getByLabel('Alerts')", type: 'checkbox', value: 'true' }] }]],
    { kind: 'text', expected: 'You will be told' },
  ],
  'antd select': [[click(country), click("getByTitle('Norway')")], isNorway],
  'antd carousel': [[click(role('button', 'Next'))], { kind: 'text', expected: 'Free shipping' }],
  'ag-grid sort': [
    [click(role('columnheader', 'Price'))],
    { kind: 'order', target: '[role=gridcell][col-id=price]', expected: 'ascending' },
  ],
  'ag-grid virtual': [[], { kind: 'text', target: '#stock', expected: 'Part 70', not: true }],
  'react-select choose': [[click(country), click(role('option', 'Norway'))], isNorway],
  'react-select reset': [[click(role('button', 'Reset'))], { kind: 'state', target: country, expected: 'empty' }],
  'dnd-kit distance': [[drag], isReordered],
  'dnd-kit hold': [[drag], isReordered],
  'quill bold': [
    [
      ['browser_type', { target: '.ql-editor', text: 'Dear Ada' }],
      press('ControlOrMeta+a'),
      click(role('button', 'bold')),
    ],
    { kind: 'count', target: '.ql-editor strong', expected: 1 },
  ],
  'quill paste': [
    [['browser_type', { target: '.ql-editor', text: 'Dear Ada', paste: true }]],
    { kind: 'text', target: '.ql-editor', expected: 'Dear Ada' },
  ],
};

test.for(Object.keys(WIDGETS))('%s passes when it works and fails when broken, live and replayed', async (name) => {
  const [calls, check] = WIDGETS[name]!;
  const setting = { checkMs: 1500 };
  const agent = await agentAt(gallery.url, setting);
  const said: string[] = [];
  const live: string[] = [];
  for (const [at, form] of ['', '&broken'].entries()) {
    await agent.call('browser_navigate', { url: `/${name.replace(' ', '?widget=')}${form}` });
    const replies = [];
    for (const [tool, args] of calls) replies.push(await agent.call(tool, args));
    const errors = replies.filter((reply) => /^Error/m.test(reply));
    const reply = await agent.check({ ...check, criterion: at + 1 });
    said.push(...errors, reply);
    const outcome = /^Check \d+ (held|FAILED)/m.exec(reply)?.[1];
    live.push(errors.length > 0 || !outcome ? 'blocked' : outcome === 'held' ? 'pass' : 'fail');
  }
  const { outcomes, steps } = await again(gallery.url, agent.entries, setting);
  expect(`live ${live.join()}, replayed ${outcomes.join()}`, [...said, ...steps].join('\n')).toBe(
    'live pass,fail, replayed pass,fail',
  );
  expect(JSON.stringify(agent.entries)).not.toContain('nth-of-type');
});
