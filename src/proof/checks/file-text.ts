import { Malformed } from './kind.js';

export const READERS = { xlsx: 'read-excel-file', pdf: 'unpdf@1.4' };

export const FIRST_BYTES = 1024;
const MOST_PAGES = 500;

function cellText(cell: unknown): string {
  if (cell instanceof Date)
    return cell
      .toISOString()
      .replace(/T00:00:00.000Z|\.\d+Z/, '')
      .replace('T', ' ');
  return typeof cell === 'string' || typeof cell === 'number' || typeof cell === 'boolean' ? String(cell) : '';
}

async function workbookText(content: Buffer): Promise<string> {
  const { default: readWorkbook } = await import('read-excel-file/node');
  const sheets = await readWorkbook(content);
  return sheets.flatMap(({ sheet, data }) => [sheet, ...data.map((row) => row.map(cellText).join('\t'))]).join('\n');
}

async function pdfText(content: Buffer): Promise<string> {
  const { extractText, getDocumentProxy } = await import('unpdf');
  const pdf = await getDocumentProxy(new Uint8Array(content), { isEvalSupported: false, verbosity: 0 });
  try {
    if (pdf.numPages > MOST_PAGES) throw new Malformed(`has over ${MOST_PAGES} pages`);
    const text = (await extractText(pdf)).text.join('\n');
    // Nothing can be found absent from a scan.
    if (text.trim() === '') throw new Malformed('is a PDF without text');
    return text;
  } finally {
    await pdf.destroy();
  }
}

/** Why a file cannot be what its name says, as far as its first bytes tell. Excel and Word do open HTML. */
export function whyUnlikeName(name: string, start: string): string | undefined {
  if (start === '') return 'it is empty';
  if (/^(\xef\xbb\xbf)?\s*<(!doctype html|html)/i.test(start) && /\.(csv|json|zip|png|jpe?g|ics|docx)$/i.test(name))
    return 'it is a web page';
  // An error page that is saved under the file's name does not open.
  const isOther = /\.pdf$/i.test(name)
    ? !start.includes('%PDF-')
    : /\.xlsx$/i.test(name) && !/^(PK|\xd0\xcf)/.test(start);
  return isOther ? 'it is not what its name says' : undefined;
}

/** What a downloaded file says, with tabs between a workbook's cells. Throws a `Malformed` for a sort that is not read. */
export async function fileText(name: string, content: Buffer): Promise<{ text: string } | { damage: string }> {
  const start = content.toString('latin1', 0, 5);
  const isWorkbook = start.startsWith('PK') && (/\.xls[xm]$/i.test(name) || content.includes('xl/workbook.xml'));
  if (start === '%PDF-' || isWorkbook) {
    try {
      return { text: await (isWorkbook ? workbookText(content) : pdfText(content)) };
    } catch (error) {
      const { code, name: sort, message } = error as NodeJS.ErrnoException;
      if (error instanceof Malformed || /MODULE_NOT_FOUND/.test(String(code))) throw error;
      if (sort === 'PasswordException') throw new Malformed('is locked by a password');
      return { damage: message };
    }
  }
  const damage = whyUnlikeName(name, content.toString('latin1', 0, FIRST_BYTES));
  if (damage) return { damage };
  const text = new TextDecoder(start.startsWith('\xff\xfe') ? 'utf-16le' : 'utf-8').decode(content);
  if (text.includes('\0')) throw new Malformed('is not text, XLSX or PDF');
  return { text };
}
