import { type Document, isMap, isNode, isScalar, isSeq, LineCounter, parseDocument } from 'yaml';
import type * as z from 'zod';
import { explain } from './explain.js';
import { LIMITS } from './limits.js';
import { type Problem, problemsError } from './problem.js';
import { conform, shapeOf } from './shape.js';
import { readText } from './text-file.js';

export type LineOf = (path: PropertyKey[]) => number;

export interface Parsed {
  /** Absent when the YAML is broken. */
  data?: unknown;
  lineOf: LineOf;
  problems: Problem[];
}

const QUOTE_IT =
  'Check the indentation, and put a value in quotes if it holds ": " or starts with one of @ ` % * & ! | > [ {.';

// The parser's own messages can quote the line, and so a secret.
const SYNTAX: Record<string, [cause: string, remedy: string]> = {
  DUPLICATE_KEY: ['This key is given twice.', 'Remove one of the two.'],
  TAB_AS_INDENT: ['The line is indented with a tab.', 'Indent with spaces.'],
  MULTIPLE_DOCS: ['A second YAML document starts here.', 'Remove the "---".'],
  MISSING_CHAR: ['A closing quote or bracket, a comma or a colon is missing.', 'Check this line and those above it.'],
  BAD_DQ_ESCAPE: ['A backslash in double quotes starts an escape.', 'Use single quotes.'],
};

const NO_BREAK_SPACE = [
  'There is a no-break space, as in text copied from a web page.',
  'Type a plain space in its place.',
] as const;

function offsetOf(document: Document, path: PropertyKey[]): number {
  let node: unknown = document.contents;
  let offset = 0;
  for (const key of path) {
    const pair = isMap(node) ? node.items.find((item) => isScalar(item.key) && item.key.value === key) : undefined;
    const marker = isSeq(node) ? node.items[Number(key)] : pair?.key;
    if (!isNode(marker)) break;
    offset = marker.range?.[0] ?? offset;
    node = pair ? pair.value : marker;
  }
  return offset;
}

/** Parses YAML that starts at `firstLine` of `file`. Every scalar stays text until `validate` types it. */
export function parseYaml(text: string, file: string, firstLine = 1): Parsed {
  const lineCounter = new LineCounter();
  const document = parseDocument(text, {
    schema: 'failsafe',
    customTags: ['null'],
    merge: true,
    prettyErrors: false,
    logLevel: 'error',

    lineCounter,
  });
  const lineAt = (offset: number) => Math.max(1, lineCounter.linePos(offset).line) + firstLine - 1;
  const lineOf: LineOf = (path) => lineAt(offsetOf(document, path));
  const faults = [...document.errors, ...document.warnings.filter(({ code }) => code === 'TAG_RESOLVE_FAILED')];
  const problems = faults.map(({ code, pos }) => {
    const pasted = /(^|:) *\u00a0/m.test(text) ? NO_BREAK_SPACE : undefined;
    const [cause, remedy] = SYNTAX[code] ?? pasted ?? ['This is not valid YAML.', QUOTE_IT];
    return { file, line: lineAt(pos[0]), cause, remedy };
  });
  // What follows a syntax error is mostly its echo.
  if (problems.length > 0) return { lineOf, problems: problems.slice(0, 1) };
  try {
    // Through JSON, so that an alias that contains itself is refused here.
    return { data: JSON.parse(JSON.stringify(document.toJS() ?? {})), lineOf, problems };
  } catch {
    const cause = 'A value that starts with * is an alias, and this one has no anchor or repeats without end.';
    const line = lineAt(Math.max(0, text.search(/(?<=[:,[-] *)\*/)));
    return { lineOf, problems: [{ file, line, cause, remedy: 'Put the value in quotes.' }] };
  }
}

/** `file` is its name in messages. */
export function parseYamlFile(absolute: string, file = absolute): Parsed {
  const text = readText(absolute, file, LIMITS.yamlBytes);
  return typeof text === 'string' ? parseYaml(text, file) : { lineOf: () => 1, problems: [text] };
}

export function validate<Schema extends z.ZodType>(
  raw: unknown,
  schema: Schema,
  file: string,
  lineOf: (path: PropertyKey[]) => number | undefined,
): { value?: z.output<Schema>; data: unknown; problems: Problem[] } {
  const shape = shapeOf(schema);
  const data = conform(raw, shape);
  const result = schema.safeParse(data);
  const faults = result.error?.issues.flatMap((issue) => explain(issue, data, shape)) ?? [];
  const problems = faults.map(({ path, cause, remedy }) => ({ file, line: lineOf(path), cause, remedy }));
  return { value: result.data, data, problems };
}

/** Reads a YAML file, or throws one UsageError with the line, cause and remedy of every problem. */
export function readYamlFile<Schema extends z.ZodType>(file: string, schema: Schema): z.output<Schema> {
  const parsed = parseYamlFile(file);
  if (parsed.problems.length > 0) throw problemsError(parsed.problems);
  const { value, problems } = validate(parsed.data, schema, file, parsed.lineOf);
  if (problems.length > 0) throw problemsError(problems);
  return value as z.output<Schema>;
}
