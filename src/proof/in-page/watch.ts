import type { LoadingSigns } from '../../browser/readiness/signs.js';
import type { Sight } from './sight.js';
import type { View } from './view.js';

/** Text that appeared in a page. It is reported when it shows, and again when it ends. */
export interface TextReport {
  id: string;
  text: string;
  /** The element inside its bare ancestors, so that a locator can still be tried once it is gone. */
  html: string;
  /** A toast or a like message to the user, as against content on its way to a final state. */
  notice: boolean;
  from: number;
  until?: number;
  /** Other text took its place. */
  replaced?: boolean;
  /** It was written, stayed long enough to be read, and went by itself, as a "Thank you" screen does. */
  passing?: boolean;
  /** It came as a part of something larger, like a calendar's caption, and has not gone by itself. */
  isPart?: boolean;
}

export interface Watch {
  isNotice(element: Element): boolean;
  /** Whether it is, or is a part of, a message that has been reported. */
  isInMessage: (element: Element) => boolean;
  /** What the browser's own validation bubble said of a field, while that still applies. */
  bubbleOf(field: Element): string[];
  /** Resolves once every change so far has been reported. */
  flush(): Promise<unknown>;
  /** Counts changes to what the document holds, shows or hides. */
  changes(): number;
  /** Counts those to any other attribute too, which may alter how it looks. */
  allChanges(): number;
  /** Milliseconds from the user's last input after `since` to the element's last change. None: it has not changed. */
  timeToChange(element: Element, since: number): number | undefined;
}

