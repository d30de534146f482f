// Scripts that run in every page before its own. Each is sent as text, so it may use nothing from around it.
// A new tab or frame keeps the window of its first, empty document, so each may run twice in one window.

export const PAGE_BINDING = '__qaTell';

/** Says when a document begins and when it first gets input. One action may begin in a document and end in the next. */
export function reportProgress(binding: string): void {
  const scope = window as unknown as Record<string, (news: string) => Promise<void>>;
  // In a new tab the binding throws until Playwright has connected it.
  const tell = (news: string): void => void (async () => scope[binding]?.(news))().catch(() => undefined);
  if (window === top) tell('document');
  const isSearch = (form: Element): boolean =>
    Boolean(form.closest('search, [role=search]') ?? form.querySelector('input[type=search]'));
  addEventListener('submit', ({ target }) => isSearch(target as Element) || tell('submit'), true);
  for (const type of ['pointerdown', 'keydown', 'beforeinput']) {
    addEventListener(type, () => tell('input'), { capture: true, once: true });
  }
}

/** The browser fetches what these rules name without asking DevTools, and a link to /logout may be among it. */
export function removeSpeculationRules(): void {
  const watch = <Root extends Document | ShadowRoot>(root: Root): Root => {
    new MutationObserver(() => {
      for (const script of root.querySelectorAll('script[type="speculationrules" i]')) script.remove();
    }).observe(root, { childList: true, subtree: true });
    return root;
  };
  watch(document);
  Element.prototype.attachShadow = new Proxy(Reflect.get(Element.prototype, 'attachShadow'), {
    apply: (attach, host, args) => watch(Reflect.apply(attach, host, args) as ShadowRoot),
  });
}

/** Answers what would otherwise wait for a person, and says what was asked. */
export function answerNativePrompts(binding: string): void {
  const scope = window as unknown as Record<string, (news: string, what: string) => Promise<void>>;
  const tell = (what: string): void => void (async () => scope[binding]?.('asked', what))().catch(() => undefined);

  window.print = () => {
    tell('print');
    dispatchEvent(new Event('beforeprint'));
    dispatchEvent(new Event('afterprint'));
  };

  const cancel = (owner: object | undefined, ...names: string[]): void => {
    for (const name of names.filter((known) => owner && known in owner)) {
      (owner as Record<string, unknown>)[name] = () => {
        tell(name.startsWith('show') ? `a file picker (${name})` : name);
        return Promise.reject(new DOMException('The user aborted a request.', 'AbortError'));
      };
    }
  };
  cancel(window, 'showOpenFilePicker', 'showSaveFilePicker', 'showDirectoryPicker');
  cancel(navigator, 'share');
  cancel(navigator.mediaDevices, 'getDisplayMedia');

  // The page's handlers still run, but none can raise the "Leave site?" dialog.
  const askedToStay = (reason: unknown = true): void => (reason ? tell('beforeunload') : undefined);
  BeforeUnloadEvent.prototype.preventDefault = () => askedToStay();
  Object.defineProperty(BeforeUnloadEvent.prototype, 'returnValue', { get: () => '', set: askedToStay });
  let handler: ((event: Event) => unknown) | null = null;
  const runHandler = (event: Event): void => askedToStay(handler?.call(window, event) ?? false);
  Object.defineProperty(window, 'onbeforeunload', {
    configurable: true,
    get: () => handler,
    set(value: typeof handler) {
      handler = typeof value === 'function' ? value : null;
      addEventListener('beforeunload', runHandler);
    },
  });
}

/** Counts the short timers that are still to fire, such as a debounce. One that keeps setting itself is a clock. */
export function countTimers(longestMs: number): void {
  if ('__qaTimers' in window) return;
  const pending = new Set<unknown>();
  let depth = 0;
  Object.defineProperty(window, '__qaTimers', { get: () => pending.size });

  const [set, clear, clearRepeating] = [setTimeout, clearTimeout, clearInterval] as ((...args: unknown[]) => unknown)[];
  Object.assign(window, {
    setTimeout(callback: unknown, delay?: number, ...rest: unknown[]) {
      if (typeof callback !== 'function' || Number(delay ?? 0) > longestMs) return set!(callback, delay, ...rest);
      const ownDepth = depth + 1;
      const id = set!(() => {
        pending.delete(id);
        depth = ownDepth;
        try {
          callback.apply(window, rest);
        } finally {
          depth = 0;
        }
      }, delay);
      if (ownDepth <= 2) pending.add(id);
      return id;
    },
    clearTimeout: (id: unknown) => void (pending.delete(id), clear!(id)),
    clearInterval: (id: unknown) => void (pending.delete(id), clearRepeating!(id)),
  });
}
