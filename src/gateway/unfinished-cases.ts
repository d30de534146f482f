import type { Finish } from '../verdict/claims.js';

/** Cases that an error cut short. An agent that sends many calls at once has not read of that when it sends the next. */
export class UnfinishedCases {
  #open: { title: string; criterion: number }[] = [];
  #stop: { title: string; afterSteps: number } | undefined;

  /** `stoppedAfter`: how many steps the attempt had taken, if the case did not get to its end. */
  add(title: string, criterion: number, stoppedAfter?: number): void {
    this.#open = [...this.#others(title, criterion), { title, criterion }];
    if (stoppedAfter !== undefined) this.#stop = { title, afterSteps: stoppedAfter };
  }

  /** The agent sends a case again, or goes on with it, under its title. Another criterion may have a case of that title too. */
  takeUp(title: string, criterion: number | undefined): void {
    this.#open = this.#others(title, criterion);
    if (this.#stop?.title === title) this.#stop = undefined;
  }

  /** The title of the case that left the page half way, if no step has been taken since. */
  stoppedAt(steps: number): string | undefined {
    return this.#stop?.afterSteps === steps ? this.#stop.title : undefined;
  }

  /** Why some passes may come too early. Each case is named once. */
  objectionsTo({ criteria }: Finish): string[] {
    const passes = criteria.filter(({ verdict, untried }) => verdict === 'pass' && !untried);
    const early = this.#open.filter((one) => passes.some(({ criterion }) => criterion === one.criterion));
    this.#open = this.#open.filter((one) => !early.includes(one));
    return early.map(
      ({ title, criterion }) =>
        `Criterion ${criterion}: the case ${JSON.stringify(title)} had an error and was not sent again. Send it again, name it in \`untried\`, or repeat qa_finish if other cases cover it.`,
    );
  }

  #others(title: string, criterion: number | undefined): { title: string; criterion: number }[] {
    return this.#open.filter((one) => one.title !== title || one.criterion !== criterion);
  }
}