export function watch({ lineage, textOf, atOneMoment, hindranceOf }: Sight & View, signs: LoadingSigns): Watch {
  const LONGEST = 400;
  const LIVE = '[role=alert],[role=status],[aria-live=polite],[aria-live=assertive]';
  const MARKED = ['toast', 'snack', 'notif', 'flash', 'alert', 'error', 'success', 'notice', 'warning']
    .map((word) => `[class*=${word} i],[id*=${word} i]`)
    .concat(LIVE)
    .join(',');
  const CONTENT = 'tr,dialog,[role=dialog],[role=menu],[role=listbox],[role=tooltip],nav,header';
  const SHOWS_OR_HIDES = /^(class|style|hidden|open|data-state)$/;
  const PROGRESS = new RegExp(`(\\.\\.\\.|…)$|^(${signs.words})\\b`, 'i');
  const [now, later] = [Date.now, setTimeout.bind(window)];
  const timeout = AbortSignal.timeout.bind(AbortSignal);
  /** Unlike a timer, this does not keep a step waiting for the page to settle. */
  const unawaited = (work: () => void, delay: number): void => timeout(delay).addEventListener('abort', work);
  const tracked = new Map<Element, TextReport>();
  const rewritten = new Set<Element>();
  /** `early`: by how much it would have come later, had no animation been cut short. */
  const changedAt = new WeakMap<Element, { at: number; early: number }>();
  let skipped = { at: 0, ms: 0 };
  const early = (): number => (skipped.at > lastInput && now() - skipped.at < 100 ? skipped.ms : 0);
  let lastInput = 0;
  /** When the first change came that has not been scanned yet. A busy page is scanned long after it. */
  let firstChange = 0;
  const bubbles = new WeakMap<Element, string>();
  /** Messages that have so far been rendered only where no one could see them. */
  const unseen = new WeakSet<TextReport>();
  /** As against text that was there, and only changed its look. */
  const written = new WeakSet<TextReport>();
  /** Text that a narrower window or print styles hide was not taken away by a timer. */
  const shownUnder = new WeakMap<TextReport, string>();
  const media = (): string =>
    [innerWidth, ...['print', '(prefers-color-scheme: dark)'].map((query) => matchMedia(query).matches)].join();
  const unsent: TextReport[] = [];
  let dirty = new Set<Element>();
  let [changes, scheduled, followsFade, lastAnswer, lastAddition] = [0, false, false, 0, 0];
  let allChanges = 0;
  let sent: Promise<unknown> = Promise.resolve();

  const isSmall = (element: Element): boolean => (element.textContent ?? '').replace(/\s+/g, ' ').length <= LONGEST;
  const isProgress = (element: Element, text: string): boolean =>
    PROGRESS.test(text) || element.matches(`${signs.busy},${signs.spinners}`);

  /** Leaves out a "btn-success", an "Alerts" tab and the like. */
  function isMarked(element: Element): boolean {
    if (element.matches(LIVE)) return true;
    const names = `${element.getAttribute('class')} ${element.getAttribute('id')}`.replace(
      /[A-Z]/g,
      (first) => `-${first.toLowerCase()}`,
    );
    // A utility class such as "bg-warning" only gives a colour.
    const purposes = names.replace(/(?<![\w-])(text|bg|border|ring|fill|stroke|shadow|from|via|to)-\S+/g, '');
    const says = /toast|snack|(notification|notif|flash|alert|errors?|success|notice|warning)(?![a-z])/.test(purposes);
    return (
      says &&
      !/badge|btn|button|pill|chip|tab(?![a-z])/.test(names) &&
      !element.matches('a,button,input,select,textarea')
    );
  }

  function isNotice(element: Element): boolean {
    for (const around of lineage(element)) {
      if (/^(body|html|tr|main)$/.test(around.localName) || !isSmall(around)) return false;
      if (isMarked(around)) return true;
      if (getComputedStyle(around).position === 'fixed')
        return !element.closest(CONTENT) && !around.querySelector(CONTENT);
    }
    return false;
  }

  /** What a dialog opens with, or a live region amid new content. A screen reader announces neither as a message. */
  function cameAsPart(element: Element): boolean {
    if ([...element.querySelectorAll('*')].some((one) => changedAt.has(one))) return false;
    const isDialog = (one: Element): boolean => one.matches('dialog,[role=dialog],[role=alertdialog]');
    const whole = lineage(element).find((one) => isDialog(one) || changedAt.has(one));
    if (!whole) return false;
    const hasMore = whole.textContent.trim() !== element.textContent.trim();
    const isOnlyLive = element.matches('[aria-live]:not([role=alert],[role=status])');
    return isDialog(whole) || (isOnlyLive && hasMore && !isNotice(whole));
  }

  function bare(element: Element, inner: string, isAround = false): string {
    const safe = (text: string): string => text.replace(/[&"<]/g, (mark) => `&#${mark.charCodeAt(0)};`);
    const framed = element.localName === 'iframe';
    const attributes = [...element.attributes]
      .filter(({ name }) => /^(id|class|role|name|title|alt|type|for|href|open|(aria|data)-[\w-]+)$/.test(name))
      .map(({ name, value }) => ` ${name}="${safe(value)}"`);
    if (isAround && !(isMarked(element) && isSmall(element))) attributes.push(' qa-around');
    if (framed) attributes.push(` srcdoc="${safe(inner)}"`);
    return `<${element.localName}${attributes.join('')}>${framed ? '' : inner}</${element.localName}>`;
  }

  function copy(node: Node): string {
    if (node instanceof Text) return node.data.replaceAll('&', '&amp;').replaceAll('<', '&lt;');
    if (!(node instanceof Element) || !textOf(node)) return '';
    return bare(node, [...(node.shadowRoot?.childNodes ?? []), ...node.childNodes].map(copy).join(''));
  }

  function htmlOf(element: Element): string {
    const around = lineage(element).slice(1);
    if (window.frameElement) around.push(...lineage(window.frameElement));
    return around.reduce((inner, outer) => bare(outer, inner, true), copy(element));
  }

  /** One change may bring dozens of reports, and each call out of the page costs as much as a scan. */
  function send(report: TextReport): void {
    if (unsent.push(report) > 1) return;
    const binding = (window as unknown as Record<string, (reports: TextReport[]) => Promise<void>>).__qaReport;
    sent = Promise.resolve()
      .then(() => unsent.splice(0))
      .then(binding)
      .catch(() => undefined);
  }

  /** A message is given time to slide in. One that is gone by then is taken as seen. */
  function lookFor(element: Element, report: TextReport, delay: number): void {
    (hindranceOf(element) ? later : unawaited)(() => {
      if (tracked.get(element) !== report) return;
      const hindrance = hindranceOf(element);
      if (!hindrance) return void unseen.delete(report);
      if (hindrance === 'hidden') return;
      unseen.add(report);
      if (delay < 5000) lookFor(element, report, delay * 1.5);
    }, delay);
  }

  function review(element: Element): void {
    const before = tracked.get(element);
    const text = isSmall(element) ? textOf(element) : '';
    // The same words, written again, are a new message.
    if (text === (before?.text ?? '') && !(before?.notice && rewritten.has(element))) return;
    if (before) {
      tracked.delete(element);
      const replaced = text !== '' || !isSmall(element) || unseen.has(before);
      // Unmarked text is a message if a timer took it away, and not the user, an answer or other content.
      const endedAt = firstChange || now();
      const timed =
        lastInput <= before.from &&
        endedAt - before.from > 500 &&
        endedAt - lastAnswer > 400 &&
        shownUnder.get(before) === media() &&
        !isProgress(element, before.text) &&
        // What shows under the pointer, or in a menu, goes when that does.
        !element.closest(`a,button,${CONTENT}`) &&
        !/<(tr|li|dialog)[ >]/.test(before.html);
      const notice = before.notice || (timed && !replaced && endedAt - lastAddition > 400);
      const passing = timed && written.has(before) && !unseen.has(before) && endedAt - before.from > 900;
      const isPart = before.isPart && lastInput > before.from;
      send({ ...before, notice, until: now(), replaced, passing, isPart });
    }
    if (text === '') return;
    const notice = isNotice(element) && !isProgress(element, text);
    const isPart = notice && cameAsPart(element);
    const report = { id: Math.random().toString(36), text, html: htmlOf(element), notice, isPart, from: now() };
    tracked.set(element, report);
    shownUnder.set(report, media());
    if (rewritten.has(element)) written.add(report);
    if (notice) lookFor(element, report, 300);
    send(report);
  }

  function scan(): void {
    scheduled = false;
    const changed = [...dirty].filter((element) => element.isConnected && !element.matches('html,head,head *,body'));
    dirty = new Set();
    const few = changed.length <= 30;
    const marked = (few ? changed : [document]).flatMap((root) => [...root.querySelectorAll(MARKED)].slice(0, 30));
    // What the parser adds is the page itself, not news.
    const fresh = few && document.readyState !== 'loading' ? changed : [];
    atOneMoment(() => new Set([...tracked.keys(), ...marked, ...fresh]).forEach(review));
    rewritten.clear();
    firstChange = 0;
    let room = 60;
    for (const [element, { from, notice }] of [...tracked].reverse()) {
      if (!notice && (room-- <= 0 || now() - from > 15_000)) tracked.delete(element);
    }
    // A fade by CSS alone changes nothing in the document.
    for (const element of marked) if (!tracked.has(element) && element.getAnimations().length > 0) dirty.add(element);
    for (const element of fresh) if (!tracked.has(element) && element.getAnimations().length > 0) dirty.add(element);
    if (dirty.size === 0 || followsFade) return;
    followsFade = true;
    unawaited(() => ((followsFade = false), scan()), 100);
  }

  /** A step waits for this timer too. That gives a page the two frames which many take to begin a transition. */
  function schedule(delay: number): void {
    if (!scheduled) later(scan, delay);
    scheduled = true;
  }

  const observer = new MutationObserver((mutations) => {
    allChanges++;
    const telling = mutations.filter(
      ({ attributeName }) => attributeName === null || SHOWS_OR_HIDES.test(attributeName),
    );
    if (telling.length === 0) return;
    changes++;
    firstChange ||= now();
    for (const { type, target, addedNodes } of telling) {
      for (const node of type === 'childList' ? addedNodes : [target]) {
        const element = node instanceof Element ? node : node.parentElement;
        if (element) dirty.add(element);
        if (element && !/^(html|body)$/.test(element.localName)) changedAt.set(element, { at: now(), early: early() });
        if (element && type !== 'attributes') rewritten.add(element);
        if (type !== 'attributes' && node.hasChildNodes() !== node instanceof Text) lastAddition = now();
      }
    }
    schedule(30);
  });

  const observe = (root: Node): void =>
    observer.observe(root, { subtree: true, childList: true, characterData: true, attributes: true });
  observe(document);
  // oxlint-disable-next-line typescript/unbound-method
  Element.prototype.attachShadow = new Proxy(Element.prototype.attachShadow, {
    apply(attach, host, options: [ShadowRootInit]) {
      const root = attach.apply(host, options);
      observe(root);
      return root;
    },
  });
  for (const event of ['transitionend', 'animationend', 'toggle']) {
    addEventListener(event, ({ target }) => target instanceof Element && (dirty.add(target), schedule(0)), true);
  }
  for (const event of ['click', 'keydown', 'input'])
    addEventListener(event, ({ isTrusted }) => isTrusted && (lastInput = now()), true);
  addEventListener('qa-skipped', (event) => {
    skipped = { at: now(), ms: early() + Math.round((event as CustomEvent<number>).detail) };
  });
  // The browser draws its validation bubble outside the document, at the field to which it moves the focus.
  let isOnlyAsking = false;
  for (const { prototype } of [HTMLFormElement, HTMLInputElement, HTMLSelectElement, HTMLTextAreaElement]) {
    // oxlint-disable-next-line typescript/unbound-method
    prototype.checkValidity = new Proxy(prototype.checkValidity, {
      apply(check, field) {
        isOnlyAsking = true;
        try {
          return check.call(field);
        } finally {
          isOnlyAsking = false;
        }
      },
    });
  }
  const onInvalid = (event: Event): void => {
    const field = event.target as HTMLInputElement;
    if (isOnlyAsking) return;
    later(() => {
      const text = field.validationMessage;
      if (event.defaultPrevented || !text || !field.matches(':focus')) return;
      bubbles.set(field, text);
      const html = lineage(field)
        .slice(1)
        .reduce((inner, outer) => bare(outer, inner, true), `<div role="alert">${copy(new Text(text))}</div>`);
      send({ id: Math.random().toString(36), text, html, notice: true, from: now(), until: now() });
    });
  };
  addEventListener('invalid', onInvalid, true);
  new PerformanceObserver(() => (lastAnswer = now())).observe({ type: 'resource' });

  return {
    isNotice,
    isInMessage: (element) => lineage(element).some((one) => tracked.get(one)?.notice),
    bubbleOf(field) {
      const text = bubbles.get(field);
      return text && field.matches(':focus') && (field as HTMLInputElement).validationMessage === text ? [text] : [];
    },
    flush: () => (scan(), sent),
    changes: () => changes,
    allChanges: () => allChanges,
    timeToChange(element, since) {
      const parts = [...lineage(element), ...element.querySelectorAll('*')];
      const { at: changed, early: by } = parts
        .flatMap((one) => changedAt.get(one) ?? [])
        .reduce((latest, one) => (one.at > latest.at ? one : latest), { at: 0, early: 0 });
      const starts = [since, lastInput, Math.round(performance.timeOrigin)].filter((time) => time <= changed);
      return changed < since ? undefined : changed + by - Math.max(...starts);
    },
  };
}
