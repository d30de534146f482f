// read-excel-file gives a merged cell's value in its first row, and does not tell how far down it reaches.
import { strFromU8, unzipSync } from 'fflate';
import { asks, cellsIn, type Row, type Table } from './sheet.js';

export interface Merge {
  column: number;
  from: number;
  to: number;
}

const columnIndex = (letters: string) =>
  letters.split('').reduce((sum, one) => sum * 26 + one.charCodeAt(0) - 64, 0) - 1;

/** The cells that span rows, for each worksheet in the workbook's order. */
export function mergesOf(bytes: Uint8Array): Merge[][] {
  const files = unzipSync(bytes, {
    filter: ({ name }) => /^xl\/(worksheets\/[^/]+\.xml|(_rels\/)?workbook\.xml(\.rels)?)$/.test(name),
  });
  const text = (name: string) => (files[name] ? strFromU8(files[name]) : '');
  const relations = text('xl/_rels/workbook.xml.rels').match(/<Relationship\s[^>]*>/g) ?? [];
  return [...text('xl/workbook.xml').matchAll(/<(?:\w+:)?sheet\s[^<]*?\w+:id="([^"]+)"/g)].map(([, id]) => {
    const target = /worksheets\/[^"]+\.xml/.exec(relations.find((one) => one.includes(`Id="${id}"`)) ?? '')?.[0];
    return [...text(`xl/${target}`).matchAll(/mergeCell ref="([A-Z]+)(\d+):[A-Z]+(\d+)"/g)]
      .map(([, letters, from, to]) => ({ column: columnIndex(letters!), from: Number(from), to: Number(to) }))
      .filter(({ from, to }) => to > from);
  });
}

/** One result beside several steps is expected after the last of them, in each ticket that it spans. */
export function moveMergedResults(table: Table, merges: Merge[]): void {
  const nameOf = (row: Row) => cellsIn(table, row, 'key', 'id', 'title', 'name').join('\n');
  for (const { column, from, to } of merges.filter((merge) => asks(table.columns[merge.column]!))) {
    const rows = table.rows.filter(({ line }) => line >= from && line <= to);
    const value = rows[0]?.cells[column];
    if (!value) continue;
    let name = '';
    for (const [index, row] of rows.entries()) {
      name = nameOf(row) || name;
      const next = rows[index + 1];
      row.cells[column] = next && ['', name].includes(nameOf(next)) ? '' : value;
    }
  }
}
