import type { LoadingSigns } from '../../browser/readiness/signs.js';
import type { Sight } from './sight.js';
import type { Watch } from './watch.js';

export interface Question {
  /** Read the items of the elements, not the elements. */
  items?: boolean;
  /** Of a table row, read the cell under this header. */
  column?: string;
  text?: boolean;
  value?: boolean;
  attribute?: string;
  style?: string;
  states?: boolean;
}

export interface Seen {
  visible: boolean;
  /** It is the frame that every page has, such as body. */
  shell: boolean;
  notice: boolean;
  /** A table row of several cells. */
  row: boolean;
  /** In rebuilt text that has vanished: it only surrounded what showed, and may never have been a message itself. */
  around: boolean;
  /** As written, and as CSS transforms it if that differs. */
  texts: string[];
  /** Each way to say a field's value. Undefined for what is no field, and for a password. */
  values?: string[];
  password: boolean;
  attribute?: string | null;
  style?: string;
  /** Only those that can apply to the element. */
  states?: Record<string, boolean>;
  box: { x: number; y: number; width: number; height: number };
  inFrame: boolean;
}

export interface PageState {
  ready: boolean;
  blank: boolean;
  /** What says that content is still to come. */
  placeholder?: string;
  /** The main heading of an error page, which many apps answer with 200. */
  denial?: string;
  timers: number[];
}

export interface Reader {
  read(elements: Element[], question: Question): Seen[];
  pageState(): Promise<PageState>;
  /** A CSS value with each colour in it as `rgba(r, g, b, a)`. */
  withPlainColours(value: string): string;
}

