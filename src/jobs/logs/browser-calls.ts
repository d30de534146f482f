// Calls of the browser's tools in words. The log itself says what each ref was, in the pages that the agent was shown.
import * as z from 'zod';

type Input = Record<string, unknown>;

const ELEMENT =
  /^[ \t+-]*(\w+(?: "(?:[^"\\\n]|\\.)*")?)(?: \[[^\]\n]*\])*? \[ref=(\w+)\](?: \[[^\]\n]*\])*(?:: (.{1,60}))?/gm;
const VARIABLE = /(\{\{[^{}]+\}\}) = "((?:[^"\\]|\\.)*)"/g;
const inputs = z.array(z.record(z.string(), z.unknown())).catch([]);

const plain = (value: unknown): string => (typeof value === 'string' ? value : (JSON.stringify(value) ?? ''));
const quote = (value: unknown): string => JSON.stringify(value) ?? '';

export class BrowserCalls {
  readonly #elements = new Map<string, string>();
  readonly #variables = new Map<string, string>();

  /** The agent may write a variable where a person needs its value, which the prompt gave. */
  readPrompt(prompt: string): void {
    const listed = /^- Variables\b.*/m.exec(prompt)?.[0] ?? '';
    for (const [, name = '', value = ''] of listed.matchAll(VARIABLE)) this.#variables.set(name, value);
    this.read(prompt);
  }

  /** Takes in the elements of a page that the agent was shown. */
  read(text: string): void {
    for (const [, head = '', ref = '', content] of text.matchAll(ELEMENT)) {
      this.#elements.set(ref, content && !head.includes('"') ? `${head} "${content}"` : head);
    }
  }

  /** Nothing for a tool that is not the browser's, or that is best shown as it was called. */
  describe(tool: string, given: unknown): string | undefined {
    const [input = {}] = inputs.parse([given]);
    const words = /^(browser|qa)_/.test(tool) ? this.#words(tool, input) : undefined;
    return words?.replace(/\{\{[^{}]+\}\}/g, (name) => this.#variables.get(name) ?? name);
  }

  #element(ref: unknown): string {
    return this.#elements.get(plain(ref)) ?? plain(ref);
  }

  #words(tool: string, input: Input): string | undefined {
    const target = this.#element(input.target);
    switch (tool.replace(/^(browser|qa)_/, '')) {
      case 'navigate':
        return `Open ${plain(input.url)}`;
      case 'navigate_back':
        return 'Go back';
      case 'click':
        return `${input.doubleClick ? 'Double-click' : input.button === 'right' ? 'Right-click' : 'Click'} ${target}`;
      case 'hover':
        return `Point at ${target}`;
      case 'drag':
        return `Drag ${this.#element(input.startTarget)} to ${this.#element(input.endTarget)}`;
      case 'type':
        return `Type ${quote(input.text)} into ${target}${input.submit ? ' and press Enter' : ''}`;
      case 'fill_form': {
        const fields = inputs.parse(input.fields).map((one) => `${this.#element(one.target)} with ${quote(one.value)}`);
        return `Fill ${fields.join(', ')}`;
      }
      case 'select_option':
        return `Choose ${[input.values].flat().map(quote).join(', ')} in ${target}`;
      case 'press_key':
        return `Press ${plain(input.key)}`;
      case 'handle_dialog':
        return `${input.accept ? 'Accept' : 'Dismiss'} the dialog`;
      case 'file_upload':
        return `Upload ${[input.paths ?? []].flat().map(plain).join(', ') || 'nothing'}`;
      case 'wait_for':
        if (input.textGone !== undefined) return `Wait until ${quote(input.textGone)} is gone`;
        return input.text === undefined ? `Wait ${plain(input.time)} s` : `Wait for ${quote(input.text)}`;
      case 'resize':
        return `Resize the window to ${plain(input.width)}×${plain(input.height)}`;
      case 'snapshot':
        return `Read ${target || 'the page'}`;
      case 'find':
        return `Find ${quote(input.text)}`;
      case 'take_screenshot':
        return `Take a screenshot of ${target || 'the page'}`;
      case 'inspect':
        return `Inspect ${target}`;
      case 'read':
        return `Note ${target} as ${plain(input.name)}`;
      case 'check':
        return this.#check(input);
      case 'case':
        return this.#case(input);
      case 'finish': {
        const verdicts = inputs.parse(input.criteria).map((one) => `${plain(one.criterion)} ${plain(one.verdict)}`);
        return `Give the verdicts: ${verdicts.join(', ')}`;
      }
      default:
        return undefined;
    }
  }

  #check({ criterion, kind, name, target, other, not, expected }: Input): string {
    const subject = [
      `Check ${plain(kind)}`,
      plain(name),
      target !== undefined && `of ${this.#element(target)}`,
      other !== undefined && `against ${this.#element(other)}`,
    ];
    const expectation = [not === true && 'not', quote(expected)].filter(Boolean).join(' ');
    const purpose = criterion === undefined ? '' : ` (criterion ${plain(criterion)})`;
    return `${subject.filter(Boolean).join(' ')}${expectation && `: ${expectation}`}${purpose}`;
  }

  #case({ criterion, title, finding, steps }: Input): string {
    const tried =
      criterion === undefined ? `Look around: ${quote(title)}` : `Case ${quote(title)} (criterion ${plain(criterion)})`;
    const head = finding ? `Finding ${quote(title)}` : tried;
    const lines = Array.isArray(steps) ? steps.map((step) => `  ${this.#step(step)}`) : [];
    return [head, ...lines].join('\n');
  }

  /** A step that is a list reads well as it stands. */
  #step(step: unknown): string {
    if (Array.isArray(step)) return [plain(step[0]), ...step.slice(1).map(quote)].join(' ');
    const [{ tool, ...input } = {}] = inputs.parse([step]);
    return this.#words(plain(tool), input) ?? `${plain(tool)} ${quote(input)}`;
  }
}
