import { contextOptionsFor } from '../../browser/emulation.js';
import type { Entry } from '../../proof/journal.js';
import type { Recording } from '../../proof/recording.js';
import type { Target } from '../../proof/target.js';
import { call, finderCode, literal } from './code.js';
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

function statement(entry: Entry): string {
  if ('check' in entry) {
    const fields = withFinders({ ...entry.check, criterion: undefined });
    const short = call('await qa.check', fields).text;
    if (short.length <= 110) return `${short};`;
    const lines = Object.entries(fields).flatMap(([key, value]) =>
      value === undefined ? [] : `  ${key}: ${literal(value)},`,
    );
    return ['await qa.check({', ...lines, '});'].join('\n');
  }
  const { step, ...notes } = entry;
  const fields = withFinders({ ...step, ...notes });
  const inOrder = ARGUMENTS[step.action];
  if (!inOrder) return `${call('await qa.step', fields).text};`;
  const rest = Object.entries(fields).filter(([key]) => key !== 'action' && !inOrder.includes(key));
  return `${call(`await qa.${step.action}`, ...inOrder.map((key) => fields[key]), Object.fromEntries(rest)).text};`;
}

/** Runs of entries that serve one criterion. A step serves the next check, and those after the last undo writes. */
function sections(entries: Entry[]): { criterion?: number; entries: Entry[] }[] {
  const all: ReturnType<typeof sections> = [];
  let criterion: number | undefined;
  for (const entry of entries.toReversed()) {
    if ('check' in entry) criterion = entry.check.criterion;
    if (all[0] && all[0].criterion === criterion) all[0].entries.unshift(entry);
    else all.unshift({ criterion, entries: [entry] });
  }
  return all;
}

const indented = (text: string): string => text.replace(/^(?=.)/gm, '  ');

export function specOf(recording: Recording, ticket: TicketSettings): string {
  const blocks = sections(recording.entries).map(({ criterion, entries }) => {
    const about = criterion === undefined ? undefined : recording.criteria[criterion - 1];
    const opening = criterion === undefined ? 'undo(' : `criterion(${criterion}, ${literal(about?.text ?? '')}, `;
    const known = about?.verdict === 'fail' ? '// This criterion failed when it was recorded.\n' : '';
    return `${known}await qa.${opening}async () => {\n${indented(entries.map(statement).join('\n'))}\n});`;
  });
  const body = blocks.join('\n\n');
  const imports = ['partly', 'test', 'underHeader'].filter((name) => name === 'test' || body.includes(`${name}(`));
  const options = Object.entries({ ticket, ...contextOptionsFor(recording.emulation) });
  return `${GENERATED}
import { ${imports.join(', ')} } from './${SUPPORT}/test.js';

test.use({
${options.map(([key, value]) => `  ${key}: ${literal(value)},`).join('\n')}
});

test(${literal(`${recording.ticket}: ${recording.title}`)}, async ({ qa }) => {
${indented(body)}
});
`;
}
