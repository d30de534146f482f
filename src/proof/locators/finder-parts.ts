// An exported spec gives a target as code. What varies a target needs its parts, so that code's calls are listened to.
import type { Page } from 'playwright';
import { orUndefined } from '../../or-undefined.js';
import { type Finder, wordsOfPattern } from './locate.js';
import type { Part, Target } from './target.js';

type Words = string | RegExp;

function only<Options extends object>(options: Options, ...known: string[]): Options {
  if (Object.keys(options).some((name) => !known.includes(name))) throw new Error('No part has such an option.');
  return options;
}

/** Has those of a locator's methods that `qa export` writes, and throws at any other. */
class Listener {
  constructor(readonly parts: Part[] = []) {}

  getByRole(role: string, options: { name?: Words; exact?: boolean } = {}): Listener {
    const { name, exact } = only(options, 'name', 'exact');
    return this.#then({ role, ...(name !== undefined && wording('name', name, exact)) });
  }

  getByLabel = this.#by('label');
  getByPlaceholder = this.#by('placeholder');
  getByText = this.#by('text');

  getByTestId(testId: string): Listener {
    return this.#then({ testId });
  }

  locator(css: string, options = {}): Listener {
    only(options);
    return this.#then({ css });
  }

  filter(options: { has: Listener }): Listener {
    const [{ text, partial } = {}, ...more] = only(options, 'has').has.parts;
    if (text === undefined || more.length > 0) throw new Error('No part has such a filter.');
    return this.#with({ containing: text, ...(partial && { partial }) });
  }

  nth(nth: number): Listener {
    return this.#with({ nth });
  }

  contentFrame(): Listener {
    return this.#with({ frame: true });
  }

  #by(field: keyof Part): (words: Words, options?: { exact?: boolean }) => Listener {
    return (words, { exact } = {}) => this.#then(wording(field, words, exact));
  }

  #then(part: Part): Listener {
    return new Listener([...this.parts, part]);
  }

  #with(more: Part): Listener {
    return new Listener(this.parts.with(-1, { ...this.parts.at(-1), ...more }));
  }
}

function wording(field: keyof Part, words: Words, exact = false): Part {
  const text = typeof words === 'string' ? words : wordsOfPattern.get(words);
  if (text === undefined) throw new Error('No part has a pattern.');
  return { [field]: text, ...(!exact && { partial: true }) };
}

/** Undefined for code that a person has changed into something that no recording could hold. */
export function partsOf(finder: Finder): Target | undefined {
  return orUndefined(() => (finder(new Listener() as unknown as Page) as unknown as Listener).parts);
}
