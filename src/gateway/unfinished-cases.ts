import type { Finish } from '../verdict/claims.js';

/** Cases that an error cut short. An agent that sends many calls at once has not read of that when it sends the next. */
export class UnfinishedCases {
  /** Their criteria, by their titles. */
  readonly #open = new Map<string, number>();
  #stop: { title: string; afterSteps: number } | undefined;

  /** `stoppedAfter`: how many steps the attempt had taken, if the case did not get to its end. */
  add(title: string, criterion: number, stoppedAfter?: number): void {
    this.#open.set(title, criterion);
    if (stoppedAfter !== undefined) this.#stop = { title, afterSteps: stoppedAfter };
  }

  /** The agent sends a case again, or goes on with it, under its title. */
  takeUp(title: string): void {
    this.#open.delete(title);
    if (this.#stop?.title === title) this.#stop = undefined;
  }

  /** The title of the case that left the page half way, if no step has been taken since. */
  stoppedAt(steps: number): string | undefined {
    return this.#stop?.afterSteps === steps ? this.#stop.title : undefined;
  }

  /** Why some passes may come too early. Each case is named once. */
  objectionsTo({ criteria }: Finish): string[] {
    const passes = criteria.filter(({ verdict, untried }) => verdict === 'pass' && !untried);
    return [...this.#open].flatMap(([title, number]) => {
      if (!passes.some(({ criterion }) => criterion === number)) return [];
      this.#open.delete(title);
      return `Criterion ${number}: the case ${JSON.stringify(title)} had an error and was not sent again. Send it again, name it in \`untried\`, or repeat qa_finish if other cases cover it.`;
    });
  }
}
