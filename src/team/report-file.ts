import { writeFileSync } from 'node:fs';
import { escapeControls } from '../project/input/problem.js';
import { renderTemplate } from '../project/templates.js';

/** An indented block, which no text inside it can end. */
const literal = (text: string): string =>
  text
    .trim()
    .replace(/\r\n?/g, '\n')
    .replace(/^(?=.)/gm, '    ');

/** Writes a Markdown report. Its template puts what a model or a page wrote through `literal`, so that it stays text. */
export function writeReport(file: string, templates: string, name: string, data: object): void {
  writeFileSync(file, escapeControls(renderTemplate(templates, name, data, { literal })));
}
