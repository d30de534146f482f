/** Edits between two words, where swapping neighbours is one edit. */
function distance(a: string, b: string): number {
  const rows = [Array.from({ length: b.length + 1 }, (_, j) => j)];
  for (let i = 1; i <= a.length; i++) {
    const above = rows[i - 1]!;
    const row = [i];
    for (let j = 1; j <= b.length; j++) {
      const swapped = i > 1 && j > 1 && a[i - 1] === b[j - 2] && a[i - 2] === b[j - 1];
      const replace = swapped ? rows[i - 2]![j - 2]! + 1 : above[j - 1]! + Number(a[i - 1] !== b[j - 1]);
      row.push(Math.min(above[j]! + 1, row[j - 1]! + 1, replace));
    }
    rows.push(row);
  }
  return rows[a.length]![b.length]!;
}

const fold = (word: string) => word.slice(0, 100).toLowerCase().replace(/[-_ ]/g, '');

/** A remedy for a word that is none of the known ones: the nearest, or else the choice. */
export function suggest(word: string, known: string[], plural: string): string {
  const [nearest] = known
    .map((name) => ({ name, edits: distance(fold(word), fold(name)) }))
    .sort((a, b) => a.edits - b.edits);
  if (!nearest) return `There are no ${plural}.`;
  if (nearest.edits <= (word.length > 4 ? 2 : 1)) return `Did you mean "${nearest.name}"?`;
  return `The ${plural} are: ${known.slice(0, 20).join(', ')}${known.length > 20 ? ', …' : '.'}`;
}
