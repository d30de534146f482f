import { expect, test } from '@playwright/test';
import type { Check } from '../../proof/checks/check.js';
import type { StepEntry } from '../../proof/recording/entry.js';
import type { Finder, Playable } from '../../proof/locators/locate.js';
import type { Player } from '../../proof/recording/player.js';
import type { PageSession } from '../../proof/session/page-session.js';
import type { Step } from '../../proof/steps/schema.js';

import { replayOutcome } from '../../verdict/replay-outcome.js';

/** What the recording knows of a step's effects. */
type Notes = Omit<StepEntry, 'step'>;
type More<Action, Given extends string> = Omit<Extract<Step, { action: Action }>, 'action' | 'target' | Given> & Notes;

/** What a spec calls `qa`. Texts may name variables, as `{{unique}}`. */
export class SpecRunner {
  #criterion = 0;
  readonly #reported = new Set<number>();

  constructor(
    private readonly session: PageSession,
    private readonly player: Player,
    private readonly quarantine: Record<string, string> = {},
  ) {}

  /** One test step. If it fails, the criteria after it still run. */
  async criterion(number: number, text: string, body: () => Promise<void>): Promise<void> {
    this.#criterion = number;
    await test.step(`${number}. ${text}`, async () => {
      const known = this.player.closedCovers.length;
      await body();
      for (const description of this.player.closedCovers.slice(known))
        test.info().annotations.push({ type: 'closed a new cover', description });
      const { outcome, detail } = replayOutcome(
        { checks: this.player.checks, setbacks: this.player.setbacks, events: this.session.host.log },
        number,
      );
      const reason = this.quarantine[number];
      if (reason !== undefined) {
        const description = `Criterion ${number} (${reason}): ${outcome === 'pass' ? 'It passes now.' : detail}`;
        return void test.info().annotations.push({ type: 'quarantined', description });
      }
      if (outcome === 'pass' || this.#reported.has(number)) return;
      this.#reported.add(number);
      expect.soft(outcome === 'fail' ? 'fail' : 'blocked', `Criterion ${number}: ${detail}`).toBe('pass');
    });
  }

  /** One titled try at the criterion. `unchanged`: its checks first wait for the page to finish. */
  async case(title: string, body: () => Promise<void>, options: { unchanged?: boolean } = {}): Promise<void> {
    this.player.openCase(options);
    await test.step(title, body);
  }

  /** Steps that put back what the criteria changed. */
  async undo(body: () => Promise<void>): Promise<void> {
    await test.step('Undo the changes', body);
  }

  async check(check: Playable<Omit<Check, 'criterion'>>): Promise<void> {
    await this.player.check({ ...check, criterion: this.#criterion });
  }

  /** A text with the values of its variables, for use in a locator. */
  fill(text: string): string {
    return this.session.fillStored(text);
  }

  /** The same for a selector, between whose quotes a value stays text. */
  fillSelector(selector: string): string {
    return this.session.filled({ selector }).selector;
  }

  /** A step's fields and its notes have no name in common. */
  step(step: Playable<Step> & Notes): Promise<void> {
    return this.player.step({ ...step, step });
  }

  goto(url: string, more?: Notes): Promise<void> {
    return this.step({ action: 'goto', url, ...more });
  }

  click(target: Finder, more?: More<'click', never>): Promise<void> {
    return this.step({ action: 'click', target, ...more });
  }

  hover(target: Finder, more?: More<'hover', never>): Promise<void> {
    return this.step({ action: 'hover', target, ...more });
  }

  type(target: Finder, text: string, more?: More<'type', 'text'>): Promise<void> {
    return this.step({ action: 'type', target, text, ...more });
  }

  tick(target: Finder, checked: boolean, more?: Notes): Promise<void> {
    return this.step({ action: 'tick', target, checked, ...more });
  }

  select(target: Finder, values: string[], more?: Notes): Promise<void> {
    return this.step({ action: 'select', target, values, ...more });
  }

  press(key: string, more?: Notes): Promise<void> {
    return this.step({ action: 'press', key, ...more });
  }
}
