/**
 * Splits a tracker's labels into tags and settings, such as `role:admin`. Anyone who can edit the tracker writes
 * these, so none can name a command or a file, or make a ticket writable.
 */
export function labelSettings(labels: string[]): Record<string, unknown> {
  const tags: string[] = [];
  const values: Record<string, string[]> = {};
  for (const label of labels) {
    const [, key, value] =
      /^@?(?:qa[:-])?(role|url|owns|viewport|locale|timezone|expect) ?[:=] ?(.+)$/i.exec(label) ?? [];
    if (key && value) (values[key.toLowerCase()] ??= []).push(value);
    else tags.push(label);
  }
  // Two roles stay a list, which is then refused: neither may win silently.
  const settings = Object.entries(values).map(([key, all]) => [key, new Set(all).size > 1 ? all : all[0]] as const);
  return { tags, ...Object.fromEntries(settings) };
}
