import { sectionKind } from './vocabulary.js';

/** `#` starts a heading in Markdown and a list item in Jira, so a text has to be taken for one or the other. */
export function isJiraMarkup(lines: string[], isCriteriaField: boolean): boolean {
  const named = (line: string) => sectionKind(line) !== undefined;
  if (lines.some((line) => line.startsWith('```') || (/^#{1,6} /.test(line) && sectionKind(line) === 'criteria')))
    return false;
  const written = lines.filter((line) => line.trim() !== '');
  const hasMarkdownList = written.some((line) => /^\s*(-|\d+[.)]) /.test(line));
  return written.some((line, index) => {
    if (/^\s*(h[1-6]\. |\|\|[^|]+\|\||\{(code|noformat|panel)[:}])/.test(line)) return true;
    const above = written[index - 1] ?? '';
    if (/^\s*(\*\*|\*#|#\*) /.test(line)) return /^\s*[*#] /.test(above);
    if (!/^\s*# /.test(line) || named(line) || hasMarkdownList) return false;
    return index === 0 ? isCriteriaField : sectionKind(above) === 'criteria';
  });
}

/** Rewrites Jira's block markup as Markdown, line for line. Inline markup stays as it was written. */
export function jiraToMarkdown(lines: string[]): string[] {
  let inCode = false;
  return lines.map((line) => {
    if ((line.match(/\{(code|noformat)(:[^}]*)?\}/g)?.length ?? 0) % 2 === 1 && (inCode || /^\s*\{/.test(line))) {
      inCode = !inCode;
      return '```';
    }
    if (inCode) return line;
    return line
      .replace(
        /^\s*([*#]+) +/,
        (_, marks: string) => `${'   '.repeat(marks.length - 1)}${marks.endsWith('#') ? '1.' : '-'} `,
      )
      .replace(/^\s*h([1-6])\.\s+/, (_, level: string) => `${'#'.repeat(Number(level))} `)
      .replace(/^\s*\{panel:[^}]*?title=([^|}]+)[^}]*\}\s*$/, '## $1')
      .replace(/^\s*\{(panel|quote)(:[^}]*)?\}\s*$/, '');
  });
}
