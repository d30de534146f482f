/**
 * Runs in pages and workers, and is sent as text. Every console message and uncaught error crosses the one pipe that all
 * jobs share, and is then kept by Playwright and in the trace. So a flood has to be thinned where it starts.
 */
export function limitConsole(): void {
  if ('__qaConsole' in globalThis) return;
  Object.defineProperty(globalThis, '__qaConsole', { value: true });
  const [BURST, PER_SECOND, SAME_BURST, SAME_PER_SECOND, MAX_SHAPES] = [500, 10, 50, 1, 2000];
  const now = Date.now.bind(Date);
  const budgets = new Map<string, { left: number; at: number }>();

  const spend = (key: string, burst: number, perSecond: number): boolean => {
    const { left, at } = budgets.get(key) ?? { left: burst, at: now() };
    const filled = Math.min(burst, left + ((now() - at) / 1000) * perSecond);
    if (budgets.has(key) || budgets.size < MAX_SHAPES || burst === BURST)
      budgets.set(key, { left: filled >= 1 ? filled - 1 : filled, at: now() });
    return filled >= 1;
  };
  // Repeats are stopped first, and errors have their own budget, so that a flood does not hide a new error.
  const admits = (level: string, parts: unknown[]): boolean => {
    const texts = parts.slice(0, 3).map((part) => (part instanceof Error ? part.message : part));
    const shape = texts.map((text) => (typeof text === 'string' ? text.slice(0, 200).replace(/\d+/g, '0') : ''));
    return spend(`${level} ${shape.join()}`, SAME_BURST, SAME_PER_SECOND) && spend(level, BURST, PER_SECOND);
  };

  const methods = console as unknown as Record<string, (...parts: unknown[]) => void>;
  for (const name of 'error assert warn log info debug trace table dir dirxml count group groupCollapsed groupEnd'.split(
    ' ',
  )) {
    const level = name === 'error' || name === 'assert' ? 'error' : 'other';
    methods[name] = new Proxy(methods[name]!, {
      apply(write, self, parts: unknown[]) {
        if (!(name === 'assert' && parts[0]) && admits(level, parts)) Reflect.apply(write, self, parts);
      },
    });
  }
  addEventListener('error', (event) => admits('error', [event.message]) || event.preventDefault());
  addEventListener('unhandledrejection', (event) => admits('error', [event.reason]) || event.preventDefault());
  // What an action causes is always heard.
  for (const type of ['pointerdown', 'change']) addEventListener(type, () => budgets.clear(), true);
}
