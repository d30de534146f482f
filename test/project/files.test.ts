import { readFileSync, symlinkSync } from 'node:fs';
import path from 'node:path';
import { execaSync } from 'execa';
import { expect, test } from 'vitest';
import { z } from 'zod';
import { UsageError } from '../../src/errors.js';
import { configJsonSchema } from '../../src/project/config/schema.js';
import { fingerprint } from '../../src/project/tickets/fingerprint.js';
import { ensureIgnored } from '../../src/project/ignore.js';
import { renderTemplate } from '../../src/project/templates.js';
import type { Ticket } from '../../src/project/tickets/ticket.js';
import { readYamlFile } from '../../src/project/input/yaml.js';
import { scratch } from '../support/scratch.js';

test('a fingerprint follows what a ticket asks, and nothing else', () => {
  const ticket: Ticket = {
    id: 'A',
    title: 'T',
    description: 'a\nb',
    criteria: ['c', 'd'],
    file: 'A.md',
    line: 1,
    tags: [],
    changes: [],
    owns: [],
    testsLogin: false,
    uploads: [],
    browser: { locale: 'de', timezone: 'UTC' },
  };
  const same = {
    file: 'B.md',
    line: 9,
    tags: ['x'],
    expect: 'fail' as const,
    description: 'a\r\nb',
    browser: { timezone: 'UTC', locale: 'de' },
  };
  expect(fingerprint({ ...ticket, ...same })).toBe(fingerprint(ticket));
  const edits = {
    title: 'x',
    description: 'x',
    criteria: ['d', 'c'],
    role: 'x',
    url: 'x',
    changes: ['x'],
    writes: [],
    setup: 'x',
    teardown: 'x',
    testsLogin: true,
    uploads: ['x'],
    browser: {},
  };
  const prints = Object.entries(edits).map(([key, value]) => fingerprint({ ...ticket, [key]: value }));
  expect(new Set([fingerprint(ticket), ...prints]).size).toBe(prints.length + 1);
});

test('git ignores logins, runs and links but not recordings, and the file is only added to', () => {
  const root = scratch({
    '.qa/.gitignore': 'mine\r\nruns/\r\nreports/',
    '.qa/auth/a': '',
    '.qa/runs/1/a': '',
    '.qa/locks/a': '',
    '.qa/recordings/a': '',
    '.qa/tickets/auth/a': '',
  });
  for (const name of ['reports', 'screenshots', 'traces']) symlinkSync('runs/1', path.join(root, '.qa', name));
  ensureIgnored(root);
  ensureIgnored(root);
  expect(readFileSync(path.join(root, '.qa/.gitignore'), 'utf8')).toBe(
    'mine\r\nruns/\r\nreports/\n/auth/\n/locks/\n/reports\n/screenshots\n/traces\n',
  );
  execaSync('git', ['init', '-q'], { cwd: root });
  const untracked = execaSync('git', ['ls-files', '--others', '--exclude-standard'], { cwd: root, lines: true }).stdout;
  expect(untracked).toEqual(['.qa/.gitignore', '.qa/recordings/a', '.qa/tickets/auth/a']);
});

test("a project's template gets helpers and partials, and data stays text", () => {
  const root = scratch({
    '.qa/templates/a.hbs': '{{loud text}}\n  {{> b}}',
    '.qa/templates/b.hbs': '{{text}}',
    '.qa/templates/sum.hbs': '{{x}}{{y}}',
  });
  expect(renderTemplate(root, 'a', { text: '<b> & {{x}}\n"y"', x: 1 }, { loud: (text) => text.toUpperCase() })).toBe(
    '<B> & {{X}}\n"Y"\n  <b> & {{x}}\n"y"',
  );
  expect(renderTemplate(root, 'sum', { x: 1, y: 2 })).toBe('12');
});

test.each(['{{#if x}}', '{{nope x}}', '{{> nope}}'])('the broken template %s is named', (source) => {
  const root = scratch({ '.qa/templates/a.hbs': '{{> b}}', '.qa/templates/b.hbs': source });
  expect(() => renderTemplate(root, 'a', {})).toThrow(UsageError);
  expect(() => renderTemplate(root, 'a', {})).toThrow(/^\.qa\/templates\/b\.hbs: The template is broken/);
});

test('any YAML file is read against a schema, with lines', () => {
  const schema = z.strictObject({ tasks: z.array(z.strictObject({ name: z.string(), files: z.array(z.string()) })) });
  const root = scratch({
    'good.yaml': 'tasks:\n  - &a { name: 1, files: a.ts }\n  - { <<: *a, name: b }',
    'bad.yaml': 'tasks:\n  - name: a\n    files: []\n  - nmae: b\n    files: []',
    'tab.yaml': 'tasks:\n\t- a',
  });
  const read = (name: string) => readYamlFile(path.join(root, name), schema);
  expect(read('good.yaml').tasks).toEqual([
    { name: '1', files: ['a.ts'] },
    { name: 'b', files: ['a.ts'] },
  ]);
  expect(() => read('bad.yaml')).toThrow(/bad.yaml:4: tasks\[1\].name is missing.*Did you mean "name"/s);
  expect(() => read('tab.yaml')).toThrow(/tab.yaml:2: .* tab/);
  expect(() => read('none.yaml')).toThrow(/no such file/);
});

test('the JSON Schema asks only for what has no default', () => {
  expect(configJsonSchema()).toMatchObject({
    required: ['baseUrl'],
    additionalProperties: false,
    properties: { concurrency: { default: 3 } },
  });
});
