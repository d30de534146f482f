import { tableCell } from '../formats/html.js';

/** A node of the Atlassian Document Format, in which Jira Cloud gives rich text. */
export interface AdfNode {
  type: string;
  content?: AdfNode[];
  text?: string;
  attrs?: Record<string, string | number | undefined>;
  marks?: { type: string; attrs?: { href?: string } }[];
}

const MARKS: Record<string, string> = { code: '`', strong: '**', em: '*', strike: '~~' };
const LISTS = new Set(['bulletList', 'orderedList', 'taskList', 'decisionList']);
const INLINE = new Set([
  'text',
  'hardBreak',
  'mention',
  'emoji',
  'status',
  'date',
  'inlineCard',
  'mediaInline',
  'placeholder',
  'inlineExtension',
]);

function marked({ text = '', marks = [] }: AdfNode): string {
  const [, before, words, after] = /^(\s*)([^]*?)(\s*)$/.exec(text)!;
  if (!words) return text;
  const wrapped = marks.reduce((inner, { type, attrs }) => {
    if (type === 'link') return attrs?.href && attrs.href !== inner ? `[${inner}](${attrs.href})` : inner;
    return `${MARKS[type] ?? ''}${inner}${MARKS[type] ?? ''}`;
  }, words);
  return `${before}${wrapped}${after}`;
}

function children({ content = [] }: AdfNode, gap = '\n\n'): string {
  return content
    .map(
      (node, index) =>
        (index === 0 || (INLINE.has(node.type) && INLINE.has(content[index - 1]!.type)) ? '' : gap) +
        adfToMarkdown(node),
    )
    .join('');
}

function list(node: AdfNode): string {
  const lines = (node.content ?? []).map((item, index) => {
    // A task list nests by holding another one directly.
    if (LISTS.has(item.type)) return list(item).replace(/^/gm, '  ');
    const bullet = node.type === 'orderedList' ? `${Number(node.attrs?.order ?? 1) + index}. ` : '- ';
    const box = item.type === 'taskItem' ? `[${item.attrs?.state === 'DONE' ? 'x' : ' '}] ` : '';
    return bullet + box + children(item, '\n').replaceAll('\n', `\n${' '.repeat(bullet.length)}`);
  });
  return lines.join('\n');
}

function table({ content: rows = [] }: AdfNode): string {
  const cellsOf = (row: AdfNode) =>
    (row.content ?? []).flatMap((cell) => [
      tableCell(children(cell)),
      ...Array<string>(Math.min(Math.max(Number(cell.attrs?.colspan ?? 1), 1), 50) - 1).fill(''),
    ]);
  const lines = rows.map(cellsOf);
  if (rows[0]?.content?.every(({ type }) => type === 'tableHeader'))
    lines.splice(
      1,
      0,
      lines[0]!.map(() => '---'),
    );
  return lines.map((cells) => `| ${cells.join(' | ')} |`).join('\n');
}

/** A node that is not known gives the text inside it, so that no words are lost. */
export function adfToMarkdown(node: AdfNode): string {
  const { type, attrs = {} } = node;
  if (LISTS.has(type)) return list(node);
  switch (type) {
    case 'text':
      return marked(node);
    case 'hardBreak':
      return '\n';
    case 'heading':
      return `${'#'.repeat(Number(attrs.level ?? 2))} ${children(node).replaceAll('\n', ' ')}`;
    case 'codeBlock':
      return `\`\`\`\`${attrs.language ?? ''}\n${children(node)}\n\`\`\`\``;
    case 'table':
      return table(node);
    case 'rule':
      return '***';
    case 'expand':
    case 'nestedExpand':
      return attrs.title ? `**${attrs.title}**\n\n${children(node)}` : children(node);
    case 'date':
      return new Date(Number(attrs.timestamp)).toJSON()?.slice(0, 10) ?? '';
    case 'media':
    case 'mediaInline':
      return `![${attrs.alt ?? 'attachment'}]()`;
    // A template's hint to whoever fills it in.
    case 'placeholder':
      return '';
    default:
      return node.content ? children(node) : String(attrs.text ?? attrs.url ?? attrs.shortName ?? '');
  }
}
