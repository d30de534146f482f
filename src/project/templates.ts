import { existsSync, readdirSync } from 'node:fs';
import path from 'node:path';
import { fileURLToPath } from 'node:url';
import Handlebars from 'handlebars';
import { cached } from '../cached.js';
import { messageOf, QaError } from '../errors.js';
import { LIMITS } from './input/limits.js';
import { problemsError } from './input/problem.js';
import { readText } from './input/text-file.js';

type Template = (data: unknown, options?: Handlebars.RuntimeOptions) => string;

const BUILT_IN = fileURLToPath(new URL('../../qa-templates', import.meta.url));
const templatesByRoot = new Map<string, Record<string, Template>>();

const NOTHING = Handlebars.parse('{{#if false}}{{/if}}').body;

/** Unescaped values are joined with `+`, so `{{a}}{{b}}` would add two numbers. An empty string first prevents that. */
class JoinAsText extends Handlebars.Visitor {
  override Program(program: hbs.AST.Program): void {
    super.Program(program);
    if (program.body.length > 1) program.body.unshift(...NOTHING);
  }
}

function compile(absolute: string, file: string): Template {
  const source = readText(absolute, file, LIMITS.yamlBytes);
  if (typeof source !== 'string') throw problemsError([source]);
  const program = Handlebars.parse(source);
  new JoinAsText().accept(program);
  // ignoreStandalone: parsing has already trimmed those lines.
  // preventIndent: an indented partial would otherwise indent the lines of the data too.
  return Handlebars.compile(program, { noEscape: true, ignoreStandalone: true, preventIndent: true });
}

function lazyTemplate(absolute: string, override?: string): Template {
  let compiled: Template | undefined;
  return (data, options) => {
    try {
      compiled ??= compile(absolute, override ?? absolute);
      return compiled(data, options);
    } catch (error) {
      if (override === undefined || error instanceof QaError) throw error;
      const remedy = `Mend it, or delete it to use ${path.join(BUILT_IN, path.basename(absolute))}.`;
      throw problemsError([{ file: override, cause: `The template is broken: ${messageOf(error)}`, remedy }]);
    }
  };
}

function findTemplates(root: string): Record<string, Template> {
  const templates: Record<string, Template> = {};
  for (const folder of [BUILT_IN, path.join(root, '.qa', 'templates')].filter((folder) => existsSync(folder))) {
    for (const name of readdirSync(folder).filter((name) => name.endsWith('.hbs'))) {
      const override = folder === BUILT_IN ? undefined : `.qa/templates/${name}`;
      templates[path.basename(name, '.hbs')] = lazyTemplate(path.join(folder, name), override);
    }
  }
  return templates;
}

/**
 * Renders `qa-templates/<name>.hbs`, or the project's `.qa/templates/<name>.hbs` if there is one. Nothing is
 * escaped, and data is never read as a template. Every template is also a partial of its name.
 */
export function renderTemplate(
  root: string,
  name: string,
  data: unknown,
  helpers: Record<string, Handlebars.HelperDelegate> = {},
): string {
  const templates = cached(templatesByRoot, root, () => findTemplates(root));
  const template = templates[name];
  if (!template) throw new Error(`There is no template ${name}.hbs in ${BUILT_IN}`);
  return template(data, { helpers, partials: templates });
}
