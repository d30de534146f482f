/** The result, or nothing if `work` throws. For questions that are answered by failing. */
export function orUndefined<T>(work: () => T): T | undefined {
  try {
    return work();
  } catch {
    return undefined;
  }
}

/** Nothing for what is not JSON. The parser's message would quote the text, which may hold a secret. */
export function parseJson(text: string | null | undefined): unknown {
  return orUndefined(() => JSON.parse(text ?? '') as unknown);
}
