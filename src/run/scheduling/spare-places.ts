/** The part of a run's concurrency that no ticket is using, which a replay may borrow for its cases. */
export class SparePlaces {
  #taken = 0;

  constructor(private readonly unused: () => number) {}

  /** Gives the way to hand the place back, if there is one. */
  take(): (() => void) | undefined {
    if (this.#taken >= this.unused()) return undefined;
    this.#taken++;
    return () => {
      this.#taken--;
    };
  }
}
