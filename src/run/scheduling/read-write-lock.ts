/** Lets attempts run side by side, except one that must run alone: it waits for the others, and they for it. */
export class ReadWriteLock {
  private readonly entered = new Set<Promise<unknown>>();
  private lastAlone: Promise<unknown> = Promise.resolve();

  run<T>(alone: boolean, work: () => Promise<T>): Promise<T> {
    const result = (alone ? Promise.all(this.entered) : this.lastAlone).then(work);
    const left: Promise<unknown> = result.catch(() => {}).then(() => this.entered.delete(left));
    this.entered.add(left);
    if (alone) this.lastAlone = left;
    return result;
  }
}
