import type { BrowserContext } from 'playwright';

export type Call = [tool: string, input: Record<string, unknown>];

export interface BenchTicket {
  id: string;
  writes?: boolean;
  /** Each criterion, with the calls that a scripted agent makes for it. */
  criteria: [text: string, ...calls: Call[]][];
}

export interface Change {
  name: string;
  /** The tickets whose pages it touches. Only those are replayed. */
  tickets: string[];
  /** For a defect: the criteria that it makes false, as "ID.2". */
  breaks?: string[];
  /** Makes the change, on an app that was just reset. */
  apply?(): unknown;
  /** A change that the app has no switch for, made in each page as it loads. */
  inPage?: string;
  daysLater?: number;
}

export interface Scenario {
  url: string;
  tickets: BenchTicket[];
  changes: Change[];
  /** What the pages had while they were recorded, and keep unless a change says otherwise. */
  inPage?: string;
  reset(): unknown;
  close(): Promise<void>;
}

export const open = (url: string): Call => ['browser_navigate', { url }];
export const click = (target: string): Call => ['browser_click', { target }];
export const type = (target: string, text: string): Call => ['browser_type', { target, text }];
export const read = (name: string, source: object): Call => ['qa_read', { name, ...source }];
export const check = (kind: string, rest: object): Call => ['qa_check', { kind, ...rest }];
export const rule = (expected: string, values?: object): Call => check('rule', { expected, values });

export const number = (target: string, more?: object) => ({ target, as: 'number', ...more });
export const count = (target: string) => ({ target, as: 'count' });
export const column = (target: string, header: string, as = 'text') => ({ target, column: header, as, all: true });

/** A modal welcome tour on the pages of that path, shown until it is dismissed. */
export const tourOn = (path: string): string => `
  if (location.pathname === ${JSON.stringify(path)} && !sessionStorage.toured) {
    const tour = document.createElement('dialog');
    tour.ariaLabel = 'Welcome tour';
    tour.innerHTML = '<p>See what is new.</p><button>Skip the tour</button>';
    tour.querySelector('button').onclick = () => ((sessionStorage.toured = 1), tour.remove());
    document.body.append(tour);
    tour.showModal();
  }`;

export async function changePages(context: BrowserContext, script: string | undefined): Promise<void> {
  if (script)
    await context.addInitScript(`addEventListener('DOMContentLoaded', () => { ${script}; window.wasChanged = true })`);
}
