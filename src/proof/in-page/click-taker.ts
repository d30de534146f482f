/**
 * Runs in the page. What would take a click that is meant for the element, wherever on it the user aims and however
 * they scroll. Undefined if the element itself would. A cover need not be visible for that.
 */
export function clickTaker(element: Element): { tag: string; text: string } | undefined {
  const around = __qa.lineage(element);
  const scrolled = around.map((one) => [one, one.scrollLeft, one.scrollTop] as const);
  const own = [element, ...((element as Partial<HTMLInputElement>).labels ?? [])];
  let taker: Element | undefined;
  const root = element.getRootNode() as Document;
  try {
    for (const block of ['nearest', 'center', 'end', 'start'] as const) {
      element.scrollIntoView({ block, inline: 'nearest', behavior: 'instant' });
      const hits = own
        .flatMap((one) => [...one.getClientRects()])
        .flatMap(({ x, y, width, height }) =>
          [0.5, 0.2, 0.8].flatMap((share) => root.elementFromPoint(x + width * share, y + height * share) ?? []),
        );
      if (hits.some((hit) => __qa.lineage(hit).some((one) => own.includes(one)))) return undefined;
      taker ??= hits[0];
    }
  } finally {
    for (const [one, left, top] of scrolled) one.scrollTo({ left, top, behavior: 'instant' });
  }
  if (!taker || around.includes(taker)) return { tag: '', text: '' };
  const name = taker.id ? `#${taker.id}` : taker.classList[0] ? `.${taker.classList[0]}` : '';
  return { tag: taker.localName + name, text: __qa.textOf(taker) };
}
