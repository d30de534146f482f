import * as z from 'zod';
import { LIMITS, TOO_MANY_TICKETS } from '../../input/limits.js';
import { idFromTitle, unread, type Draft, type Reading } from './draft.js';
import { labelSettings } from './labels.js';
import { readProse } from './prose.js';

const issueSchema = z.object({
  number: z.union([z.int(), z.string()]).optional(),
  title: z.string().min(1),
  body: z.string().nullable(),
  labels: z.array(z.union([z.string(), z.object({ name: z.string() }).transform(({ name }) => name)])).nullish(),
});

const REMEDY = 'Export issues with `gh issue list --json number,title,body,labels`.';

/** The line on which each issue starts: that of every object at the depth of the first. */
function objectLines(text: string): number[] {
  const lines: number[] = [];
  let [line, depth, inString] = [1, 0, false];
  for (let index = 0; index < text.length; index++) {
    const character = text[index];
    if (character === '\\') index++;
    else if (character === '"') inString = !inString;
    else if (character === '\n') line++;
    else if (!inString && character === '{' && depth++ === 0) lines.push(line);
    else if (!inString && character === '}') depth--;
  }
  return lines;
}

/** The JSON of `gh issue list` or `gh issue view`. A body is only ever text: front matter in it sets nothing. */
export function readGithub(text: string, stem: string): Reading {
  const stray = !/"title"\s*:/.test(text) || !/"(body|number)"\s*:/.test(text);
  let entries: unknown[];
  try {
    entries = [JSON.parse(text)].flat();
  } catch (error) {
    const position = /position (\d+)/.exec(String(error))?.[1];
    const line = position ? text.slice(0, Number(position)).split('\n').length : undefined;
    return { drafts: [], stray, problem: { line, cause: 'This is not valid JSON.', remedy: REMEDY } };
  }
  if (stray) return { drafts: [], stray, problem: { cause: 'This JSON holds no GitHub issues.', remedy: REMEDY } };

  if (entries.length > LIMITS.tickets) return { drafts: [], problem: TOO_MANY_TICKETS };

  const lines = objectLines(text);
  const drafts: Draft[] = [];
  for (const [index, entry] of entries.entries()) {
    const line = lines[index] ?? 1;
    const { data: issue, error } = issueSchema.safeParse(entry);
    if (!issue) {
      const cause = `Issue ${index + 1} of the file has no usable "${String(error.issues[0]?.path[0] ?? 'title')}".`;
      return unread(cause, REMEDY, line);
    }
    const prose = readProse(issue.body ?? '', 'body', line);
    drafts.push({
      ...prose,
      id: issue.number === undefined ? idFromTitle(stem, issue.title) : String(issue.number),
      title: issue.title.trim(),
      line,
      settings: labelSettings(issue.labels ?? []),
      notes: prose.notes.map((note) => ({ ...note, line })),
      problems: prose.problems.map((problem) => ({ ...problem, line })),
    });
  }
  return { drafts };
}
