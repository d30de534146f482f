/** What was copied, by media type. Of an image, only that there is one. */
export type Copied = Record<string, string>;

export interface PageClipboard {
  /** Gives the page what the next paste will bring. */
  load(copied: Copied): void;
}

/**
 * Sends copying and pasting to a clipboard outside the page. The browser's own is shared by all tickets that run at
 * once, and in a visible window with the user.
 */
export function pageClipboard(binding: string): PageClipboard {
  const exchange = (copied?: Copied): Promise<Copied> =>
    (window as unknown as Record<string, (copied?: Copied) => Promise<Copied>>)[binding]!(copied);
  let loaded: Copied = {};

  function selected(target: EventTarget | undefined): Copied {
    const field = [target, document.activeElement].find(
      (one) => one instanceof HTMLInputElement || one instanceof HTMLTextAreaElement,
    );
    if (field?.type === 'password') return {};
    const selection = getSelection();
    const inField = field?.value.slice(field.selectionStart ?? 0, field.selectionEnd ?? undefined);
    if (inField) return { 'text/plain': inField };
    if (!selection?.toString()) return {};
    const holder = document.implementation.createHTMLDocument().body;
    holder.append(selection.getRangeAt(0).cloneContents());
    return { 'text/plain': selection.toString(), 'text/html': holder.innerHTML };
  }

  function onCopy(event: ClipboardEvent): void {
    if (!event.isTrusted) return;
    const [selection, data] = [selected(event.composedPath()[0]), new DataTransfer()];
    // The event's own data can no longer be read once the page's handlers have run.
    Object.defineProperty(event, 'clipboardData', { value: data });
    setTimeout(() => {
      const set = Object.fromEntries(data.types.map((type) => [type, data.getData(type)]));
      const copied = event.defaultPrevented ? set : selection;
      if (Object.keys(copied).length > 0) void exchange(copied);
    });
  }

  function onPaste(event: ClipboardEvent): void {
    if (!event.isTrusted) return;
    event.preventDefault();
    event.stopImmediatePropagation();
    const target = event.composedPath()[0] as HTMLElement;
    const data = new DataTransfer();
    for (const [type, text] of Object.entries(loaded)) data.setData(type, text);
    const { 'text/plain': text = '', 'text/html': html } = loaded;
    const init = { bubbles: true, cancelable: true, composed: true };
    const input = { ...init, inputType: 'insertFromPaste', data: text, dataTransfer: data };
    if (!target.dispatchEvent(new ClipboardEvent('paste', { ...init, clipboardData: data }))) return;
    if (!text || !target.dispatchEvent(new InputEvent('beforeinput', input))) return;
    const isRich = html !== undefined && target.isContentEditable;
    document.execCommand(isRich ? 'insertHTML' : 'insertText', false, isRich ? html : text);
  }

  addEventListener('copy', onCopy, true);
  addEventListener('cut', onCopy, true);
  addEventListener('paste', onPaste, true);

  // A page that is not secure has no such API, and a frame has it only by its parent's leave.
  const policy = (document as { featurePolicy?: { allowsFeature(name: string): boolean } }).featurePolicy;
  if (typeof Clipboard === 'function' && policy?.allowsFeature('clipboard-write') !== false) {
    Object.assign(Clipboard.prototype, {
      writeText: (text: unknown) => exchange({ 'text/plain': String(text) }).then(() => undefined),
      readText: async () => (await exchange())['text/plain'] ?? '',
      async write([item]: ClipboardItem[]) {
        const copied: Copied = {};
        for (const type of item?.types ?? [])
          copied[type] = type.includes('text/') ? await (await item!.getType(type)).text() : '';
        await exchange(copied);
      },
      async read() {
        const blobs = Object.entries(await exchange()).map(
          ([type, text]) => [type, new Blob([text], { type })] as const,
        );
        return blobs.length > 0 ? [new ClipboardItem(Object.fromEntries(blobs))] : [];
      },
    });
    const query = navigator.permissions.query.bind(navigator.permissions);
    navigator.permissions.query = (asked) =>
      /^clipboard-/.test(asked?.name)
        ? Promise.resolve(Object.assign(new EventTarget(), { name: asked.name, state: 'granted' }) as PermissionStatus)
        : query(asked);
  }

  return { load: (copied) => void (loaded = copied) };
}