export function reader({ isVisible, textOf, lineage }: Sight, watcher: Watch, signs: LoadingSigns): Reader {
  /** A snapshot shows a cell or a link, and not the badge in it. The colours and type that one sees are the badge's. */
  function styleOf(element: Element, property: string): string {
    const own = getComputedStyle(element).getPropertyValue(property);
    const showsInner =
      property === 'background-color'
        ? own === 'rgba(0, 0, 0, 0)'
        : /^(color|font(-.+)?|text-transform|letter-spacing)$/.test(property);
    if (!showsInner || element.matches('select')) return own;
    const [only, ...others] = [...element.childNodes].filter((node) =>
      node instanceof Element ? textOf(node).trim() : node instanceof Text && node.data.trim(),
    );
    return only instanceof Element && others.length === 0 ? styleOf(only, property) : own;
  }
  function itemsOf(list: Element): Element[] {
    for (const selector of ['tr,[role=row]', 'li,[role=listitem]', 'option,[role=option]']) {
      const all = list.matches(selector) ? [] : [...list.querySelectorAll(selector)];
      if (all.length === 0 || !list.matches('table,tbody,ul,ol,select,[role]')) continue;
      const isNested = (item: Element): boolean => list.contains(item.parentElement!.closest(selector));
      const isData = (row: Element): boolean =>
        !row.closest('thead,tfoot') &&
        row.querySelector('td,[role=cell],[role=gridcell]') !== null &&
        !row.querySelector(':scope > td[colspan]:not([colspan="1"]):only-child');
      return all.filter((item) => !isNested(item) && (!selector.startsWith('tr') || isData(item)));
    }
    const children = [...(list.shadowRoot ?? list).children];
    const inner = list.querySelectorAll('table,ul,ol');
    const wraps = inner.length === 1 && !children.some((one, at) => at > 0 && one.localName === children[0]!.localName);
    return wraps ? itemsOf(inner[0]!) : list.matches('table,tbody') ? [] : children;
  }

  function cellsUnder(header: string, rows: Element[]): Element[] {
    const plain = (text: string): string => text.toLowerCase().replace(/[^\p{L}\p{N}#%]/gu, '');
    const headers = rows[0]?.closest('table,[role=table],[role=grid]')?.querySelectorAll('th,[role=columnheader]');
    const found = [...(headers ?? [])].find((cell) => plain(textOf(cell)) === plain(header));
    const index = found ? [...found.parentElement!.children].indexOf(found) : -1;
    return rows.flatMap((row) => (row.querySelector('td,[role*=cell]') && row.children[index]) || []);
  }

  function valuesOf(field: Element): string[] | undefined {
    if (field instanceof HTMLSelectElement) {
      const chosen = [...field.selectedOptions];
      return [chosen.map(({ label }) => label).join(', '), chosen.map(({ value }) => value).join(', ')];
    }
    if (field instanceof HTMLInputElement && field.files) return [[...field.files].map(({ name }) => name).join(', ')];
    if (field.matches('[type=checkbox],[type=radio]')) return undefined;
    if (field.matches('input,textarea,output,progress,meter')) return [String((field as HTMLInputElement).value)];
    if (field.hasAttribute('aria-valuenow')) return [field.getAttribute('aria-valuenow')!];
    return (field as HTMLElement).isContentEditable || field.matches('[role=combobox]') ? [textOf(field)] : undefined;
  }

  function statesOf(element: Element): Record<string, boolean> {
    const field = (element instanceof HTMLLabelElement && element.control) || element;
    const aria = (name: string): boolean => field.getAttribute(`aria-${name}`) === 'true';
    const disabled =
      field.matches(':disabled') || lineage(field).some((at) => at.matches('[aria-disabled=true],[inert]'));
    const readonly = field.hasAttribute('readonly') || aria('readonly');
    const box = element.getBoundingClientRect();
    const states: Record<string, boolean> = {
      enabled: !disabled,
      disabled,
      readonly,
      editable: !disabled && !readonly && field.matches(':read-write,select,[type=checkbox],[type=radio]'),
      focused: (field.getRootNode() as Document).activeElement === field,
      required: field.matches(':required') || aria('required'),
      invalid: field.matches(':user-invalid') || aria('invalid'),
      selected: field.matches('option:checked,[aria-current]:not([aria-current=false])') || aria('selected'),
      pressed: aria('pressed'),
      empty: (valuesOf(field)?.at(-1) ?? textOf(field)) === '',
      inViewport:
        isVisible(element) && box.bottom > 0 && box.right > 0 && box.top < innerHeight && box.left < innerWidth,
      truncated:
        getComputedStyle(element).overflow !== 'visible' &&
        (element.scrollWidth > element.clientWidth + 1 || element.scrollHeight > element.clientHeight + 1),
    };
    if (field.matches('[type=checkbox],[type=radio],[aria-checked]')) {
      states.checked = field.matches(':checked') || aria('checked');
      states.unchecked = !states.checked;
    }
    const details = field.matches('summary') ? field.parentElement! : field;
    if (details.matches('details,[aria-expanded]')) {
      states.expanded = details.hasAttribute('open') || aria('expanded');
      states.collapsed = !states.expanded;
    }
    if (field instanceof HTMLImageElement) states.loaded = field.complete && field.naturalWidth > 0;
    return states;
  }

  function read(elements: Element[], question: Question): Seen[] {
    let all = question.items ? elements.flatMap(itemsOf) : elements;
    if (question.column) all = cellsUnder(question.column, all);
    return all.map((element) => {
      const field = (element instanceof HTMLLabelElement && element.control) || element;
      const password = field.matches('input[type=password],input[autocomplete*=password],[autocomplete=one-time-code]');
      const { x, y, width, height } = element.getBoundingClientRect();
      const { attribute, style } = question;
      const text = question.text ? textOf(element) : undefined;
      const styled = text && all.length <= 200 ? textOf(element, true) : text;
      return {
        visible: isVisible(element),
        shell: element.matches('html,body,main,#root,#app,#__next'),
        notice: all.length <= 10 && watcher.isNotice(element),
        around: element.hasAttribute('qa-around'),
        row: element.matches('tr,[role=row]') && element.children.length > 1,
        texts: text === undefined ? [] : [...new Set([text, styled!])],
        values: question.value && !password ? valuesOf(field) : undefined,
        password,
        attribute: attribute && !(password && /^value$/i.test(attribute)) ? element.getAttribute(attribute) : undefined,
        style: style && styleOf(element, style),
        states: question.states ? statesOf(element) : undefined,
        box: { x, y, width, height },
        inFrame: window !== top,
      };
    });
  }

  async function pageState(): Promise<PageState> {
    await watcher.flush();
    const root = document.body ?? document.documentElement;
    const waiting = [...document.querySelectorAll(signs.busy)].some(isVisible);
    const text = root ? textOf(root) : '';
    const words = new RegExp(`^(?:(?:${signs.words}).{0,30}(?:…|\\.\\.\\.)|loading)$`, 'im').exec(text);
    return {
      ready: document.readyState === 'complete',
      blank: text === '' && ![...document.querySelectorAll('img,canvas,svg,iframe,input')].some(isVisible),
      placeholder: words?.[0] ?? (waiting ? 'a busy indicator' : undefined),
      denial: [...document.querySelectorAll('h1')]
        .map((heading) => textOf(heading).trim())
        .find(
          (heading) =>
            heading.length < 80 &&
            /not found|(does not|doesn.t) exist|(access|permission) denied|nicht gefunden|existiert (noch )?nicht|zugriff verweigert/i.test(
              heading,
            ),
        ),
      timers: watcher.timers(),
    };
  }

  function withPlainColours(value: string): string {
    const canvas = new OffscreenCanvas(1, 1).getContext('2d', { willReadFrequently: true })!;
    const pixel = (colour: string): Uint8ClampedArray => {
      canvas.clearRect(0, 0, 1, 1);
      canvas.fillStyle = colour;
      canvas.fillRect(0, 0, 1, 1);
      return canvas.getImageData(0, 0, 1, 1).data;
    };
    return value.replace(/#[0-9a-f]+\b|(?<![\w-])[a-z-]+(\([^()]*\))?/gi, (word) => {
      if (/^(inherit|initial|unset|revert|currentcolor)$/i.test(word) || !CSS.supports('color', word)) return word;
      const alpha = pixel(word)[3]! / 255;
      // Read without its alpha, which would round the other channels.
      const solid = alpha === 0 ? [0, 0, 0] : [...pixel(`rgb(from ${word} r g b / 1)`)].slice(0, 3);
      return `rgba(${solid.join(', ')}, ${Number(alpha.toFixed(2))})`;
    });
  }

  return { read, pageState, withPlainColours };
}
