import { setTimeout as sleep } from 'node:timers/promises';
import { readJob } from '../../../jobs/store/inspect.js';
import { isActive } from '../../../jobs/job.js';
import { type LogEntry, logReader } from '../../../jobs/logs/log-reader.js';
import { type Format, inert, paint, printJson } from './output.js';

interface LogsOptions extends Format {
  tail: number;
  follow?: boolean;
  pretty?: boolean;
}

/** An entry as a JSON value and as text. */
type Render = (entry: LogEntry) => { value: unknown; text: () => string }[];

const raw: Render = (entry) => {
  if (entry.kind === 'damage') process.stderr.write(`qa: ${entry.text}\n`);
  return entry.kind === 'event' ? [{ value: entry.event, text: () => JSON.stringify(entry.event) }] : [];
};

async function pretty(): Promise<Render> {
  const { prettifier, prettyText } = await import('../../../jobs/logs/pretty-log.js');
  const prettify = prettifier();
  const styles = { prompt: 'bold', output: 'dim', think: 'dim', end: 'green', shell: 'cyan', tool: 'cyan' } as const;
  return (entry) =>
    prettify(entry).map(({ full: _full, ...value }) => {
      const style = value.bad ? 'red' : styles[value.label as keyof typeof styles];
      const text = inert(prettyText(value));
      return { value, text: () => (style ? paint(style, text) : text) };
    });
}

export async function logs(id: string, options: LogsOptions): Promise<void> {
  const render = options.pretty ? await pretty() : raw;
  const read = logReader();
  let job = await readJob(id);
  const all = read(job).flatMap(render);
  const latest = all.slice(Math.max(0, all.length - options.tail));
  if (options.json) return printJson(latest.map(({ value }) => value));

  const write = (lines: ReturnType<Render>): unknown =>
    process.stdout.write(lines.map(({ text }) => `${text()}\n`).join(''));
  write(latest);
  let readerLeft = false;
  process.stdout.once('error', () => (readerLeft = true));
  while (options.follow && isActive(job) && !readerLeft) {
    await sleep(100);
    job = await readJob(id);
    write(read(job).flatMap(render));
  }
}
