export interface Place {
  readonly isGranted: boolean;
  /** Resolves when it is granted, or released before that. */
  readonly decided: Promise<void>;
  release(): void;
}

/** The part of a run's concurrency that no ticket is using, which a replay may borrow for its cases. */
export class SparePlaces {
  readonly #taken = new Set<Place>();
  readonly #waiting = new Map<Place, () => void>();

  constructor(private readonly unused: () => number) {}

  /** A place that is free now, or the next that a replay hands back. Undefined if there is neither. */
  ask(): Place | undefined {
    const taken = this.#taken;
    if (taken.size === 0 && this.unused() <= 0) return undefined;
    let decide: () => void;
    const place: Place = {
      get isGranted() {
        return taken.has(place);
      },
      decided: new Promise((resolve) => (decide = resolve)),
      release: () => {
        taken.delete(place);
        this.#waiting.delete(place);
        decide();
        this.#grant();
      },
    };
    this.#waiting.set(place, decide!);
    this.#grant();
    return place;
  }

  #grant(): void {
    for (const [place, decide] of this.#waiting) {
      if (this.#taken.size >= this.unused()) return;
      this.#waiting.delete(place);
      this.#taken.add(place);
      decide();
    }
  }
}
