import type { Place } from '../in-page/long-lists.js';

const startOf = ({ x, width, rtl }: Place): number => (rtl ? -(x + width) : x);

function shareRow(a: Place, b: Place): boolean {
  return Math.min(a.y + a.height, b.y + b.height) - Math.max(a.y, b.y) > Math.min(a.height, b.height) / 2;
}

/** Whether they run down one column and then down the next, as in a newspaper. */
function runInColumns(places: Place[]): boolean {
  const moves = places.slice(1).map((next, at) => {
    const last = places[at]!;
    if (startOf(next) >= startOf(last) + last.width - 1) return 'across';
    return next.y > last.y && !shareRow(last, next) && startOf(next) + next.width > startOf(last) + 1 ? 'down' : 'back';
  });
  return moves[0] === 'down' && !moves.includes('back');
}

/** In the order in which a person reads them: row by row, whatever their order in the document. */
export function inScreenOrder<T extends { place?: Place }>(items: T[]): T[] {
  const places = items.map(({ place }) => place!);
  // The options of a closed select are nowhere.
  if (places.some(({ width, height }) => width + height === 0) || runInColumns(places)) return items;
  const rows: T[][] = [];
  for (const item of items.toSorted((a, b) => a.place!.y - b.place!.y)) {
    const row = rows.at(-1);
    if (row && shareRow(row[0]!.place!, item.place!)) row.push(item);
    else rows.push([item]);
  }
  return rows.flatMap((row) => row.sort((a, b) => startOf(a.place!) - startOf(b.place!)));
}
