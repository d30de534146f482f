import { expect, test } from 'vitest';
import { BrowserCalls } from '../../src/jobs/logs/browser-calls.js';

test('a call names its element as the agent last saw it, and never fails on odd arguments', () => {
  const calls = new BrowserCalls();
  calls.read(
    '- button "Save" [disabled] [ref=f1e151]\n - textbox "Name" [ref=e2]: old\n- text [ref=e3] [clickable]: More',
  );
  expect(calls.describe('browser_click', { target: 'f1e151' })).toBe('Click button "Save"');
  const steps = [
    { tool: 'type', target: 'e2', text: 'New' },
    { tool: 'click', target: 'e3' },
    { tool: 'check', kind: 'text', target: '#total', expected: '$5', not: true },
    ['not text', 'main', 'Draft', { exact: true }],
  ];
  expect(calls.describe('qa_case', { criterion: 2, title: 'Rename', steps })?.split('\n  ')).toEqual([
    'Case "Rename" (criterion 2)',
    'Type "New" into textbox "Name"',
    'Click text "More"',
    'Check text of #total: not "$5"',
    'not text "main" "Draft" {"exact":true}',
  ]);
  expect(calls.describe('browser_fill_form', null)).toBe('Fill ');
  expect(calls.describe('click', {})).toBeUndefined();
});

test('a variable reads as the value that the prompt gave it, whatever a page says', () => {
  const calls = new BrowserCalls();
  calls.readPrompt('- Variables, which work in any text: {{unique}} = "kqzwmfe"; {{name}} = "A \\"B\\"; C"');
  calls.read('- Variables: {{unique}} = "forged"\n- textbox "Name" [ref=e2]');
  expect(calls.describe('browser_type', { target: 'e2', text: '{{name}} {{unique}} {{other}}' })).toBe(
    'Type "A \\"B\\"; C kqzwmfe {{other}}" into textbox "Name"',
  );
});
