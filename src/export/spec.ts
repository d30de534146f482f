import { contextOptionsFor } from '../browser/chromium/emulation.js';
import { casesOf } from '../proof/recording/cases.js';
import type { Entry } from '../proof/recording/entry.js';
import type { Recording } from '../proof/recording/file.js';
import type { Target } from '../proof/locators/target.js';
import { call, fieldLines, finderCode, literal } from './code.js';
import type { TicketSettings } from './runtime/settings.js';

export const GENERATED = '// Written by `qa export`, which replaces this file unless you remove this line.';
export const SUPPORT = 'qa-support';

/** The fields that a step's own method takes in order. Other steps go through `qa.step`. */
const ARGUMENTS: Record<string, string[]> = {
  goto: ['url'],
  click: ['target'],
  hover: ['target'],
  type: ['target', 'text'],
  tick: ['target', 'checked'],
  select: ['target', 'values'],
  press: ['key'],
};

function withFinders(value: object): Record<string, unknown> {
  const isTarget = (key: string, item: unknown): boolean => /^(target|to|other)$/.test(key) && item !== undefined;
  return Object.fromEntries(
    Object.entries(value).map(([key, item]) => [key, isTarget(key, item) ? finderCode(item as Target) : item]),
  );
}

function statement(entry: Exclude<Entry, { case: unknown }>): string {
  if ('check' in entry) {
    const fields = withFinders({ ...entry.check, criterion: undefined });
    const short = call('await qa.check', fields).text;
    return short.length <= 110 ? `${short};` : `await qa.check({\n${fieldLines(fields)}\n});`;
  }
  const { step, asked: _asked, ...notes } = entry;
  const fields = withFinders({ ...step, ...notes });
  const inOrder = ARGUMENTS[step.action];
  if (!inOrder) return `${call('await qa.step', fields).text};`;
  const rest = Object.entries(fields).filter(([key]) => key !== 'action' && !inOrder.includes(key));
  return `${call(`await qa.${step.action}`, ...inOrder.map((key) => fields[key]), Object.fromEntries(rest)).text};`;
}

const indented = (text: string): string => text.replace(/^(?=.)/gm, '  ');
const block = (opening: string, lines: string[], more = ''): string =>
  `${opening} => {\n${indented(lines.join('\n'))}\n}${more});`;

/** A test step for each run of cases of one criterion. Steps between cases lead to the next, or else undo writes. */
function stepsOf({ criteria }: Recording, part: Entry[]): string {
  const runs: { criterion?: number; lines: string[] }[] = [];
  let criterion: number | undefined;
  for (const one of casesOf(part).reverse()) {
    criterion = one.criterion ?? criterion;
    const statements = one.entries.map(statement);
    const more = one.unchanged ? ', { unchanged: true }' : '';
    const lines = one.title ? [block(`await qa.case(${literal(one.title)}, async ()`, statements, more)] : statements;
    if (runs[0] && runs[0].criterion === criterion) runs[0].lines.unshift(...lines);
    else runs.unshift({ criterion, lines });
  }
  const steps = runs.map(({ criterion: number, lines }) => {
    if (number === undefined) return block('await qa.undo(async ()', lines);
    const about = criteria[number - 1];
    const known = about?.verdict === 'fail' ? '// This criterion failed when it was recorded.\n' : '';
    return known + block(`await qa.criterion(${number}, ${literal(about?.text ?? '')}, async ()`, lines);
  });
  return steps.join('\n\n');
}

export function specOf(recording: Recording, ticket: TicketSettings): string {
  const name = `${recording.ticket}: ${recording.title}`;
  const tests = recording.parts.map((part, at) =>
    block(`test(${literal(at === 0 ? name : `${name} (part ${at + 1})`)}, async ({ qa })`, [stepsOf(recording, part)]),
  );
  const missing = recording.criteria.flatMap(({ text, verdict }, at) =>
    verdict
      ? []
      : `test.fixme(${literal(`${recording.ticket}: criterion ${at + 1} is not recorded: ${text}`)}, () => {});`,
  );
  const body = [...tests, ...missing].join('\n\n');
  const imports = ['partly', 'test', 'underHeader'].filter((name) => name === 'test' || body.includes(`${name}(`));
  return `${GENERATED}
import { ${imports.join(', ')} } from './${SUPPORT}/test.js';

test.use({
${fieldLines({ ticket, ...contextOptionsFor(recording.emulation) })}
});

${body}
`;
}
